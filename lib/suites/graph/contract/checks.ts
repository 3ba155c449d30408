/** The sections of `aat validate` that compare a project with its descriptions. */
import { distinct, Problem } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { counted } from "../../../core/text.ts";
import type { Project } from "../project/project.ts";
import { Findings } from "../check/findings.ts";
import type { Section } from "../check/section.ts";
import { Descriptions } from "./descriptions.ts";

async function gathering(found: Findings, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    found.all.push(...thrown.diagnostics);
  }
}

async function checkOpenApi(project: Project, oas?: string): Promise<Section | undefined> {
  const descriptions = new Descriptions(project, oas);
  const found = new Findings();
  const linked = Object.values(project.graph.nodes).filter((node) => node.oas?.operationId);
  const { specs } = descriptions.files;
  if (specs.length === 0 && linked.length === 0) return undefined;
  const { checkAgainstOperation } = await import("./openapi_fit.ts");
  for (const file of specs) {
    await gathering(found, async () => found.all.push(...(await descriptions.spec(file)).brokenRefs()));
  }
  const unserved = linked.find((node) => !descriptions.specFile(node));
  if (unserved) {
    const message = `${unserved.name} names an operation, but the graph names no OpenAPI file`;
    found.warn("no-spec", message, spanOf(unserved, "oas"), "add oas: FILE at the top of the graph");
  }
  for (const node of linked) {
    await gathering(found, async () => {
      const operation = await descriptions.operation(node);
      const template = project.templates.get(node.adapter);
      if (operation && template?.protocol !== "grpc") checkAgainstOperation(node, template, operation, found);
    });
  }
  return { name: "OAS validation", detail: counted(linked.length, "node"), diagnostics: distinct(found.all) };
}

async function checkGrpc(project: Project): Promise<Section | undefined> {
  const descriptions = new Descriptions(project);
  const found = new Findings();
  const nodes = Object.values(project.graph.nodes).filter((node) =>
    node.proto || project.templates.get(node.adapter)?.protocol === "grpc"
  );
  const { protos } = descriptions.files;
  if (protos.length === 0 && nodes.length === 0) return undefined;
  const { checkAgainstMethod } = await import("./grpc_fit.ts");
  for (const file of protos) await gathering(found, () => descriptions.methods(file));
  for (const node of nodes) {
    await gathering(found, async () => {
      const method = await descriptions.method(node);
      const template = project.templates.get(node.adapter);
      if (method && template?.protocol === "grpc") checkAgainstMethod(template, method, found);
    });
  }
  return { name: "gRPC validation", detail: counted(nodes.length, "node"), diagnostics: distinct(found.all) };
}

/** A section for each kind of description that the project uses. `oas` replaces the graph's file. */
export async function contractSections(project: Project, { oas }: { oas?: string } = {}): Promise<Section[]> {
  return [await checkOpenApi(project, oas), await checkGrpc(project)].filter((section) => section !== undefined);
}
