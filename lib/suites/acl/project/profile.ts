/** `.a3s-test/project.acl`: how to start a project's dev server and its browser. */
import { type Diagnostic, problem } from "../../../core/diagnostic.ts";
import { kindOf, readSource } from "../../../core/files.ts";
import { dirname, displayPath, resolve } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import { isWebUrl } from "../../../core/text.ts";
import { Attributes, specProblem } from "../syntax/attributes.ts";
import { readerOf } from "../syntax/blocks.ts";
import { parseAcl } from "../syntax/parse.ts";
import { type ProjectCheck, readChecks } from "./checks.ts";

export const PROFILE_FILE = ".a3s-test/project.acl";

export interface Profile {
  id: string;
  root: string;
  server: { executable: string; args: string[]; folder: string; url: string; startupMs: number; cleanupMs: number };
  browser: { session: string; executable?: string; headed: boolean; commandTimeoutMs: number };
  requiresTestKit: boolean;
  checks: ProjectCheck[];
}

const BLOCKS = ["dev_server", "browser", "testkit", "verification"];

function readServer(from: Attributes, root: string): Profile["server"] {
  const url = from.text("url");
  if (!isWebUrl(url)) from.refuse("type", "url", "url must be an http or https URL");
  return {
    executable: from.text("executable"),
    args: from.texts("args"),
    folder: resolve(root, from.text("working_directory", ".")),
    url,
    startupMs: from.integer("startup_timeout_ms", 1, Infinity, 120_000),
    cleanupMs: from.integer("cleanup_timeout_ms", 1, Infinity, 10_000),
  };
}

function readBrowser(from: Attributes): Profile["browser"] {
  from.choice("driver", ["a3s", "standalone"], "driver", from.text("driver", "standalone"));
  from.integer("idle_timeout_ms", 1, Infinity, 300_000);
  return {
    session: from.text("session", "dev"),
    executable: from.optionalText("executable"),
    headed: from.boolean("headed", true),
    commandTimeoutMs: from.integer("command_timeout_ms", 1, Infinity, 25_000),
  };
}

export function readProfile(path: string, warnings: Diagnostic[]): Profile {
  if (!kindOf(path)) {
    throw problem("test.project.profile_missing", `there is no ${displayPath(path)}`, {
      advice: "write one with: aat acl init",
    });
  }
  const file = parseAcl(readSource(path), warnings);
  const [block, extra] = file.blocks;
  if (block?.name !== "project" || extra) {
    throw specProblem(
      "project_required",
      "project",
      'a profile holds one project "name" { … }',
      extra ?? block ?? file,
    );
  }
  const from = readerOf(block, "", "name");
  from.integer("version", 1, 1, 1);
  const root = resolve(dirname(path), from.text("root"));
  from.finish();
  for (const child of block.blocks) {
    const isRepeated = block.blocks.find(({ name }) => name === child.name) !== child;
    const message = isRepeated
      ? `${child.name} is given twice`
      : `unknown block "${child.name}"${suggestion(child.name, BLOCKS, "valid")}`;
    if (isRepeated || !BLOCKS.includes(child.name)) throw specProblem("block_unknown", from.path, message, child);
  }
  const part = <T>(name: string, read: (part: Attributes) => T): T | undefined => {
    const child = block.blocks.find((one) => one.name === name);
    if (!child) return undefined;
    const attributes = new Attributes(child, `${from.path}.${name}`);
    const value = read(attributes);
    attributes.finish();
    return value;
  };
  const missing = (name: string): never => from.refuse("block_required", undefined, `a project needs a ${name} block`);
  return {
    id: block.labels[0],
    root,
    server: part("dev_server", (server) => readServer(server, root)) ?? missing("dev_server"),
    browser: part("browser", readBrowser) ?? missing("browser"),
    requiresTestKit: part("testkit", (kit) => kit.boolean("required", true)) ?? false,
    checks: part("verification", (verification) => readChecks(verification, root)) ?? [],
  };
}
