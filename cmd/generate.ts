/** `aat generate`: a graph and templates, or a whole project, from an OpenAPI description or gRPC descriptors. */
import { layoutOf } from "../lib/author/draft/layout.ts";
import { graphText } from "../lib/author/draft/texts.ts";
import { writeDraft } from "../lib/author/draft/write.ts";
import { draftProject, type Source, summaryOf } from "../lib/author/generate.ts";
import { warning } from "../lib/core/diagnostic.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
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

/** Throws if the flags do not go together. */
function sourceOf(flags: FlagValues<typeof FLAGS>): Source {
  const { project, server } = flags;
  const sources = (["oas", "proto", "grpc"] as const).flatMap((kind) =>
    flags[kind] ? [{ kind, location: flags[kind] }] : []
  );
  if (sources.length !== 1) throw usageProblem("give exactly one of --oas, --proto and --grpc");
  const [{ kind, location }] = sources;
  if (kind === "oas" && /^https?:\/\//i.test(location)) {
    throw usageProblem("--oas takes a file", "save the description first, so that runs can check against it");
  }
  const output = flags["output-graph"] ?? flags["output-templates"] ?? flags["output-env"];
  if (project !== undefined && output !== undefined) {
    throw usageProblem("--project names every file itself, so it takes no --output flag");
  }
  if (kind !== "oas" && flags.path.length > 0) {
    throw usageProblem("--path needs --oas; choose gRPC methods with --operation");
  }
  const scheme = kind === "oas" ? "http" : "grpc";
  if (server !== undefined && !(new RegExp(`^${scheme}s?://[^/]`).test(server) && URL.canParse(server))) {
    throw usageProblem(`--server takes a URL that starts with ${scheme}:// or ${scheme}s://`);
  }
  return { kind, location };
}

export default defineCommand({
  details: "Nothing is written if any of the files exists, unless --force is given.",
  flags: FLAGS,
  async run({ flags }) {
    const { project, "output-graph": graph, "output-templates": templates, "output-env": environment } = flags;
    const layout = layoutOf({ project, graph, templates, environment });
    const choice = { operations: flags.operation, paths: flags.path, server: flags.server };
    const draft = await draftProject(sourceOf(flags), choice, layout);
    writeDraft(draft, layout, flags.force);
    const isPreview = layout.graph === undefined;
    if (isPreview) stdout.write(graphText(draft, layout.folder));
    showWarnings(draft.warnings.map((text) => warning("not-generated", text)));
    const screen = isPreview ? stderr : stdout;
    screen.line(...summaryOf(draft, layout).map((line) => screen.paint(line)));
    return 0;
  },
});
