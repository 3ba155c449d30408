/** The pieces of a project as they are being written, and the names that they may have. */
import { camelCase, claim } from "../../contract/resources/mod.ts";
import type { Json, JsonObject } from "../../core/json.ts";

export interface InputDraft {
  name: string;
  type: string;
  description?: string;
  optional?: true;
  default?: Json;
  constraints?: JsonObject;
}

export interface OutputDraft {
  name: string;
  type: string;
  description?: string;
  optional?: true;
  fromInput?: string;
  elementFields?: { name: string; type: string; path?: string }[];
}

/** A node of the graph, with its template. */
export interface NodeDraft {
  name: string;
  description?: string;
  tags?: string[];
  oas?: { operationId: string };
  proto?: string;
  inputs: InputDraft[];
  outputs: OutputDraft[];
  requires?: string[];
  satisfies?: string[];
  cleanup?: string;
  request: Record<string, unknown>;
  extract: Map<string, Json>;
  /** Lines of Lua, for outputs that no extract rule can give. */
  transform?: string[];
}

/** The file that describes the API. */
export interface ContractFile {
  /** The key under which the graph names it. */
  key: "oas" | "proto";
  path: string;
  /** Its content, when it came from a server and has yet to be written. */
  bytes?: Uint8Array;
}

/** A whole project, whatever it was made from. `texts.ts` turns it into files. */
export interface ProjectDraft {
  title?: string;
  contract?: ContractFile;
  nodes: NodeDraft[];
  environment: { environments: Record<string, unknown> };
  /** The variables that the environment reads its secrets from. */
  secrets: string[];
  /** By their path in the project, such as `plans/pet.yaml`. Any other YAML file that they read is here too. */
  plans: Map<string, unknown>;
  /** What is left for the user to write or check. */
  warnings: string[];
  /** What inference could not work out. */
  gaps: string[];
  /** For an import: what the command says in place of its counts. */
  notes?: string[];
}

const LONGEST_NAME = 100;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/** `written` if it can serve as a placeholder, a reference and a file name; else its words in camel case. */
export function safeName(written: string, fallback: string): string {
  const words = /^[A-Za-z_][\w-]*$/.test(written)
    ? written
    : camelCase(written.normalize("NFKD").replace(/[^ -~]/g, ""));
  const name = words.slice(0, LONGEST_NAME);
  return /^[A-Za-z_]/.test(name) && !WINDOWS_DEVICE.test(name) && name !== "__proto__"
    ? name
    : camelCase(fallback, name);
}

/** A safe name that none of `siblings` has. */
export function freeName(siblings: readonly { name: string }[], written: string, fallback: string): string {
  return claim(new Set(siblings.map(({ name }) => name.toLowerCase())), safeName(written, fallback));
}

/** The GJSON path of these keys. */
export function gjsonPath(keys: readonly string[]): string {
  return keys.map((key) => key.replace(/[^\p{L}\p{N}_ -]/gu, "\\$&")).join(".");
}

/** The expression that reads these keys and indexes from `root`, such as `body.items[0]["a-b"]`. */
export function accessor(root: string, keys: readonly (string | number)[]): string {
  const isPlain = (key: string | number) => /^(?!(?:in|true|false|null)$)[A-Za-z_]\w*$/.test(String(key));
  return root + keys.map((key) => isPlain(key) ? `.${key}` : `[${JSON.stringify(key)}]`).join("");
}

/** A literal as a graph default or a step value, where a bare list or map would mean something else. */
export function literal(value: Json): Json | undefined {
  // Text in double braces would be evaluated, and there is no escape for them.
  if (value === null || /\{\{/.test(JSON.stringify(value))) return undefined;
  return typeof value === "object" && !("toJSON" in value) ? { value } : value;
}

/** A description's first paragraph, on one line. */
export function firstParagraph(text: string | undefined): string | undefined {
  return text?.trim().split(/\n\s*\n/)[0].replace(/\s+/g, " ") || undefined;
}

/** Declares an output, under a name that is free. `rule` is how the template extracts it. */
export function addOutput(node: NodeDraft, output: OutputDraft, rule?: Json): string {
  const name = freeName(node.outputs, output.name, "output");
  node.outputs.push({ ...output, name });
  if (rule !== undefined) node.extract.set(name, rule);
  return name;
}

/** `enum[a, b]`, if the members can be written so. */
export function enumType(members: readonly Json[] = []): string | undefined {
  const real = members.filter((member) => member !== null);
  const isPlain = (member: Json) => typeof member === "string" && /^[^\s,[\]]([^,[\]\n]*[^\s,[\]])?$/.test(member);
  return real.length > 0 && real.every(isPlain) ? `enum[${[...new Set(real)].join(", ")}]` : undefined;
}
