/** Draws the listings that several commands share. */
import { warning } from "../../lib/core/diagnostic.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import type { listSteps, listWorkflows } from "../../lib/suites/arazzo/describe.ts";
import type { loadFolder } from "../../lib/suites/arazzo/folder.ts";
import { showWarnings } from "../frame/dispatch.ts";

/** The first row is the heading. Only the first line of a cell is shown. */
export function table(rows: (string | undefined)[][], indent = ""): string[] {
  const cell = (text: string | undefined, row: number) =>
    stdout.paint(text?.trim().split("\n")[0] ?? "", row === 0 ? "dim" : undefined);
  return columns(rows.map((cells, row) => cells.map((text) => cell(text, row))), indent);
}

export function workflowTable(workflows: ReturnType<typeof listWorkflows>, indent?: string): string[] {
  const rows = workflows.map(({ id, inputs, outputs, summary }) => {
    return [id, inputs.join(", "), outputs.join(", "), summary];
  });
  return table([["WORKFLOW", "INPUTS", "OUTPUTS", "SUMMARY"], ...rows], indent);
}

export function stepTable(steps: ReturnType<typeof listSteps>): string[] {
  const rows = steps.map((step) => {
    const target = step.operationId ?? step.url ?? step.channelPath ?? `workflow ${step.referencedWorkflow}`;
    return [step.stepId, target, step.description];
  });
  return table([["STEP", "CALLS", "DESCRIPTION"], ...rows]);
}

export function showSkipped(skipped: Awaited<ReturnType<typeof loadFolder>>["skipped"]): void {
  showWarnings(skipped.map(({ file, cause }) => warning("skipped-document", `skipped ${file}: ${cause.message}`)));
}
