/** Reads runtime expressions, such as `$response.body#/id`, and text that embeds them. */
import { problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { formatPointer, parsePointer } from "../../../query/pointer.ts";

export interface Expression {
  text: string;
  /** The word after `$`. */
  root: string;
  /** The parts between the root and the pointer: `["login", "token"]` for `$steps.login.outputs.token`. */
  names: string[];
  pointer: string[];
}

const MESSAGE = {
  pattern: /^\.(?:(header|query|path)\.(.+)|(body|payload))$/s,
  form: "header.NAME, .query.NAME, .path.NAME or .body#/POINTER",
};

/** What may follow each root. */
const ROOTS: Record<string, { pattern: RegExp; form?: string }> = {
  url: { pattern: /^$/ },
  method: { pattern: /^$/ },
  statusCode: { pattern: /^$/ },
  self: { pattern: /^$/ },
  request: MESSAGE,
  response: MESSAGE,
  // The specification's own examples write `$message.payload.id`.
  message: { ...MESSAGE, pattern: /^\.(header|payload)(?:\.(.+))?$/ },
  inputs: { pattern: /^\.([^\s{}]+)$/, form: "NAME" },
  outputs: { pattern: /^\.([^\s{}]+)$/, form: "NAME" },
  steps: { pattern: /^\.([^{}]+?)\.outputs\.([^\s{}]+)$/, form: "STEP.outputs.NAME" },
  workflows: { pattern: /^\.([^{}]+?)\.(inputs|outputs)\.([^\s{}]+)$/, form: "WORKFLOW.outputs.NAME" },
  sourceDescriptions: { pattern: /^\.([^.]+)\.(.+)$/, form: "SOURCE.url" },
  components: { pattern: /^\.(inputs|parameters|successActions|failureActions)\.(.+)$/, form: "parameters.NAME" },
};

const rootOf = (text: string) => /^\$(\w+)/.exec(text)?.[1] ?? "";

/** Whether text is meant as an expression, well-formed or not. `$USD` and `$5` are not. */
export function resemblesExpression(text: string): boolean {
  return Object.hasOwn(ROOTS, rootOf(text)) || text.startsWith("$env.");
}

/** The expression that `text` is, if it is one. */
export function readExpression(text: string): Expression | undefined {
  const root = rootOf(text);
  const hash = text.indexOf("#");
  const match = own(ROOTS, root)?.pattern.exec(text.slice(root.length + 1, hash < 0 ? undefined : hash));
  const pointer = hash < 0 ? "" : text.slice(hash + 1);
  if (!match || !/^(?:\/|$)/.test(pointer) || /~(?![01])/.test(pointer)) return undefined;
  return { text, root, names: match.slice(1).filter((name) => name !== undefined), pointer: parsePointer(pointer) };
}

/** How to write what `text` seems to mean. */
export function modernSpelling(text: string): string {
  const dotted = /^(\$(?:request|response)\.body)[.[](.*)$/s.exec(text);
  if (dotted && !/[*?#(]/.test(dotted[2])) {
    return `write ${dotted[1]}#${formatPointer(dotted[2].split(/[.[\]]+/).filter(Boolean))}`;
  }
  if (dotted) return `use a Selector Object: {context: ${dotted[1]}, selector: JSONPATH, type: jsonpath}`;
  if (/^\/|^\$[.[]/.test(text)) {
    const type = text[0] === "/" ? "{type: xpath, version: xpath-10}" : "jsonpath";
    return `use a Selector Object: {context: $response.body, selector: ${JSON.stringify(text)}, type: ${type}}`;
  }
  if (text.startsWith("$env.")) return `declare an input, write $inputs.NAME, and pass -i NAME='$${text.slice(5)}'`;
  const short = /^(\$steps\.[^.]+)\.(?!outputs\b)(.+)$/.exec(text);
  if (short) return `write ${short[1]}.outputs.${short[2]}`;
  if (/#(?!\/|$)|#.*~(?![01])/.test(text)) return 'a pointer starts with "#/", and writes "~" as "~0"';
  const known = own(ROOTS, rootOf(text));
  if (known) return `the form is $${rootOf(text)}${known.form ? `.${known.form}` : ""}`;
  return `an expression starts with one of ${Object.keys(ROOTS).map((root) => `$${root}`).join(", ")}`;
}

/** A few expressions, such as `$statusCode`, make up most of a document. */
const parsed = new Map<string, Expression>();
const MOST_KEPT = 2000;

export function parseExpression(text: string): Expression {
  const expression = parsed.get(text) ?? readExpression(text);
  if (expression && parsed.size < MOST_KEPT) parsed.set(text, expression);
  if (expression) return expression;
  throw problem("invalid-expression", `"${text}" is not a runtime expression; ${modernSpelling(text)}`);
}

/** Literal text and expressions, in turn. It starts and ends with text, which may be empty. */
export type Template = (string | Expression)[];

/** Splits text at each `{$…}`. Other braces, and `{$` before a word that starts no expression, are literal. */
export function parseTemplate(text: string): Template {
  const parts: Template = [];
  let at = 0;
  for (const match of text.includes("{$") ? text.matchAll(/\{(\$[^{}]*)\}/g) : []) {
    if (!resemblesExpression(match[1])) continue;
    parts.push(text.slice(at, match.index), parseExpression(match[1]));
    at = match.index + match[0].length;
  }
  return [...parts, text.slice(at)];
}
