/** Drafts a recipe from a request in words. The model only picks and fills in; composing and checking are ours. */
import { messageOf, Problem, problem, type Source } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import { Secrets } from "../../core/secrets.ts";
import { toYaml } from "../../core/yaml/write.ts";
import { Redactor } from "../../run/redaction.ts";
import { isBase, loadPlan, type Plan, unfedInputs } from "../../suites/graph/check/mod.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { Model, objectIn } from "../model/client.ts";
import type { Message } from "../model/providers.ts";
import { requireModel } from "../model/settings.ts";
import { catalogueOf, FILLING, offeredWorkflows, openingsOf, SELECTING } from "./questions.ts";
import { overridesFrom, selectionFrom } from "./repair.ts";
import { newTrace, type PlanTrace, type TracedCall } from "./trace.ts";

export interface DraftOptions {
  /** Default: the one that the workspace's environment, or the variables, configure. */
  model?: Model;
  /** What the plan is called in runs. */
  name?: string;
  signal?: AbortSignal;
  /** Filled in as the draft goes, also when it fails. */
  trace?: PlanTrace;
  progress?(purpose: string): void;
}

export interface Drafted {
  /** The recipe, as a file would hold it. */
  yaml: string;
  /** Composed, validated and ready to run. */
  plan: Plan;
}

/** How often an answer is sent back with its errors. */
const CORRECTIONS = 2;

/** Throws a `Problem` if there is no model, it cannot be asked, or its corrections are still wrong. */
export async function draftRecipe(workspace: Workspace, prompt: string, options: DraftOptions = {}): Promise<Drafted> {
  const { project, target, settings: { layers } } = workspace;
  const { model = new Model(requireModel(target.environment.llm)), name = "prompt", signal } = options;
  const trace = options.trace ?? newTrace(model.settings);
  const redactor = new Redactor(new Secrets());
  target.registerSecrets(redactor.secrets);
  redactor.secrets.add(model.settings.apiKey);
  const request = trace.prompt = redactor.text(prompt);
  const metadata = { created: trace.timestamp, prompt: request, graphVersion: project.graph.version };
  const sourceOf = (parts: object): Source => ({
    path: "<draft>",
    text: toYaml({ kind: "recipe", metadata, ...parts }),
  });

  async function converse<T>(
    purpose: string,
    system: string,
    about: object,
    use: (answer: JsonObject) => T,
  ): Promise<T> {
    const content = `${redactor.secrets.hide(JSON.stringify(about))}\n\nRequest: ${request}`;
    let messages: Message[] = [{ role: "user", content }];
    for (let round = 0;; round++) {
      const label = round > 0 ? `${purpose} (correction ${round})` : purpose;
      const call: TracedCall = { purpose: label, durationMs: 0, request: { system, messages } };
      const asked = performance.now();
      trace.calls.push(call);
      options.progress?.(label);
      const { text, ...tokens } = await model.ask(call.request, signal)
        .finally(() => call.durationMs = Math.round(performance.now() - asked));
      Object.assign(call, tokens, { response: text });
      try {
        const answer = objectIn(text);
        if (!answer) throw problem("bad-answer", "the answer is not a JSON object");
        return use(answer);
      } catch (thrown) {
        if (!(thrown instanceof Problem) || thrown.code === "no-workflow") throw thrown;
        call.error = redactor.text(thrown.message);
        if (round === CORRECTIONS) {
          throw problem(
            "bad-draft",
            `the model's draft is still not valid after ${round} corrections:\n${call.error}`,
            {
              advice: "reword the request, or see the whole exchange with --trace",
            },
          );
        }
        const complaint = `That cannot be used:\n${call.error}\nAnswer again, with the whole JSON object.`;
        messages = [...messages, { role: "assistant", content: text }, { role: "user", content: complaint }];
      }
    }
  }

  const started = performance.now();
  try {
    if (!offeredWorkflows(project).some(isBase)) {
      throw problem("no-workflow", "a recipe is drafted from the graph's workflows, and this graph offers none");
    }
    const { selection, outline } = await converse("select workflow", SELECTING, catalogueOf(project), (answer) => {
      const selection = selectionFrom(answer, project);
      return { selection, outline: loadPlan(project, name, sourceOf({ selection }), { layers, allowUnfed: true }) };
    });
    const openings = openingsOf(project, outline);
    const finish = (answer: JsonObject): Drafted => {
      const overrides = overridesFrom(answer, openings);
      const source = sourceOf({ selection, overrides: Object.keys(overrides).length > 0 ? overrides : undefined });
      const unfed = unfedInputs(loadPlan(project, name, source, { layers, allowUnfed: true }));
      if (unfed.length > 0) throw problem("unfed-input", `these inputs still need a value: ${unfed.join(", ")}`);
      return { plan: workspace.planFrom(name, source), yaml: trace.recipe = source.text };
    };
    const about = { steps: outline.steps.map(({ id, node }) => `${id} (${node})`), ...openings };
    const isClosed = Object.keys({ ...openings.inputs, ...openings.selections }).length === 0;
    return isClosed ? finish({}) : await converse("fill inputs", FILLING, about, finish);
  } catch (thrown) {
    trace.error = redactor.text(messageOf(thrown));
    throw thrown;
  } finally {
    trace.durationMs = Math.round(performance.now() - started);
  }
}
