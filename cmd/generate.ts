/** `aat generate`: a graph and templates, or a whole project, from an OpenAPI description or gRPC descriptors. */
import { warning } from "../lib/core/diagnostic.ts";
import { writeOutputs } from "../lib/core/output.ts";
import { join, relative, resolve } from "../lib/core/path.ts";
import { counted, shellQuote } from "../lib/core/text.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
import type { Scaffold } from "../lib/author/draft/model.ts";
import { graphText } from "../lib/author/draft/texts.ts";
import { writeGitignore } from "../lib/author/draft/ignore.ts";
import { filesOf, type Layout, layoutOf, type Origin, refuseEscapes } from "../lib/author/draft/layout.ts";
import { DEFAULT_TIMEOUT_MS } from "../lib/transport/message.ts";
import { pointedAtSchemas, SCHEMA_FOLDER, writeSchemas } from "../lib/suites/graph/format/schemas.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "./frame/command.ts";
import { showWarnings } from "./frame/dispatch.ts";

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
    const { scaffoldOpenApi } = await import("../lib/author/openapi/mod.ts");
    const scaffold = scaffoldOpenApi(loadSpec(oas), {
      operations,
      paths,
      server,
      project: flags.project !== undefined,
    });
    return { scaffold, key: "oas", path: oas };
  }
  const { decodeDescriptorSet, loadMethods, methodsOf } = await import("../lib/contract/protobuf/mod.ts");
  const { scaffoldGrpc } = await import("../lib/author/grpc/mod.ts");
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

function summaryOf(
  { nodes, plans, secrets, gaps }: Scaffold,
  { templates, environment, kept, project }: Layout,
): string[] {
  const reads = secrets.length > 0 ? `, which reads ${secrets.join(", ")}` : "";
  const next = [
    project && join(project) !== "." && `cd ${shellQuote(project)}`,
    "aat validate",
    plans.size > 0 && "aat run batch",
  ];
  return [
    gaps.length > 0 && ["Not inferred:", ...gaps.map((text) => `  ${text}`), ""].join("\n"),
    templates &&
    `Generated ${counted(nodes.length, "node")}, ${counted(nodes.length, "template")} written to ${join(templates)}/`,
    project && plans.size > 0 && `Generated ${counted(plans.size, "lifecycle plan")} in ${join(project, "plans")}/`,
    kept && `Kept ${kept}; --output-env FILE writes the spec's servers and security`,
    environment && `Environment: ${environment}${reads}`,
    project && `Next: ${next.filter(Boolean).join(" && ")}`,
  ].filter((line) => typeof line === "string");
}

export default defineCommand({
  details: "Nothing is written if any of the files exists, unless --force is given.",
  flags: FLAGS,
  async run({ flags }) {
    checkOptions(flags);
    const layout = layoutOf({
      project: flags.project,
      graph: flags["output-graph"],
      templates: flags["output-templates"],
      environment: flags["output-env"],
    });
    const origin = await read(flags, layout.folder);
    const { scaffold, key, path, bytes } = origin;
    const graph = graphText(scaffold, key, relative(layout.folder, path));
    const files = filesOf(origin, graph, layout);
    if (!bytes && files.keys().some((name) => resolve(name) === resolve(path))) {
      throw usageProblem(`${path} is the input, so it cannot be an output too`);
    }
    if (layout.templates !== undefined) refuseEscapes(layout.project ?? layout.templates, [...files.keys()]);
    const { project } = layout;
    if (project !== undefined) refuseEscapes(project, [join(project, SCHEMA_FOLDER)]);
    const texts = Object.fromEntries(files);
    writeOutputs("", project === undefined ? texts : pointedAtSchemas(texts, project), { force: flags.force });
    if (project !== undefined) {
      writeSchemas(project);
      writeGitignore(project);
    }
    if (layout.graph === undefined) stdout.write(graph);
    showWarnings(scaffold.warnings.map((text) => warning("not-generated", text)));
    const screen = layout.graph === undefined ? stderr : stdout;
    screen.line(...summaryOf(scaffold, layout).map((line) => screen.paint(line)));
    return 0;
  },
});
