/** The hash that ties a suite to its log. It is SpecTest's own, so that either tool can follow the other's log. */
import { shortDigest } from "../../core/digest.ts";
import { type Json, sortedJson } from "../../core/json.ts";
import { compareText } from "../../core/text.ts";
import type { Scenario, StepFile, Suite } from "./format.ts";

/** With LF line ends, no blanks at the end of a line, and one line break at the end. Blank text gives none. */
export function tidied(text: string): string {
  const lines = text.replace(/\r\n?/g, "\n").split("\n").map((line) => line.trimEnd()).join("\n").trimEnd();
  return lines === "" ? "" : `${lines}\n`;
}

/** An object whose keys keep this order. Each value is already JSON text, or is absent. */
function struct(fields: Record<string, string | undefined>): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `{${present.map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(",")}}`;
}

function unlessEmpty(value: Json | undefined): string | undefined {
  return !value || (typeof value === "object" && Object.keys(value).length === 0) ? undefined : sortedJson(value);
}

function byName<T>(entries: Record<string, T> = {}, write: (value: T) => string): string | undefined {
  const names = Object.keys(entries).sort();
  return names.length > 0
    ? `{${names.map((name) => `${JSON.stringify(name)}:${write(entries[name])}`).join(",")}}`
    : undefined;
}

function stepsText(steps: readonly StepFile[] = []): string {
  const stepText = ({ call, headers, body = null, expect, save }: StepFile): string =>
    struct({
      call: sortedJson(call),
      headers: unlessEmpty(headers),
      body: body === null ? undefined : sortedJson(body),
      expect: String(expect),
      save: unlessEmpty(save),
    });
  return `[${steps.map(stepText).join(",")}]`;
}

/** Equal for two scenarios that say the same. */
export function scenarioText({ id, name, setup, steps, locked, skip }: Scenario): string {
  return struct({
    id: sortedJson(id),
    name: sortedJson(name),
    setup: unlessEmpty(setup?.toSorted()),
    steps: stepsText(steps),
    locked: unlessEmpty(locked),
    skip: unlessEmpty(skip),
  });
}

export function suiteHash(
  { analysis = "", seed, setup, scenarios }: Pick<Suite, "analysis" | "seed" | "setup" | "scenarios">,
): string {
  const text = struct({
    analysis: unlessEmpty(tidied(analysis)),
    seed: byName(seed, ({ vars = {} }) => struct({ vars: sortedJson(vars) })),
    setup: byName(
      setup,
      ({ use, vars, steps }) =>
        struct({ use: unlessEmpty(use?.toSorted()), vars: unlessEmpty(vars), steps: stepsText(steps) }),
    ),
    scenarios: `[${scenarios.toSorted((a, b) => compareText(a.id, b.id)).map(scenarioText).join(",")}]`,
  });
  // Go escapes these in JSON.
  return shortDigest(
    text.replace(/[<>&\u2028\u2029]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}
