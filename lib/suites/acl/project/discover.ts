/** Works out a profile from `package.json` and the lockfile. */
import { messageOf, problem } from "../../../core/diagnostic.ts";
import { kindOf, readSource } from "../../../core/files.ts";
import { isObject, type JsonObject, own } from "../../../core/json.ts";
import { basename, displayPath, join } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import { webUrl } from "../agent/policy.ts";
import { blockText } from "../syntax/write.ts";

const LOCKFILES: Record<string, string[]> = {
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

export function isPackageManager(name: string): boolean {
  return own(LOCKFILES, name) !== undefined;
}

export function readPackage(folder: string): JsonObject & { scripts: JsonObject } {
  const { text, path } = readSource(join(folder, "package.json"));
  try {
    const metadata = JSON.parse(text);
    if (!isObject(metadata)) throw new Error("it holds no object");
    return { ...metadata, scripts: isObject(metadata.scripts) ? metadata.scripts : {} };
  } catch (thrown) {
    throw problem("test.project.package_invalid", `cannot read ${displayPath(path)}: ${messageOf(thrown)}`);
  }
}

function managerOf(root: string, declared: unknown): string {
  const found = typeof declared === "string"
    ? [declared.split("@")[0]]
    : Object.keys(LOCKFILES).filter((name) => LOCKFILES[name].some((file) => kindOf(join(root, file))));
  const [manager = "npm"] = found;
  if (found.length <= 1 && isPackageManager(manager)) return manager;
  const message = found.length > 1
    ? `there are lockfiles of ${found.join(" and ")}`
    : `unknown package manager "${manager}"`;
  throw problem("test.project.package_manager", message, {
    advice: 'set "packageManager" in package.json to npm, pnpm, yarn or bun',
  });
}

export interface Discovery {
  project: string;
  package_manager: string;
  script: string;
  url: string;
}

export function discover(root: string, chosen: { script?: string; url?: string }): Discovery {
  const { name, scripts, packageManager } = readPackage(root);
  const script = chosen.script ?? ["dev", "start"].find((one) => own(scripts, one)) ?? "dev";
  const command = own(scripts, script);
  if (typeof command !== "string") {
    const message = `package.json has no script "${script}"${suggestion(script, Object.keys(scripts), "scripts")}`;
    throw problem("test.project.script_missing", message, { advice: "name the one that starts the app with --script" });
  }
  const port = /(?:^|\s)(?:--port[= ]|-p )\s*(\d+)/.exec(command)?.[1] ?? (/\bvite\b/.test(command) ? 5173 : 3000);
  const project = (typeof name === "string" ? name : basename(root)).replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "");
  const url = webUrl(chosen.url ?? `http://127.0.0.1:${port}/`).href;
  return { project: project.slice(0, 64) || "project", package_manager: managerOf(root, packageManager), script, url };
}

/** Whether `package.json` has a test script, other than the one that `npm init` writes, which only fails. */
export function hasTests(root: string): boolean {
  const script = own(readPackage(root).scripts, "test");
  return typeof script === "string" && !script.includes("no test specified");
}

/** `root` is the way from the profile's folder to the project. */
export function profileText(
  { project, package_manager, script, url }: Discovery,
  root: string,
  { required, withTests }: { required: boolean; withTests: boolean },
): string {
  const tests = { tier: "regression", executable: package_manager, args: ["run", "test"], working_directory: "." };
  const verification = {
    name: "verification",
    attributes: {},
    blocks: [{ name: "check", label: "test", attributes: tests }],
  };
  const server = { executable: package_manager, args: ["run", script], working_directory: ".", url };
  return blockText({
    name: "project",
    label: project,
    attributes: { version: 1, root },
    blocks: [
      { name: "dev_server", attributes: { ...server, startup_timeout_ms: 120_000, cleanup_timeout_ms: 10_000 } },
      { name: "browser", attributes: { driver: "standalone", session: "dev", headed: true } },
      { name: "testkit", attributes: { required } },
      ...withTests ? [verification] : [],
    ],
  });
}
