/** Reads and checks one document, without opening its sources. */
import { type Diagnostic, distinct, Problem, problem, type Source, throwErrors } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { parseYaml } from "../../../core/yaml/parse.ts";
import type { Description } from "./model.ts";
import { inDependencyOrder } from "./order.ts";
import { KEY, Parts } from "./parts.ts";
import { checkReferences } from "./references.ts";
import { CONTAINED, DOCUMENT } from "./shapes.ts";
import { compileWorkflow } from "./workflow.ts";

function checkHead({ document }: Description, parts: Parts): void {
  if (!/^1\.[01]\.\d+(?:-.+)?$/.test(document.arazzo)) {
    const message = `Arazzo version "${document.arazzo}" is not supported; aat reads 1.0.x and 1.1.x`;
    parts.error("unsupported-version", message, spanOf(document, "arazzo"));
  }
  if (document.$self?.includes("#")) {
    parts.error("invalid-reference", "$self must not have a fragment", spanOf(document, "$self"));
  }
  parts.filled(document, "sourceDescriptions");
  parts.filled(document, "workflows");
  parts.unique(document.sourceDescriptions, "source name", (source) => source.name, (source) => spanOf(source, "name"));
  parts.unique(document.workflows, "workflowId", (each) => each.workflowId, (each) => spanOf(each, "workflowId"));
  const steps = document.workflows.flatMap((workflow) => workflow.steps);
  const named = { name: document.sourceDescriptions, workflowId: document.workflows, stepId: steps };
  for (const [key, items] of Object.entries(named)) {
    for (const item of items as Record<string, unknown>[]) {
      if (/^[\w-]+$/.test(item[key] as string)) continue;
      parts.warn("invalid-identifier", `"${item[key]}" should hold only letters, digits, _ and -`, spanOf(item, key));
    }
  }
}

/** Components are compiled where they are used; this finds the faults in those that are not. */
function checkComponents({ document: { components = {} } }: Description, parts: Parts): void {
  for (const group of Object.values(components)) {
    for (const name of Object.keys(group).filter((name) => !KEY.test(name))) {
      const message = `the component name "${name}" may hold only letters, digits and . _ -`;
      parts.error("invalid-identifier", message, keySpanOf(group, name));
    }
  }
  for (const parameter of Object.values(components.parameters ?? {})) parts.parameters(parameter && [parameter]);
  for (const kind of ["successActions", "failureActions"] as const) {
    for (const action of Object.values(components[kind] ?? {})) parts.actions(action && [action], kind);
  }
}

/** In the order of their files, each once: a component that is used twice is wrong once. */
export function tidied(problems: readonly Diagnostic[]): Diagnostic[] {
  const file = (found: Diagnostic) => found.span?.source.path ?? "";
  return distinct(problems).sort((a, b) =>
    file(a) === file(b) ? (a.span?.start ?? 0) - (b.span?.start ?? 0) : file(a) < file(b) ? -1 : 1
  );
}

/** Throws a `Problem` if the text is too broken to check further. Other faults are in the result's `problems`. */
export async function readDescription(source: Source): Promise<Description> {
  const problems: Diagnostic[] = [];
  const root = parseYaml(source);
  if (root.kind !== "map" || root.entries.some(({ key }) => /^(?:openapi|swagger|asyncapi)$/.test(key.text))) {
    const span = { source, start: 0, end: 0 };
    throw problem("missing-required-field", 'this is not an Arazzo document, which starts with "arazzo: 1.1.0"', {
      span,
    });
  }
  const document = DOCUMENT.decode(root, problems, "the file");
  if (problems.some((found) => found.severity === "error" && !CONTAINED.has(found))) {
    throw new Problem(tidied(problems));
  }

  const sources = new Map(document.sourceDescriptions.map((each) => [each.name, each]));
  const description: Description = { source, document, sources, workflows: new Map(), problems };
  const workflows = document.workflows.map((written) => {
    return {
      id: written.workflowId,
      written,
      description,
      dependsOn: [],
      steps: [],
      stepsById: new Map(),
      outputs: [],
    };
  });
  for (const workflow of workflows) description.workflows.set(workflow.id, workflow);

  const parts = new Parts(description);
  checkHead(description, parts);
  checkComponents(description, parts);
  const uses = workflows.map((workflow) => compileWorkflow(workflow, parts));
  workflows.forEach((workflow, index) => checkReferences(workflow, uses[index], parts));
  inDependencyOrder(description.workflows.values(), (w) => w.dependsOn.flatMap((d) => d.workflow ?? []), (cycle) => {
    const message = `workflows depend on each other: ${cycle.map((workflow) => workflow.id).join(" -> ")}`;
    parts.error("dependency-cycle", message, spanOf(cycle[0].written, "dependsOn"));
  });
  await parts.finish();
  description.problems = tidied(problems);
  return description;
}

/** Reads a file, and throws all its errors together. What is left in `problems` are warnings. */
export async function loadDescription(path: string): Promise<Description> {
  const description = await readDescription(readSource(path));
  throwErrors(description.problems);
  return description;
}
