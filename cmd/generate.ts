/** `aat generate`: a graph and templates, or a whole project, from an OpenAPI description or gRPC descriptors. */
import { problem } from "../lib/core/diagnostic.ts";
import { kindOf, writeNewFiles } from "../lib/core/files.ts";
import { dirname, displayPath, isInside, join, relative, resolve } from "../lib/core/path.ts";
import { counted, shellQuote } from "../lib/core/text.ts";
import { toYaml } from "../lib/core/yaml/mod.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
import type { Scaffold } from "../lib/suites/graph/generate/draft.ts";
import { graphText, manifestText, planTexts, templateTexts } from "../lib/suites/graph/generate/files.ts";
import { DEFAULT_TIMEOUT_MS } from "../lib/transport/message.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "./frame/command.ts";

const FLAGS = {
  "oas": flag.text("FILE", "read a Swagger 2.0 or OpenAPI 3 description"),
  "proto": flag.text("FILE", "read .proto source or a descriptor set"),
  "grpc": flag.text("HOST:PORT", "ask a server by reflection; grpcs://HOST:PORT for TLS"),
  "project": flag.text("DIR", "write a whole project here, with wiring, cleanup and a plan per resource"),
  "operation": flag.commaList("NAME", "only these operation ids, or gRPC methods and services"),
  "path": flag.list("PREFIX", "only the operations under this path"),
  "server": flag.text("URL", "where the API is served, in place of the description's host"),
  "output-graph": flag.text("FILE", "the graph to write, or - for standard output (default graph.yaml)"),
  "output-templates": flag.text("DIR", "the folder for templates (default templates)"),
  "output-env": flag.text("FILE", "the environment file (default env.yaml beside the graph, unless it exists)"),
  "force": flag.boolean("overwrite files that exist"),
};

type Options = FlagValues<typeof FLAGS>;

interface Origin {
  scaffold: Scaffold;
  key: "oas" | "proto";
  /** The file that the graph will name. */
  path: string;
  /** Its content, when it came from a server and has yet to be written. */
  bytes?: Uint8Array;
}

function checkOptions(flags: Options): void {
  const sources = [flags.oas, flags.proto, flags.grpc].filter((source) => source !== undefined);
  if (sources.length !== 1) throw usageProblem("give exactly one of --oas, --proto and --grpc");
  if (/^https?:\/\//i.test(flags.oas ?? "")) {
    throw usageProblem("--oas takes a file", "save the description first, so that runs can check against it");
  }
  if (
    flags.project !== undefined &&
    (flags["output-graph"] ?? flags["output-templates"] ?? flags["output-env"]) !== undefined
  ) {
    throw usageProblem("--project names every file itself, so it takes no --output flag");
  }
  if (flags.oas === undefined && flags.path.length > 0) {
    throw usageProblem("--path needs --oas; choose gRPC methods with --operation");
  }
  const scheme = flags.oas === undefined ? "grpc" : "http";
  if (
    flags.server !== undefined && !(new RegExp(`^${scheme}s?://[^/]`).test(flags.server) && URL.canParse(flags.server))
  ) {
    throw usageProblem(`--server takes a URL that starts with ${scheme}:// or ${scheme}s://`);
  }
}

async function read(flags: Options, folder: string): Promise<Origin> {
  const { oas, proto, grpc = "", operation: operations, path: paths, server } = flags;
  if (oas !== undefined) {
    const { loadSpec } = await import("../lib/contract/openapi/mod.ts");
    const { scaffoldOpenApi } = await import("../lib/suites/graph/generate/openapi.ts");
    const scaffold = scaffoldOpenApi(loadSpec(oas), {
      operations,
      paths,
      server,
      project: flags.project !== undefined,
    });
    return { scaffold, key: "oas", path: oas };
  }
  const { decodeDescriptorSet, loadMethods, methodsOf } = await import("../lib/contract/protobuf/mod.ts");
  const { scaffoldGrpc } = await import("../lib/suites/graph/generate/grpc.ts");
  if (proto !== undefined) {
    return { scaffold: scaffoldGrpc(loadMethods(proto), operations, server), key: "proto", path: proto };
  }
  const { closeGrpc, reflect } = await import("../lib/transport/grpc/mod.ts");
  const target = grpc.includes("://") ? grpc : `grpc://${grpc}`;
  const bytes = await reflect({ target, timeoutMs: DEFAULT_TIMEOUT_MS }).finally(closeGrpc);
  const scaffold = scaffoldGrpc(
    methodsOf(decodeDescriptorSet(bytes, `what ${target} sent`)),
    operations,
    server ?? target,
  );
  return { scaffold, key: "proto", path: join(folder, "api.protoset"), bytes };
}

