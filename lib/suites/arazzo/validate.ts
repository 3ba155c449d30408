/** Checks a document and its sources without running anything. */
import { brokenRefs } from "../../contract/openapi/refs.ts";
import { type Diagnostic, hasErrors, Problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { schemaOf } from "./document/inputs.ts";
import type { Description } from "./document/model.ts";
import { asErrors, readDescription, sortedProblems } from "./document/read.ts";
import { Links } from "./link/link.ts";
import { Sources } from "./link/sources.ts";

export type Validation =
  | { valid: true; description: Description; problems: Diagnostic[] }
  /** There is no description when the file is too broken to read. */
  | { valid: false; description?: Description; problems: Diagnostic[] };

/** With `strict`, warnings are errors. A remote source that may not be fetched is only a warning. */
export async function validateDocument(
  path: string,
  sources: Sources = new Sources(),
  strict: boolean = false,
): Promise<Validation> {
  let description: Description | undefined;
  const found: Diagnostic[] = [];
  try {
    description = await readDescription(readSource(path));
    const workflows = [...description.workflows.values()];
    found.push(...description.problems);
    found.push(...(await Links.of(workflows, sources)).problems);
    found.push(...brokenRefs(workflows.filter(({ written }) => written.inputs !== undefined).map(schemaOf)));
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    found.push(...thrown.diagnostics);
  }
  const softened = found.map((each): Diagnostic =>
    each.code === "remote-source" ? { ...each, severity: "warning" } : each
  );
  const problems = sortedProblems(strict ? asErrors(found) : softened);
  return description && !hasErrors(problems)
    ? { valid: true, description, problems }
    : { valid: false, description, problems };
}
