/** The sections of `aat validate` that compare a project with its descriptions. */
import type { Operation } from "../../../contract/openapi/mod.ts";
import { distinct, Problem } from "../../../core/diagnostic.ts";
import { counted } from "../../../core/text.ts";
import type { Project } from "../project/project.ts";
import { ProblemList } from "../format/problems.ts";
import type { Section } from "../format/section.ts";
import { Descriptions } from "./descriptions.ts";

async function gathering(found: ProblemList, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    found.all.push(...thrown.diagnostics);
  }
}

async function checkOpenApi(project: Project, oas?: string): Promise<Section | undefined> {
  const descriptions = new Descriptions(project, oas);
  const found = new ProblemList();
  const linked = Object.values(project.graph.nodes).filter((node) => node.oas?.operationId);
  const { specs } = descriptions.files;
  if (specs.length === 0 && linked.length === 0) return undefined;
  const { checkAgainstOperation } = await import("./openapi_fit.ts");
  for (const file of specs) {
    await gathering(found, async () => found.all.push(...(await descriptions.spec(file)).brokenRefs()));
  }
  const operations: Operation[] = [];
  // With no file, every linked node has the same fault, and one is enough to show it.
  const unserved = linked.filter((node) => !descriptions.specFile(node));
  for (const node of [...unserved.slice(0, 1), ...linked.filter((node) => descriptions.specFile(node))]) {
    await gathering(found, async () => {
      const operation = await descriptions.operation(node);
      const template = project.templates.get(node.adapter);
      if (!operation || template?.protocol === "grpc") return;
      operations.push(operation);
      checkAgainstOperation(node, template, operation, found);
    });
  }
  const { badKeywords } = await import("../../../contract/openapi/keywords.ts");
  for (const fault of badKeywords(operations)) found.all.push(fault);
  return { name: "OAS validation", detail: counted(linked.length, "node"), diagnostics: distinct(found.all) };
}

async function checkGrpc(project: Project): Promise<Section | undefined> {
  const descriptions = new Descriptions(project);
  const found = new ProblemList();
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
