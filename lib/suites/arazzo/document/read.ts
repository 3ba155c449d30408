/** Reads and checks one document, without opening its sources. */
import { type Diagnostic, distinct, Problem, problem, type Source, throwErrors } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { parseYaml } from "../../../core/yaml/parse.ts";
import { CONTAINED_ERRORS } from "../format/objects.ts";
import { DOCUMENT, type Document, type WrittenWorkflow } from "../format/shapes.ts";
import { DocumentCompiler, KEY_PATTERN } from "./compiler.ts";
import type { Description, Workflow } from "./model.ts";
import { inDependencyOrder } from "./order.ts";
import { checkReferences } from "./references.ts";
import { compileWorkflow } from "./workflow.ts";

function checkVersion(document: Document, compiler: DocumentCompiler): void {
  const version = document.arazzo;
  const span = spanOf(document, "arazzo");
  if (/^1\.[01]\.\d+(?:-.+)?$/.test(version)) return;
  const message = `Arazzo version "${version}" is not supported; aat reads 1.0.x and 1.1.x`;
  if (/^1\.[01]$/.test(version)) {
    compiler.warnLoose(`the version ${version}`, `${version}.0`, span, "unsupported-version");
  } else compiler.error("unsupported-version", message, span);
}

function checkHead(document: Document, compiler: DocumentCompiler): void {
  const { sourceDescriptions: sources, workflows } = document;
  checkVersion(document, compiler);
  if (document.$self?.includes("#")) {
    compiler.error("invalid-reference", "$self must not have a fragment", spanOf(document, "$self"));
  }
  compiler.checkNotEmpty(document, "sourceDescriptions");
  compiler.checkNotEmpty(document, "workflows");
  compiler.checkUnique(sources, "source name", ({ name }) => name, (source) => spanOf(source, "name"));
  compiler.checkUnique(workflows, "workflowId", ({ workflowId }) => workflowId, (each) => spanOf(each, "workflowId"));

  const checkIdentifier = <K extends string>(item: Record<K, string>, key: K): void => {
    if (/^[\w-]+$/.test(item[key])) return;
    compiler.warn("invalid-identifier", `"${item[key]}" should hold only letters, digits, _ and -`, spanOf(item, key));
  };
  for (const source of sources) checkIdentifier(source, "name");
  for (const workflow of workflows) {
    checkIdentifier(workflow, "workflowId");
    for (const step of workflow.steps) checkIdentifier(step, "stepId");
  }
}

/** Components are compiled where they are used; this finds the faults in those that are not. */
function checkComponents({ components = {} }: Document, compiler: DocumentCompiler): void {
  for (const group of Object.values(components)) {
    for (const name of Object.keys(group).filter((key) => !KEY_PATTERN.test(key))) {
      const message = `the component name "${name}" may hold only letters, digits and . _ -`;
      compiler.error("invalid-identifier", message, keySpanOf(group, name));
    }
  }
  for (const parameter of Object.values(components.parameters ?? {})) compiler.parameters(parameter && [parameter]);
  for (const kind of ["successActions", "failureActions"] as const) {
    for (const action of Object.values(components[kind] ?? {})) compiler.actions(action && [action], kind);
  }
}

function checkWorkflowCycles(workflows: readonly Workflow[], compiler: DocumentCompiler): void {
  inDependencyOrder(workflows, ({ dependsOn }) => dependsOn.flatMap(({ local }) => local ?? []), (cycle) => {
    const message = `workflows depend on each other: ${cycle.map(({ id }) => id).join(" -> ")}`;
    compiler.error("dependency-cycle", message, spanOf(cycle[0].written, "dependsOn"));
  });
}

/** In the order of their files, each once: a component that is used twice is wrong once. */
export function sortedProblems(problems: readonly Diagnostic[]): Diagnostic[] {
  const fileOf = ({ span }: Diagnostic): string => span?.source.path ?? "";
  const startOf = ({ span }: Diagnostic): number => span?.start ?? 0;
  return distinct(problems).sort((a, b) => {
    if (fileOf(a) === fileOf(b)) return startOf(a) - startOf(b);
    return fileOf(a) < fileOf(b) ? -1 : 1;
  });
}

/** For `--strict`. */
export function asErrors(problems: readonly Diagnostic[]): Diagnostic[] {
  return problems.map((found) => ({ ...found, severity: "error" }));
}

function decodeDocument(source: Source, problems: Diagnostic[]): Document {
  const root = parseYaml(source);
  if (root.kind !== "map" || root.entries.some(({ key }) => /^(?:openapi|swagger|asyncapi)$/.test(key.text))) {
    const message = 'this is not an Arazzo document, which starts with "arazzo: 1.1.0"';
    throw problem("missing-required-field", message, { span: { source, start: 0, end: 0 } });
  }
  const document = DOCUMENT.decode(root, problems, "the file");
  const isUnusable = problems.some((found) => found.severity === "error" && !CONTAINED_ERRORS.has(found));
  if (isUnusable) throw new Problem(sortedProblems(problems));
  return document;
}

function emptyWorkflow(written: WrittenWorkflow, description: Description): Workflow {
  const id = written.workflowId;
  return { id, written, description, dependsOn: [], security: [], steps: [], stepsById: new Map(), outputs: [] };
}

/** Throws a `Problem` if the text is too broken to check further. Other faults are in the result's `problems`. */
export async function readDescription(source: Source): Promise<Description> {
  const problems: Diagnostic[] = [];
  const document = decodeDocument(source, problems);
  const sources = new Map(document.sourceDescriptions.map((each) => [each.name, each]));
  const description: Description = { source, document, sources, workflows: new Map(), problems };
  // Workflows refer to each other, so all exist before any is compiled.
  const workflows = document.workflows.map((written) => emptyWorkflow(written, description));
  for (const workflow of workflows) description.workflows.set(workflow.id, workflow);

  const compiler = new DocumentCompiler(description);
  checkHead(document, compiler);
  checkComponents(document, compiler);
  const compiled = workflows.map((workflow) => ({ workflow, uses: compileWorkflow(workflow, compiler) }));
  for (const { workflow, uses } of compiled) checkReferences(workflow, uses, compiler);
  checkWorkflowCycles(workflows, compiler);
  await compiler.finish();
  description.problems = sortedProblems(problems);
  return description;
}

/** Reads a file, and throws all its errors together. What is left in `problems` are warnings, unless it is `strict`. */
export async function loadDescription(
  path: string,
  { strict = false }: { strict?: boolean } = {},
): Promise<Description> {
  const description = await readDescription(readSource(path));
  throwErrors(strict ? asErrors(description.problems) : description.problems);
  return description;
}
