/** Drafts a project from whichever description the user names. Each source's code is loaded only when it is used. */
import { join } from "../core/path.ts";
import { counted, shellQuote } from "../core/text.ts";
import { DEFAULT_TIMEOUT_MS } from "../transport/message.ts";
import type { Layout } from "./draft/layout.ts";
import type { ProjectDraft } from "./draft/model.ts";

/** An OpenAPI file, descriptors, the address of a gRPC server that offers reflection, a collection or a recording. */
export interface DraftSource {
  kind: "oas" | "proto" | "grpc" | "postman" | "har";
  location: string;
  /** For a collection, its other files. For a recording, the OpenAPI file that it is matched to. */
  companions?: readonly string[];
}

export interface Choice {
  /** Operation ids, or gRPC methods and services. */
  operations: readonly string[];
  paths: readonly string[];
  /** Where the API is served, in place of the description's host. */
  server?: string;
}

export async function draftProject(
  { kind, location, companions = [] }: DraftSource,
  choice: Choice,
  layout: Layout,
): Promise<ProjectDraft> {
  if (kind === "postman") {
    const { draftFromPostman } = await import("./postman/mod.ts");
    return draftFromPostman([location, ...companions], { server: choice.server, project: layout.folder });
  }
  if (kind === "har") {
    const { draftFromHar } = await import("./har/mod.ts");
    return draftFromHar(location, { server: choice.server, oas: companions.at(0) });
  }
  if (kind === "oas") {
    const { loadSpec } = await import("../contract/openapi/mod.ts");
    const { draftFromOpenApi } = await import("./openapi/mod.ts");
    return draftFromOpenApi(loadSpec(location), { ...choice, project: layout.project !== undefined });
  }
  const { decodeDescriptorSet, loadMethods, methodsOf } = await import("../contract/protobuf/mod.ts");
  const { draftFromGrpc } = await import("./grpc/mod.ts");
  if (kind === "proto") {
    return draftFromGrpc(loadMethods(location), { key: "proto", path: location }, choice.operations, choice.server);
  }
  const { closeGrpc, reflect } = await import("../transport/grpc/mod.ts");
  const target = location.includes("://") ? location : `grpc://${location}`;
  const bytes = await reflect({ target, timeoutMs: DEFAULT_TIMEOUT_MS }).finally(closeGrpc);
  const methods = methodsOf(decodeDescriptorSet(bytes, `what ${target} sent`));
  const contract = { key: "proto", path: join(layout.folder, "api.protoset"), bytes } as const;
  return draftFromGrpc(methods, contract, choice.operations, choice.server ?? target);
}

/** What was written, what was not, and what to do next. */
export function summaryOf(draft: ProjectDraft, layout: Layout): string[] {
  if (draft.notes) return importSummary(draft, layout.folder);
  const { nodes, plans, secrets, gaps } = draft;
  const { templates, environment, kept, project } = layout;
  const lines = gaps.length > 0 ? ["Not inferred:", ...gaps.map((gap) => `  ${gap}`), ""] : [];
  if (templates !== undefined) {
    const written = `${counted(nodes.length, "template")} written to ${join(templates)}/`;
    lines.push(`Generated ${counted(nodes.length, "node")}, ${written}`);
  }
  const byFolder = Map.groupBy(plans.keys(), (path) => path.slice(0, path.lastIndexOf("/")));
  for (const [folder, paths] of byFolder) {
    const amount = counted(paths.length, folder.startsWith("plans/") ? "plan" : "lifecycle plan");
    lines.push(`Generated ${amount} in ${join(project ?? "", folder)}/`);
  }
  if (kept) lines.push(`Kept ${kept}; --output-env FILE writes the spec's servers and security`);
  if (environment) {
    lines.push(`Environment: ${environment}${secrets.length > 0 ? `, which reads ${secrets.join(", ")}` : ""}`);
  }
  if (project === undefined) return lines;
  const commands = join(project) === "." ? ["aat validate"] : [`cd ${shellQuote(project)}`, "aat validate"];
  if (plans.keys().some((path) => path.startsWith("plans/"))) commands.push("aat run batch");
  const learning = gaps.length > 0 && draft.contract?.key === "oas"
    ? ["aat learn asks the server for what the description leaves out"]
    : [];
  return [...lines, ...learning, `Next: ${commands.join(" && ")}`];
}

const MOST_GAPS_SHOWN = 50;

function importSummary({ plans, gaps, notes = [] }: ProjectDraft, project: string): string[] {
  const shown = gaps.slice(0, MOST_GAPS_SHOWN).map((gap) => `  ${gap}`);
  if (gaps.length > shown.length) shown.push(`  … and ${gaps.length - shown.length} more, which aat validate lists`);
  const written = [...plans.keys()].filter((path) => path.startsWith("plans/"));
  return [
    ...gaps.length > 0
      ? ["Not translated. Each is a todo in its step, and fails the plan until you settle it:", ...shown, ""]
      : [],
    `Generated ${counted(written.length, "plan")} in ${join(project, "plans")}/`,
    ...notes,
    `Next: ${join(project) === "." ? "" : `cd ${shellQuote(project)} && `}aat validate && aat run batch`,
  ];
}
