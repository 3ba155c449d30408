/** Checks a document and its sources without running anything. */
import { type Diagnostic, hasErrors, Problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import type { Description } from "./document/model.ts";
import { readDescription, tidied } from "./document/read.ts";
import { link } from "./link/link.ts";
import { Sources } from "./link/sources.ts";

export interface Validation {
  /** Absent when the file is too broken to read. */
  description?: Description;
  problems: Diagnostic[];
  valid: boolean;
}

/** With `strict`, warnings are errors. A remote source that may not be fetched is only a warning. */
export async function validateDocument(
  path: string,
  sources: Sources = new Sources(),
  strict = false,
): Promise<Validation> {
  let description: Description | undefined;
  const found: Diagnostic[] = [];
  try {
    description = await readDescription(readSource(path));
    found.push(...description.problems, ...await link(description.workflows.values(), sources));
    for (const workflow of description.workflows.values()) {
      if (workflow.written.inputs === undefined) continue;
      const [{ schemaOf }, { brokenRefs }] = await Promise.all([
        import("./document/inputs.ts"),
        import("../../contract/openapi/refs.ts"),
      ]);
      found.push(...brokenRefs([schemaOf(workflow)]));
    }
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    found.push(...thrown.diagnostics);
  }
  const problems = tidied(found).map((each): Diagnostic => ({
    ...each,
    severity: strict ? "error" : each.code === "remote-source" ? "warning" : each.severity,
  }));
  return { description, problems, valid: !hasErrors(problems) };
}
