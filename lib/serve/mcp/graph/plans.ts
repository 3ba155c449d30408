/** Tools that check, keep and run plans. */
import { collecting, hasErrors, problem, type Source } from "../../../core/diagnostic.ts";
import { kindOf, readSource, writeAtomically, YAML_NAME } from "../../../core/files.ts";
import { isUsersFile } from "../../../core/output.ts";
import { displayPath, isPlainName, join } from "../../../core/path.ts";
import { REDACTED } from "../../../core/secrets.ts";
import { boolean, integerFrom, optional, required, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { commaItems, counted } from "../../../core/text.ts";
import { registerAuth, registerNamed } from "../../../environment/credentials.ts";
import { drawDiagnostics, drawNotice } from "../../../report/terminal/draw.ts";
import { runReporter } from "../../../report/terminal/run.ts";
import { PLAIN } from "../../../report/terminal/screen.ts";
import type { Listener } from "../../../run/events.ts";
import { Run } from "../../../run/run.ts";
import { loadPlan, type Plan, validateProject } from "../../../suites/graph/check/mod.ts";
import { inlineText, outlineOf, page, table } from "../../../suites/graph/describe/mod.ts";
import { decodePlanOrRecipe, listPlans } from "../../../suites/graph/project/mod.ts";
import { screenInto } from "../../screen.ts";
import { inside } from "../../confine.ts";
import { progressOf } from "../progress.ts";
import { type Context, fenced, tool } from "./context.ts";

export const PLAN = required(string, "A plan's name in the plans folder, such as checkout or negative/bad-card.");
export const SEED = optional(integerFrom(0), "Repeats the random picks of an earlier run.");
const YAML = required(string, "A plan or a recipe, as YAML.");

/** The file of the plan with this name if there is one, and else where it would go. */
function planPath({ manifest }: Context, name: string): string {
  const folders = manifest.plans ?? [];
  if (folders.length === 0) throw problem("no-plans", "the manifest has no plans key; add plans: plans/");
  if (!name.split("/").every((part) => isPlainName(part) && !part.startsWith("."))) {
    throw problem("outside-folder", `"${name}" is not a plan name: write a path inside the plans folder`);
  }
  const ends = YAML_NAME.test(name) ? [""] : [".yaml", ".yml"];
  const candidates = folders.flatMap((folder) => ends.map((end) => join(folder, name + end)));
  return inside(folders, candidates.find((path) => kindOf(path) === "file") ?? candidates[0]);
}

/** A plan's own credentials are hidden from here on. */
function withSecretsHidden(context: Context, source: Source): Source {
  const file = collecting([], () => decodePlanOrRecipe(source));
  if (file && !("kind" in file)) {
    registerAuth(context.secrets, file.auth);
    registerNamed(context.secrets, file.headers);
  }
  return source;
}

function savedSource(context: Context, name: string): Source {
  const path = planPath(context, name);
  if (kindOf(path) === "file") return withSecretsHidden(context, readSource(path));
  const hint = suggestion(name, listPlans(context.manifest.plans ?? []).map((entry) => entry.name), "plans");
  throw problem("unknown-plan", `plan "${name}" not found${hint}`);
}

export function savedPlan(context: Context, name: string, layers: readonly string[] = []): Plan {
  const source = savedSource(context, name);
  return loadPlan(context.project, name.replace(YAML_NAME, ""), source, { layers }, context.warnings);
}

export function draftPlan(context: Context, text: string): Plan {
  return loadPlan(context.project, "draft", withSecretsHidden(context, { path: "<yaml>", text }), {}, context.warnings);
}

export const OVERWRITE = optional(
  boolean,
  "Replace a plan that someone else wrote or has edited. Ask the user before you set it.",
);

/** The text that this server last saved at each path. */
const savedTexts = new Map<string, string>();

/** Where a plan may be saved: over nothing, over what this server saved and nobody has changed, or with `overwrite`. */
export function pathToSave(context: Context, name: string, overwrite = false): string {
  const path = planPath(context, name);
  if (overwrite || !isUsersFile({ path }) || readSource(path).text === savedTexts.get(path)) return path;
  throw problem("file-exists", `${displayPath(path)} already exists, so nothing was saved`, {
    advice: "choose another name, or set overwrite if the user wants that plan replaced",
  });
}

/** Validates first. Gives what was done, in a sentence. */
export function savePlan(context: Context, path: string, yaml: string): string {
  if (yaml.includes(REDACTED)) {
    throw problem("redacted-value", `the plan holds ${REDACTED} where a credential was hidden, so it was not saved`, {
      advice: "refer to the credential instead: {source: env, var: NAME} in auth, or {{env.NAME}} in a value",
    });
  }
  const { steps } = draftPlan(context, yaml);
  const verb = kindOf(path) ? "Replaced" : "Saved";
  const text = yaml.replace(/\n?$/, "\n");
  writeAtomically(path, text);
  savedTexts.set(path, text);
  return `${verb} ${inlineText(displayPath(path))} (${counted(steps.length, "step")}).`;
}

export const PLAN_TOOLS = {
  validate_plan: tool({
    description: "Check a plan or a recipe against the graph. Every problem is shown at its line. Nothing is sent.",
    parameters: { yaml: YAML },
    call({ yaml }, context) {
      const ids = draftPlan(context, yaml).steps.map(({ id }) => id);
      return page([
        `The plan is valid. It runs ${counted(ids.length, "step")}: ${inlineText(ids.join(", "))}.`,
        context.warningsBlock,
      ]);
    },
  }),
  validate_project: tool({
    description: "Check the whole project, as aat validate does. Call it after editing the graph or a template.",
    parameters: {},
    async call(_, { settings }) {
      const sections = await validateProject(settings.manifest, settings.vars);
      const lines = sections.flatMap(({ name, detail, diagnostics: found }) => [
        `${name}: ${hasErrors(found) ? "FAILED" : found.length > 0 ? "WARN" : "OK"}${detail ? ` (${detail})` : ""}`,
        ...drawDiagnostics(found, PLAIN),
      ]);
      const isError = sections.some(({ diagnostics }) => hasErrors(diagnostics));
      return { content: [{ type: "text", text: fenced(lines.join("\n")) }], isError };
    },
  }),
  list_saved_plans: tool({
    description: "List the saved plans and recipes.",
    parameters: {},
    call(_, { manifest }) {
      const rows = listPlans(manifest.plans ?? []).map(outlineOf)
        .map(({ name, kind, steps, summary, error }) => [name, kind ?? "broken", `${steps ?? ""}`, summary ?? error]);
      return page([`# ${counted(rows.length, "plan")}`, ...table(["Plan", "Kind", "Steps", "Summary"], rows)]);
    },
  }),
  load_plan: tool({
    description: "Show a saved plan's YAML as it is written.",
    parameters: { name: PLAN },
    call: ({ name }, context) => fenced(savedSource(context, name).text, "yaml"),
  }),
  save_plan: tool({
    description: "Validate a plan and, if it is valid, save it. A plan that it saved earlier is replaced.",
    parameters: { name: PLAN, yaml: YAML, overwrite: OVERWRITE },
    effect: "writes",
    call({ name, yaml, overwrite }, context) {
      const path = pathToSave(context, name, overwrite);
      return page([savePlan(context, path, yaml), context.warningsBlock]);
    },
  }),
  execute_plan: tool({
    description: "Run a saved plan against the API, clean up after it, and keep its archive. Cancelling cleans up too.",
    parameters: { name: PLAN, seed: SEED, layers: optional(string, "Layers to apply, between commas.") },
    effect: "acts",
    async call({ name, seed, layers }, context, call) {
      const { workspace, archives, redactor } = context;
      const plan = savedPlan(context, name, commaItems(layers));
      let text = "";
      const screen = screenInto((written) => (text += written));
      const reporter = runReporter(screen);
      const draw: Listener = (raw) => {
        const event = redactor.record(raw);
        if (event.type === "log") screen.line(screen.paint(`  print: ${event.text}`));
        else if (event.type === "warning") screen.line(...drawNotice(event.warning, screen));
        else reporter(event, redactor);
      };
      const options = { seed, signal: call.signal, listeners: [draw, progressOf(call)] };
      const { report } = await workspace.run(plan, () => new Run({ ...options, archives }));
      if (report.faults.length > 0) throw report.faults[0];
      const { outcome, runId } = report.summary;
      const next = outcome === "passed" ? "" : " Call analyze_failure with that run_id to learn why.";
      return page([
        `Outcome: ${outcome}. Run: ${runId}.${next}`,
        fenced(text.replace(/^Inspect: .*\n/m, "")),
        context.warningsBlock,
      ]);
    },
  }),
};
