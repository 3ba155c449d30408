/** Tools that show the requests a step would send, and send none. */
import { problem } from "../../../core/diagnostic.ts";
import { Random } from "../../../core/random.ts";
import { anyObject, dictionary, integerFrom, optional, required, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { commaItems, counted } from "../../../core/text.ts";
import { toYaml } from "../../../core/yaml/write.ts";
import { curlCommand } from "../../../run/curl.ts";
import { Redactor } from "../../../run/redaction.ts";
import { Run } from "../../../run/run.ts";
import type { Plan, PlannedStep } from "../../../suites/graph/check/mod.ts";
import { inlineText, page, table, titled } from "../../../suites/graph/describe/mod.ts";
import { previewRequest } from "../../../suites/graph/mod.ts";
import { FUZZ_MODES, inputOf, namesOf } from "../../../suites/graph/project/mod.ts";
import { describeChanges, toPinned } from "../../../explore/fuzz/case.ts";
import { casesOf, fuzzTargets, knownIn, requireMatches } from "../../../explore/fuzz/targets.ts";
import { type Context, fenced, tool } from "./context.ts";
import { draftPlan, PLAN, savedPlan, SEED } from "./plans.ts";
import { storedRun } from "./runs.ts";

const STEP = required(string, "A step's id, or a node that the plan calls once.");

function stepIn({ steps, verification }: Plan, name: string): PlannedStep {
  const all = [...steps, ...verification];
  const exact = all.filter(({ id }) => id === name);
  const found = exact.length > 0 ? exact : all.filter(({ node }) => node.name === name);
  if (found.length === 1) return found[0];
  const ids = (found.length > 0 ? found : all).map(({ id }) => id);
  throw problem("unknown-step", `"${name}" names ${counted(found.length, "step")}${suggestion(name, ids, "steps")}`);
}

/** A plan of one node with its defaults. It is not validated, since it may lack the steps that the node needs. */
function planOfNode(context: Context, name: string): Plan {
  const { inputs } = context.node(name);
  const values = dictionary(
    Object.fromEntries(inputs.flatMap((input) => (input.default ? [[input.name, input.default]] : []))),
  );
  const node = context.project.node(name);
  const steps: PlannedStep[] = node ? [{ id: name, action: { kind: "call" }, node, dependsOn: [], values }] : [];
  return { name, file: "", loaded: { execution: {} }, layers: [], steps, verification: [], cleanup: [] };
}

export const REQUEST_TOOLS = {
  render_request: tool({
    description: "Show the exact request that a step would send, without sending it. A value that comes from an " +
      "earlier step shows as <step.output>, unless inputs or run_id gives it.",
    parameters: {
      step: required(string, "A step of the plan. With neither plan nor yaml, a node, which then takes its defaults."),
      plan: optional(PLAN.shape, PLAN.doc),
      yaml: optional(string, "An unsaved plan, in place of plan."),
      inputs: optional(anyObject, "Values for some of the step's inputs."),
      run_id: optional(string, "A run to take earlier outputs from."),
      seed: SEED,
    },
    call({ step: name, plan: saved, yaml, inputs, run_id, seed }, context) {
      if (saved && yaml) throw problem("bad-argument", "give plan or yaml, not both");
      const { workspace } = context;
      const plan = saved ? savedPlan(context, saved) : yaml ? draftPlan(context, yaml) : planOfNode(context, name);
      const step = stepIn(plan, name);
      const earlier = run_id === undefined ? undefined : storedRun(context, run_id);
      const { node } = step;
      const stray = Object.keys(inputs ?? {}).find((key) => !inputOf(node, key));
      if (stray) {
        throw problem(
          "unknown-input",
          `${node.name} has no input "${stray}"${suggestion(stray, namesOf(node.inputs), "inputs")}`,
        );
      }
      const run = new Run({ seed: seed ?? earlier?.metadata.seed });
      const recorded = (id: string) => earlier?.steps.find(({ stepId }) => stepId === id)?.load();
      const preview = previewRequest(workspace.newFlow(run, plan), step, { inputs, recorded });
      const redactor = new Redactor(run.secrets);
      redactor.learn(
        Object.fromEntries(Object.entries(preview.inputs).filter(([key]) => !preview.pending.includes(key))),
      );
      const request = redactor.record(preview.request);
      const { method, url, headers, body } = request;
      const lines = [`${method} ${url}`, ...Object.entries(headers).map((header) => header.join(": "))];
      if (body) lines.push("", body.isText ? body.text : `(${counted(body.size, "byte")} of binary content)`);
      const pending = preview.pending.length > 0
        ? `Known only once earlier steps have run: ${inlineText(preview.pending.join(", "))}.`
        : "";
      return page([fenced(lines.join("\n"), "http"), pending, fenced(curlCommand(request), "sh"), "Nothing was sent."]);
    },
  }),
  generate_fuzz_cases: tool({
    description: "List the fuzz cases of a step, with a block that pins them in the plan. Nothing is sent.",
    parameters: {
      plan: PLAN,
      step: STEP,
      mode: optional(string, `Some of ${FUZZ_MODES.join(", ")}, between commas. Default: all.`),
      inputs: optional(string, "Vary only these inputs, between commas."),
      count: optional(integerFrom(0), "The most cases, picked by the seed. Default: all."),
      seed: optional(integerFrom(0), "Picks among the cases. Default: 1."),
    },
    async call({ plan: name, step, mode, inputs, count, seed = 1 }, context) {
      const { workspace } = context;
      const plan = savedPlan(context, name);
      const modes = mode === undefined ? undefined : commaItems(mode).map((word) => {
        const known = [...FUZZ_MODES, "all" as const].find((one) => one === word);
        if (!known) throw problem("bad-argument", `unknown mode "${word}"${suggestion(word, FUZZ_MODES, "modes")}`);
        return known;
      });
      const { id } = stepIn(plan, step);
      const settings = {
        steps: [id],
        mode: modes,
        inputs: inputs === undefined ? undefined : commaItems(inputs),
        cases: count,
        ignoreBlocks: true,
      };
      const targets = await fuzzTargets(workspace, plan, settings);
      requireMatches(settings, [knownIn(workspace, plan, targets)]);
      const now = new Date().toISOString();
      const cases = targets.flatMap((target) =>
        target.step.id === id ? casesOf(target, now, () => new Random(seed, id)) : []
      );
      return page([
        `# ${counted(cases.length, "fuzz case")} for ${inlineText(id)}`,
        ...table(["Case", "Mode", "Sends"], cases.map((one) => [one.id, one.mode, describeChanges(one.changes)])),
        ...titled(
          "To send them on every run, add this to the step:",
          cases.length > 0 ? [fenced(toYaml({ fuzz: { pinned: cases.map(toPinned) } }), "yaml")] : [],
        ),
      ]);
    },
  }),
};
