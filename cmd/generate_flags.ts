/** The flags of `aat generate`, and the rules for which go together. */
import type { DraftSource } from "../lib/author/generate.ts";
import { flag, type FlagValues, usageProblem } from "./frame/command.ts";

export const GENERATE_FLAGS = {
  "oas": flag.text("FILE", "read a Swagger 2.0 or OpenAPI 3 description"),
  "proto": flag.text("FILE", "read .proto source or a descriptor set"),
  "grpc": flag.text("HOST:PORT", "ask a server by reflection; grpcs://HOST:PORT for TLS"),
  "postman": flag.list("FILE", "read a Postman collection; again for its environments, globals and data file"),
  "har": flag.text("FILE", "read a recording; with --oas, its requests are matched to operations"),
  "curl": flag.text("LINE", "print a plan for a curl command line; - reads it from standard input"),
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
export function sourceOf(flags: FlagValues<typeof GENERATE_FLAGS>): DraftSource | { kind: "curl"; location: string } {
  const { project, server } = flags;
  const { proto, grpc, har, curl, postman: [postman, ...postmanFiles] } = flags;
  const locations = { oas: har ? undefined : flags.oas, proto, grpc, postman, har, curl };
  const kinds = (["oas", "proto", "grpc", "postman", "har", "curl"] as const).filter((kind) => locations[kind]);
  if (kinds.length !== 1) throw usageProblem("give exactly one of --oas, --proto, --grpc, --postman, --har and --curl");
  const [kind] = kinds;
  const location = locations[kind] ?? "";
  const isImport = ["postman", "har", "curl"].includes(kind);
  if (isImport && (kind === "curl") !== (project === undefined)) {
    throw usageProblem(
      kind === "curl" ? "--curl prints its plan, so it takes no --project" : `--${kind} needs --project DIR`,
    );
  }
  if (isImport && flags.operation.length > 0) throw usageProblem(`--operation does not go with --${kind}`);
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
  const scheme = kind === "proto" || kind === "grpc" ? "grpc" : "http";
  if (server !== undefined && !(new RegExp(`^${scheme}s?://[^/]`).test(server) && URL.canParse(server))) {
    throw usageProblem(`--server takes a URL that starts with ${scheme}:// or ${scheme}s://`);
  }
  if (kind === "curl") return { kind, location };
  return { kind, location, companions: har && flags.oas ? [flags.oas] : postmanFiles };
}
