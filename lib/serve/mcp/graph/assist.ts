/** Tools that explain a failure. */
import { culprits, explain, isBad } from "../../../report/formats/explain.ts";
import { page } from "../../../suites/graph/describe/docs.ts";
import { inlineText } from "../../../suites/graph/describe/markdown.ts";
import { type Context, fenced, tool } from "./context.ts";
import { RUN, stepBlocks, subjectOf } from "./runs.ts";

export function failurePage(context: Context, id: string): string {
  const { tests } = subjectOf(context, id);
  const blocks = tests.filter(isBad).flatMap((test) => [
    `# ${inlineText(test.planName)}: ${test.outcome}`,
    fenced(explain(test)),
    ...culprits(test).slice(0, 3).flatMap((step) => [`## Step ${inlineText(step.stepId)}`, ...stepBlocks(step, 4000)]),
  ]);
  return page(blocks.length > 0 ? blocks : [`Nothing failed in ${inlineText(id)}.`]);
}

export const ASSIST_TOOLS = {
  analyze_failure: tool({
    description: "Explain why a run failed: the step, its line, what was expected, what was sent and what came back.",
    parameters: { run_id: RUN },
    call: ({ run_id }, context) => failurePage(context, run_id),
  }),
};