/** A link that is already in the way would carry a write to somewhere that the user did not name. */
function refuseEscapes(folder: string, paths: readonly string[]): void {
  for (const path of paths) {
    for (let at = resolve(path); at !== resolve(folder) && isInside(folder, at); at = dirname(at)) {
      let isLink = false;
      try {
        isLink = Deno.lstatSync(at).isSymlink;
      } catch { /* nothing is there yet */ }
      if (isLink) {
        throw problem(
          "file-exists",
          `${displayPath(at)} is a link, which generate does not write through; nothing was written`,
        );
      }
    }
  }
}

function report({ warnings, gaps }: Scaffold): void {
  stderr.line(...warnings.map((text) => `${stderr.paint("warning:", "yellow")} ${stderr.paint(text)}`));
  if (gaps.length > 0) {
    stdout.line(
      stdout.paint("Not inferred:", "bold"),
      ...gaps.map((text) => `  ${stdout.paint(text)}`),
      "",
    );
  }
}

export default defineCommand({
  details: "Nothing is written if any of the files exists, unless --force is given.",
  flags: FLAGS,
  async run({ flags }) {
    checkOptions(flags);
    const { project } = flags;
    const graph = flags["output-graph"] ?? join(project ?? "", "graph.yaml");
    const isPreview = graph === "-";
    const folder = isPreview ? "." : dirname(graph);
    const { scaffold, key, path, bytes } = await read(flags, folder);
    const templates = flags["output-templates"] ?? (isPreview ? undefined : join(project ?? "", "templates"));
    const beside = join(folder, "env.yaml");
    const keepsEnvironment = project === undefined && flags["output-env"] === undefined && kindOf(beside) !== undefined;
    const environment = flags["output-env"] ?? (isPreview || keepsEnvironment ? undefined : beside);
    const text = graphText(scaffold, key, relative(folder, path));
    const under = (parent: string, files: [string, string][]) =>
      files.map(([name, text]) => [join(parent, name), text] as const);
    const files = [
      ...isPreview ? [] : [[graph, text] as const],
      ...bytes && !isPreview ? [[path, bytes] as const] : [],
      ...templates === undefined ? [] : under(templates, templateTexts(scaffold)),
      ...environment === undefined ? [] : [[environment, toYaml(scaffold.environment)] as const],
      ...project === undefined ? [] : under(project, [["aat-project.yaml", manifestText(scaffold)]]),
      ...project === undefined ? [] : under(join(project, "plans"), planTexts(scaffold)),
    ];
    const names = files.map(([name]) => name);
    if (!bytes && names.some((name) => resolve(name) === resolve(path))) {
      throw usageProblem(`${path} is the input, so it cannot be an output too`);
    }
    if (templates !== undefined) refuseEscapes(project ?? templates, names);
    writeNewFiles("", Object.fromEntries(files), flags.force);
    if (isPreview) stdout.write(text);
    report(scaffold);
    const screen = isPreview ? stderr : stdout;
    const count = scaffold.nodes.length;
    if (templates !== undefined) {
      screen.line(
        screen.paint(
          `Generated ${counted(count, "node")}, ${counted(count, "template")} written to ${join(templates)}/`,
        ),
      );
    }
    if (project !== undefined && key === "oas") {
      screen.line(
        screen.paint(`Generated ${counted(scaffold.plans.size, "lifecycle plan")} in ${join(project, "plans")}/`),
      );
    }
    if (keepsEnvironment && !isPreview) {
      screen.line(screen.paint(`Kept ${beside}; --output-env FILE writes the spec's servers and security`));
    }
    const secrets = scaffold.secrets.length > 0 ? `, which reads ${scaffold.secrets.join(", ")}` : "";
    if (environment !== undefined) screen.line(screen.paint(`Environment: ${environment}${secrets}`));
    if (project !== undefined) {
      screen.line(
        screen.paint(
          `Next: cd ${shellQuote(project)} && aat validate${scaffold.plans.size > 0 ? " && aat run batch" : ""}`,
        ),
      );
    }
    return 0;
  },
});
