/** Reads the inputs and headers that a command line gives. No message repeats a value, which may be a credential. */
import { Problem, problem } from "../../core/diagnostic.ts";
import { kindOf, readBytes, readSource } from "../../core/files.ts";
import { isObject, type Json, type JsonObject, tryParseJson } from "../../core/json.ts";
import { isSensitiveName, isSensitiveSetting } from "../../core/sensitive/names.ts";
import { dictionary } from "../../core/shape/mod.ts";
import { parseYaml, toJson } from "../../core/yaml/mod.ts";
import { Body } from "../../transport/body.ts";
import type { Workflow } from "./document/model.ts";
import { Originals } from "./expression/originals.ts";

function badInput(message: string, advice?: string): Problem {
  return problem("input-format", `invalid input format: ${message}`, { advice });
}

function splitAt(text: string, separator: RegExp, form: string): { key: string; value: string } {
  const at = text.search(separator);
  if (at <= 0) throw badInput(`write ${form}`);
  return { key: text.slice(0, at), value: text.slice(at + 1) };
}

/** Whichever of `:` and `=` comes first ends the name, since a name can hold neither. */
export function headersFrom(texts: readonly string[]): Record<string, string> {
  const pairs = texts.map((text) => splitAt(text, /[:=]/, "--header 'NAME: VALUE'"));
  return Object.fromEntries(pairs.map(({ key, value }) => [key.trim(), value.trim()]));
}

/** An input's value, given the type that the workflow declares for it. */
type TypedReader = (declaredType: string | undefined) => Json;

function withVariable(key: string, written: string): string {
  const name = /^\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))$/.exec(written)?.slice(1).join("");
  if (name === undefined) return written;
  const value = Deno.env.get(name);
  const advice = `to give text that starts with $, put it in single quotes: -i "${key}='…'"`;
  // Under a name such as `password`, what looks like a variable's name may be the secret itself.
  const variable = isSensitiveName(key) && name !== name.toUpperCase() ? "a variable" : `$${name}`;
  if (value === undefined) throw badInput(`--input ${key} reads ${variable}, which is not set`, advice);
  if (value.trim() === "" && (isSensitiveName(key) || isSensitiveSetting(name))) {
    throw badInput(`--input ${key} reads the credential $${name}, which is empty`);
  }
  return value;
}

/** `true`, `false`, `null` and numbers are read as such, unless they are in single quotes or the input is a string. */
function textReader(key: string, written: string): TypedReader {
  if (/^'.*'$/s.test(written)) return () => written.slice(1, -1);
  const text = withVariable(key, written);
  return (type) => {
    // An id such as `4821e07` is a number only to a schema that asks for one.
    const literal = type === "number" || type === "integer" ? /^(?:null|-?\d\S*)$/ : /^(?:true|false|null|-?[\d.]+)$/;
    const value = type !== "string" && literal.test(text) ? tryParseJson(text) : undefined;
    return value === undefined ? text : value;
  };
}

function fileReader(path: string, originals: Originals): TypedReader {
  const body = new Body(readBytes(path));
  const content = body.isText ? body.text : originals.addBinary(body.bytes);
  if (body.isText) originals.add(content, body.bytes);
  return (type) => type === "object" || type === "array" ? toJson(parseYaml(readSource(path))) : content;
}

export class GivenInputs {
  /** The bytes behind the inputs that come from files. */
  readonly originals: Originals = new Originals();
  readonly #readers = new Map<string, TypedReader>();

  /** Throws at once if one cannot be read. For one name, `json` wins over `text`, and that over `files`. */
  constructor(given: Record<"files" | "text" | "json", readonly string[]>) {
    for (const written of given.files) this.#addFile(written);
    for (const written of given.text) {
      const { key, value } = splitAt(written, /=/, "--input KEY=VALUE");
      this.#readers.set(key, textReader(key, value));
    }
    for (const written of given.json) {
      const { key, value } = splitAt(written, /=/, "--input-json KEY=JSON");
      const json = tryParseJson(value);
      if (json === undefined) throw badInput(`--input-json ${key} is not JSON`);
      this.#readers.set(key, () => json);
    }
  }

  /** The values, in the types that this workflow declares. */
  async for(workflow: Workflow | undefined): Promise<JsonObject> {
    const hasTypes = this.#readers.size > 0 && workflow?.written.inputs !== undefined;
    const declared = hasTypes ? (await import("./document/inputs.ts")).inputsOf(workflow) : [];
    const inputs: JsonObject = dictionary();
    for (const [key, read] of this.#readers) inputs[key] = read(declared.find(({ name }) => name === key)?.type);
    return inputs;
  }

  /** `FILE` holds a mapping of inputs, and `KEY=FILE` the value of one. */
  #addFile(written: string): void {
    try {
      if (written.includes("=") && !kindOf(written)) {
        const { key, value: path } = splitAt(written, /=/, "--input-file FILE or --input-file KEY=FILE");
        this.#readers.set(key, fileReader(path, this.originals));
        return;
      }
      const inputs = toJson(parseYaml(readSource(written)));
      if (!isObject(inputs)) {
        throw badInput(
          `${written} holds no mapping of inputs`,
          "for the content of one input, write --input-file KEY=FILE",
        );
      }
      for (const [key, value] of Object.entries(inputs)) this.#readers.set(key, () => value);
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      throw new Problem(thrown.diagnostics.map((found) => ({ ...found, code: "input-format" })));
    }
  }
}
