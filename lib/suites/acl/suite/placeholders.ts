/** `{{env.NAME}}`, and in a scenario with a setup plan `{{step.output}}`. Any other braces are plain text. */
import { type Diagnostic, problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { percentEncode } from "../../../core/text.ts";
import { specProblem } from "../syntax/attributes.ts";
import type { Action } from "./action.ts";
import type { Scenario } from "./read.ts";

const PLACEHOLDER = /\{\{\s*([\w-]+)\.([\w-]+)\s*\}\}/g;

/** Gives nothing to leave a placeholder as it is written. */
export type Lookup = (step: string, name: string) => string | undefined;

const byCode = (text: string, spell: (hex: string) => string): string =>
  text.replace(/[^A-Za-z\x80-\uffff]/g, (sign) => spell(sign.charCodeAt(0).toString(16).padStart(2, "0")));

/** A value stays text in its position. At the start of a URL it is the base, and so goes in as it is. */
const ESCAPES: Record<string, (value: string, at: number) => string> = {
  url(value, at) {
    if (at > 0 && /^\.\.?$/.test(value)) throw problem("test.run.value_invalid", `"${value}" cannot be part of a URL`);
    return at === 0 ? value : percentEncode(value);
  },
  selector: (value) => byCode(value, (hex) => `\\${hex} `),
  regex: (value) => byCode(value, (hex) => `\\x${hex}`),
};

export function filled(action: Action, lookup: Lookup): Action {
  const visit = (node: unknown, position: string): unknown => {
    if (typeof node === "string") {
      return node.replace(PLACEHOLDER, (whole, step, name, at) => {
        const value = lookup(step, name);
        return value === undefined ? whole : own(ESCAPES, position)?.(value, at) ?? value;
      });
    }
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
