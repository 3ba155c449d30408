/** `{{env.NAME}}`, and in a scenario with a setup plan `{{step.output}}`. Other braces are text, except in a URL. */
import { type Diagnostic, Problem, problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { type Position, writerAt } from "../../../request/mod.ts";
import { type Attributes, specProblem } from "../syntax/attributes.ts";
import { type Action, emptyPartOf } from "./action.ts";
import type { SuiteStep } from "./step.ts";

const PLACEHOLDER = /\{\{\s*([\w-]+)\.([\w-]+)\s*\}\}/g;
const BRACES = /\{\{[^{}]*\}\}/g;
const MEANT_AS_ENV = /^\{\{\s*(?:env|evn|envs|environment)\s*[.:]/i;

/** Gives nothing to leave a placeholder as it is written. */
export type Lookup = (step: string, name: string) => string | undefined;

/** By the key, or the kind of target, that a text is written under. Any other text takes values as they are. */
const POSITIONS: Record<string, Position> = { url: "address", pattern: "address", selector: "css", regex: "regex" };

function mapTexts(action: Action, change: (text: string, position: Position) => string): Action {
  function visit(node: unknown, key: string | undefined): unknown {
    if (typeof node === "string") return change(node, (key && own(POSITIONS, key)) || "text");
    if (Array.isArray(node)) return node.map((item) => visit(item, key));
    if (typeof node !== "object" || node === null) return node;
    const { type } = node as { type?: string };
    const entries = Object.entries(node).map(([name, child]) => [name, visit(child, name === "value" ? type : name)]);
    return Object.fromEntries(entries);
  }
  return visit(action, undefined) as Action;
}

function textsOf(action: Action): { text: string; position: Position }[] {
  const found: { text: string; position: Position }[] = [];
  mapTexts(action, (text, position) => {
    found.push({ text, position });
    return text;
  });
  return found;
}

function fillText(text: string, lookup: Lookup, position: Position): string {
  const writer = writerAt(position);
  let end = 0;
  for (const { 0: placeholder, 1: step, 2: name, index } of text.matchAll(PLACEHOLDER)) {
    writer.literal(text.slice(end, index));
    const value = lookup(step, name);
    if (value === undefined) writer.literal(placeholder);
    else writer.value(value);
    end = index + placeholder.length;
  }
  writer.literal(text.slice(end));
  return writer.finish();
}

export function filled(action: Action, lookup: Lookup): Action {
  try {
    const result = mapTexts(action, (text, position) => fillText(text, lookup, position));
    const empty = emptyPartOf(result);
    if (empty) throw problem("test.run.value_missing", `${empty} is empty once filled in, so anything would match`);
    return result;
  } catch (cause) {
    const isUnwritable = cause instanceof Problem && cause.code === "unsendable";
    throw isUnwritable ? problem("test.run.value_invalid", cause.message, { cause }) : cause;
  }
}

/** Refuses braces that were meant as a placeholder, and would be left as they are written. */
export function checkPlaceholders(from: Attributes, action: Action, hasSetup: boolean): void {
  for (const { text, position } of textsOf(action)) {
    for (const [written] of text.matchAll(BRACES)) {
      const [placeholder] = written.matchAll(PLACEHOLDER);
      const isFilled = placeholder !== undefined && (hasSetup || placeholder[1] === "env");
      if (isFilled || (position !== "address" && !MEANT_AS_ENV.test(written))) continue;
      const advice = "write {{env.NAME}}, or {{step.output}} in a scenario with a setup";
      from.refuse("placeholder_unknown", undefined, `nothing fills in ${written}`, advice);
    }
  }
}

/** The placeholders that name no output of the setup plan. `outputs` has the names for each of its steps. */
export function unknownOutputs(
  scenario: { id: string; steps: readonly SuiteStep[] },
  outputs: Readonly<Record<string, string[]>>,
): Diagnostic[] {
  const known = Object.entries(outputs).flatMap(([step, names]) => names.map((name) => `${step}.${name}`));
  return scenario.steps.flatMap(({ id, name: block, action, span }) =>
    textsOf(action).flatMap(({ text }) => [...text.matchAll(PLACEHOLDER)]).flatMap(([, step, name]) => {
      const output = `${step}.${name}`;
      if (step === "env" || known.includes(output)) return [];
      const message = `the setup plan has no output ${output}${suggestion(output, known, "it has")}`;
      return specProblem("output_unknown", `scenario.${scenario.id}.${block}.${id}`, message, span).diagnostics;
    })
  );
}
