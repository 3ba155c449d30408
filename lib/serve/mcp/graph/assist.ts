/** Tools that explain a failure, and the one that has a model draft a plan. */
import { optional, required, string } from "../../../core/shape/mod.ts";
import { draftRecipe } from "../../../assist/draft/mod.ts";
import { type JudgedStep, Triager } from "../../../assist/triage/mod.ts";
import { explain, isBad } from "../../../report/formats/explain.ts";
import type { Test } from "../../../report/subject.ts";
import { inlineText, list, page } from "../../../suites/graph/describe/mod.ts";
import { jsonResult } from "../offer.ts";
import { type Context, fenced, tool } from "./context.ts";
import { OVERWRITE, pathToSave, savePlan } from "./plans.ts";
import { RECORD, stepBlocks, subjectOf } from "./runs.ts";

const MOST_STEPS = 5;
const LONGEST_BODY = 4000;

/** The rules judge, and no model: the client is one. */
async function failuresIn(context: Context, id: string): Promise<{ test: Test; steps: JudgedStep[] }[]> {
  const triager = new Triager({ archives: context.archives });
  const judged = async (test: Test) => ({
    test,
    steps: context.redactor.record(test.run ? await triager.judge(test.run) : []),
  });
  return await Promise.all(subjectOf(context, id).tests.filter(isBad).map(judged));
}

function failedStepBlocks(step: JudgedStep): string[] {
  const { classification, rootCause, suggestedFix, evidence } = step.triage;
  return [
    `## Step ${inlineText(step.stepId)}`,
    `**Triage, by rules:** ${inlineText(`${classification}. ${rootCause} ${suggestedFix}`)}`,
    ...list(evidence.map(inlineText)),
    ...stepBlocks(step, LONGEST_BODY),
  ];
}

export async function failurePage(context: Context, id: string): Promise<string> {
  const blocks = (await failuresIn(context, id)).flatMap(({ test, steps }) => [
    `# ${inlineText(test.planName)}: ${test.outcome}`,
    fenced(test.run?.result.findings?.length ? explain(test) : test.error ?? ""),
    ...steps.slice(0, MOST_STEPS).flatMap(failedStepBlocks),
    steps.length > MOST_STEPS
      ? inlineText(`Also failed: ${steps.slice(MOST_STEPS).map(({ stepId }) => stepId).join(", ")}.`)
      : "",
  ]);
  return page(blocks.length > 0 ? blocks : [`Nothing failed in ${inlineText(id)}.`]);
}

export const ASSIST_TOOLS = {
  analyze_failure: tool({
    description: "Explain why a run failed: the step, its line, what was expected, what was sent and what came back.",
    parameters: { run_id: RECORD },
    call: ({ run_id }, context) => failurePage(context, run_id),
  }),
  triage_run: tool({
    description: "Class each failure of a run or a batch as a bug in the API, a drift from its specification or a " +
      "flake, with the evidence. It compares with the last run that passed. Gives JSON.",
    parameters: { run_id: RECORD },
    async call({ run_id }, context) {
      const failures = (await failuresIn(context, run_id)).map((
        { test: { planName, runId, outcome, error }, steps },
      ) => ({
        plan: planName,
        run: runId,
        outcome,
        error,
        steps: steps.map(({ stepId, triage }) => ({ stepId, ...triage })),
      }));
      return jsonResult({ failures });
    },
  }),
  generate_plan: tool({
    description:
      "Have the project's configured model draft a recipe from a request in words. It is validated, not run.",
    parameters: {
      prompt: required(string, "What to test."),
      save_as: optional(string, "A name to save it under."),
      overwrite: OVERWRITE,
    },
    effect: "acts",
    async call({ prompt, save_as: name, overwrite }, context, { signal, progress }) {
      // A bad name is refused before the model is paid.
      if (name !== undefined) pathToSave(context, name, overwrite);
      const { yaml } = await draftRecipe(context.workspace, prompt, { signal, progress });
      return page([
        name === undefined ? "" : savePlan(context, pathToSave(context, name, overwrite), yaml),
        fenced(yaml, "yaml"),
      ]);
    },
  }),
};
