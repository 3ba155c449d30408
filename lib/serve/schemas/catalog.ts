/** Every JSON Schema that `aat schema` prints, by name. */
import { problem } from "../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { DIALECT } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import { QUARANTINE_FILE } from "../../run/batch/quarantine.ts";
import { DOCUMENT } from "../../suites/arazzo/mod.ts";
import { FILE_KINDS, fileSchema, KIND_NAMES } from "../../suites/graph/describe/mod.ts";
import { suiteFile } from "../../suites/spectest/format.ts";
import { OUTPUTS } from "./outputs.ts";

/** The files that users write outside a graph project. A key that they do not have is an error, so these stay closed. */
const OTHER_FILES = {
  "arazzo document": { doc: "An Arazzo document.", schema: () => DOCUMENT.schema() },
  "spectest suite": { doc: "A SpecTest suite, `spectest.yaml`.", schema: () => suiteFile.schema() },
  "quarantine": { doc: "The file that `--quarantine` names.", schema: () => QUARANTINE_FILE.schema() },
};

/** A later version may add keys, so a schema that users keep must allow others. */
function allowingNewKeys(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(allowingNewKeys);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => key !== "additionalProperties" || value !== false);
  return Object.fromEntries(kept.map(([key, value]) => [key === "oneOf" ? "anyOf" : key, allowingNewKeys(value)]));
}

export function schemaOf(name: string): object {
  const kind = KIND_NAMES.find((known) => known === name);
  if (kind) return fileSchema(kind);
  const heading = { $schema: DIALECT, title: `aat ${name}` };
  const file = own(OTHER_FILES, name);
  if (file) return { ...heading, ...file.schema() };
  const output = own(OUTPUTS, name);
  if (output) return { ...heading, ...allowingNewKeys(output) as JsonObject };
  const hint = suggestion(name, [...KIND_NAMES, ...Object.keys({ ...OTHER_FILES, ...OUTPUTS })]);
  throw problem("usage", `there is no schema "${name}"${hint}`, { kind: "usage", advice: "aat schema lists them" });
}

/** The kinds of file, each with what it is for. */
export function fileSchemaNames(): [name: string, doc: string][] {
  return Object.entries({ ...FILE_KINDS, ...OTHER_FILES }).map(([name, { doc }]) => [name, doc]);
}

export function outputSchemaNames(): string[] {
  return Object.keys(OUTPUTS).filter((name) => !own(OTHER_FILES, name));
}
