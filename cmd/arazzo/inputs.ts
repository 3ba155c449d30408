/** Reads the values of `--input`, `--input-json` and `--header`. */
import { problem } from "../../lib/core/diagnostic.ts";
import { type Json, type JsonObject, tryParseJson } from "../../lib/core/json.ts";
import { dictionary } from "../../lib/core/shape/mod.ts";
import type { Workflow } from "../../lib/suites/arazzo/document/model.ts";

/** The text is not repeated in the error, since it may be a credential. */
function split(text: string, at: number, form: string): [string, string] {
  if (at <= 0) throw problem("input-format", `invalid input format: write ${form}`);
  return [text.slice(0, at), text.slice(at + 1)];
}

/** Whichever of `:` and `=` comes first ends the name, since a name can hold neither. */
export function headersFrom(texts: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    texts.map((text) => split(text, text.search(/[:=]/), "--header 'NAME: VALUE'").map((part) => part.trim())),
  );
}

/** `true`, `false`, `null` and numbers are read as such, unless they are in single quotes or the input is a string. */
function inputValue(written: string, isString: boolean): Json {
  if (/^'.*'$/s.test(written)) return written.slice(1, -1);
  const name = /^\$(?:\{(\w+)\}|(\w+))$/.exec(written)?.slice(1).join("");
  const text = (name && Deno.env.get(name)) ?? written;
  const value = isString || !/^(?:true|false|null|-?\d\S*)$/.test(text) ? undefined : tryParseJson(text);
  return value === undefined ? text : value;
}

/** With a workflow, a value stays text where its schema asks for a string. */
export async function inputsFrom(
  flags: Record<"input" | "input-json", readonly string[]>,
  workflow?: Workflow,
): Promise<JsonObject> {
  const inputs: JsonObject = dictionary();
  const declared = flags.input.length > 0 && workflow?.written.inputs !== undefined
    ? (await import("../../lib/suites/arazzo/document/inputs.ts")).inputsOf(workflow)
    : [];
  for (const written of flags.input) {
    const [key, text] = split(written, written.indexOf("="), "--input KEY=VALUE");
    inputs[key] = inputValue(text, declared.some(({ name, type }) => name === key && type === "string"));
  }
  for (const written of flags["input-json"]) {
    const [key, text] = split(written, written.indexOf("="), "--input-json KEY=JSON");
    const value = tryParseJson(text);
    if (value === undefined) throw problem("input-format", `invalid input format: --input-json ${key} is not JSON`);
    inputs[key] = value;
  }
  return inputs;
}
