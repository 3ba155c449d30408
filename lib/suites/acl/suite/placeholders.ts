/** `{{env.NAME}}`, and in a scenario with a setup plan `{{step.output}}`. Any other braces are plain text. */
import { type Diagnostic, messageOf, problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { type Position, writerAt } from "../../../request/mod.ts";
import { specProblem } from "../syntax/attributes.ts";
import type { Action } from "./action.ts";
import type { Scenario } from "./read.ts";

const PLACEHOLDER = /\{\{\s*([\w-]+)\.([\w-]+)\s*\}\}/g;

/** Gives nothing to leave a placeholder as it is written. */
export type Lookup = (step: string, name: string) => string | undefined;

/** By the key, or the kind of target, that a text is written under. Any other text takes values as they are. */
const POSITIONS: Record<string, Position> = { url: "address", selector: "css", regex: "regex" };

function fillText(text: string, lookup: Lookup, position: Position): string {
  const writer = writerAt(position);
  let end = 0;
  try {
    for (const { 0: placeholder, 1: step, 2: name, index } of text.matchAll(PLACEHOLDER)) {
      writer.literal(text.slice(end, index));
      const value = lookup(step, name);
      if (value === undefined) writer.literal(placeholder);
      else writer.value(value);
      end = index + placeholder.length;
    }
    writer.literal(text.slice(end));
    return writer.finish();
  } catch (cause) {
    throw problem("test.run.value_invalid", messageOf(cause), { cause });
  }
}

export function filled(action: Action, lookup: Lookup): Action {
  const visit = (node: unknown, position: string): unknown => {
    if (typeof node === "string") return fillText(node, lookup, own(POSITIONS, position) ?? "text");
    if (Array.isArray(node)) return node.map((item) => visit(item, position));
    if (typeof node !== "object" || node === null) return node;
    const { type = "" } = node as { type?: string };
    const positionOf = (key: string): string => key === "value" ? type : key === "pattern" ? "url" : key;
    return Object.fromEntries(Object.entries(node).map(([key, child]) => [key, visit(child, positionOf(key))]));
  };
  return visit(action, "") as Action;
}

/** The placeholders that name no output of the setup plan. `outputs` has the names for each of its steps. */
export function unknownOutputs(scenario: Scenario, outputs: Readonly<Record<string, string[]>>): Diagnostic[] {
  const known = Object.entries(outputs).flatMap(([step, names]) => names.map((name) => `${step}.${name}`));
  const found: Diagnostic[] = [];
  for (const { id, name: block, action, span } of scenario.steps) {
    filled(action, (step, name) => {
      if (step === "env" || own(outputs, step)?.includes(name)) return undefined;
      const message = `the setup plan has no output ${step}.${name}${suggestion(`${step}.${name}`, known, "it has")}`;
      found.push(...specProblem("output_unknown", `scenario.${scenario.id}.${block}.${id}`, message, span).diagnostics);
    });
  }
  return found;
}
