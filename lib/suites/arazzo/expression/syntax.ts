/** Reads runtime expressions, such as `$response.body#/id`, and text that embeds them. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { nearest } from "../../../core/suggest.ts";
import { parsePointer } from "../../../query/pointer.ts";
import { respelled } from "./respelling.ts";

export interface Expression {
  text: string;
  /** The word after `$`. */
  root: string;
  /** The parts between the root and the pointer: `["login", "token"]` for `$steps.login.outputs.token`. */
  names: string[];
  pointer: string[];
  /** Set if the specification does not allow this spelling: what to write instead. */
  standardSpelling?: string;
}

interface Root {
  /** What may follow the root. Its groups are the names. */
  pattern: RegExp;
  form?: string;
  /** What other runners allow there too, though the specification has no equivalent. */
  loosePattern?: RegExp;
}

const MESSAGE: Root = {
  pattern: /^\.(?:(header|query|path)\.(.+)|(body|payload))$/s,
  form: "header.NAME, .query.NAME, .path.NAME or .body#/POINTER",
};

const ROOTS: Record<string, Root> = {
  url: { pattern: /^$/ },
  method: { pattern: /^$/ },
  statusCode: { pattern: /^$/ },
  self: { pattern: /^$/ },
  request: MESSAGE,
  response: MESSAGE,
  // The specification's own examples write `$message.payload.id`.
  message: { ...MESSAGE, pattern: /^\.(header|payload)(?:\.(.+))?$/ },
  inputs: { pattern: /^\.([^\s{}]+)$/, form: "NAME", loosePattern: /^$/ },
  outputs: { pattern: /^\.([^\s{}]+)$/, form: "NAME" },
  steps: {
    pattern: /^\.([^{}]+?)\.outputs\.([^\s{}]+)$/,
    form: "STEP.outputs.NAME",
    loosePattern: /^\.([^{}]+?)\.outputs(?:\.([\w. -]+))?$/,
  },
  workflows: {
    pattern: /^\.(?![^.]+\.steps\.)([^{}]+?)\.(inputs|outputs)\.([^\s{}]+)$/,
    form: "WORKFLOW.outputs.NAME",
    loosePattern: /^\.([^.{}]+)\.(?:(inputs|outputs)|(steps)\.([^.{}]+)\.outputs\.([^\s{}]+))$/,
  },
  sourceDescriptions: { pattern: /^\.([^.]+)\.(.+)$/, form: "SOURCE.url" },
  components: { pattern: /^\.(inputs|parameters|successActions|failureActions)\.(.+)$/, form: "parameters.NAME" },
};

/** The roots that other runners add. */
const FOREIGN_ROOTS: Record<string, string> = {
  env: "declare an input, write $inputs.NAME, and pass -i NAME='$VARIABLE'",
  faker: "$faker is Redocly's, and is not supported; declare an input instead",
  file: "$file is Redocly's, and is not supported; declare an input, and pass --input-file NAME=FILE",
};

function rootOf(text: string): string {
  return /^\$(\w+)/.exec(text)?.[1] ?? "";
}

/** The root that `$input.id` or `$statuscode` is a misspelling of. */
function intendedRoot(text: string): string | undefined {
  const root = rootOf(text);
  const isLikely = text[root.length + 1] === "." ? root.length > 3 : root.length > 7;
  return isLikely ? nearest(root, Object.keys(ROOTS)) : undefined;
}

/** Whether text is meant as an expression, well-formed or not. `$USD` and `$5` are not. */
export function resemblesExpression(text: string): boolean {
  const root = rootOf(text);
  if (Object.hasOwn(FOREIGN_ROOTS, root)) return /[.(]/.test(text[root.length + 1] ?? "");
  return Object.hasOwn(ROOTS, root) || intendedRoot(text) !== undefined;
}

function readWith(text: string, pattern: RegExp | undefined): Expression | undefined {
  const root = rootOf(text);
  const hash = text.indexOf("#");
  const match = pattern?.exec(text.slice(root.length + 1, hash < 0 ? undefined : hash));
  const pointer = hash < 0 ? "" : text.slice(hash + 1);
  if (!match || !/^(?:\/|$)/.test(pointer) || /~(?![01])/.test(pointer)) return undefined;
  return { text, root, names: match.slice(1).filter((name) => name !== undefined), pointer: parsePointer(pointer) };
}

/** The expression that `text` is, if it is one or evidently means one. */
export function readExpression(text: string): Expression | undefined {
  const root = own(ROOTS, rootOf(text));
  if (!root) return undefined;
  const standard = readWith(text, root.pattern);
  if (standard) return standard;
  const loose = readWith(text, root.loosePattern);
  if (loose) return { ...loose, standardSpelling: `$${loose.root}.${root.form}` };
  const standardSpelling = respelled(text);
  const meant = readWith(standardSpelling, own(ROOTS, rootOf(standardSpelling))?.pattern);
  return meant && { ...meant, text, standardSpelling };
}

/** How to write what `text` seems to mean. */
export function spellingAdvice(text: string): string {
  const root = rootOf(text);
  const body = /^\$(?:request|response)\.body(?=[.[])/.exec(text)?.[0];
  if (body) return `use a Selector Object: {context: ${body}, selector: JSONPATH, type: jsonpath}`;
  if (/^\/|^\$[.[]/.test(text)) {
    const type = text[0] === "/" ? "{type: xpath, version: xpath-10}" : "jsonpath";
    return `use a Selector Object: {context: $response.body, selector: ${JSON.stringify(text)}, type: ${type}}`;
  }
  if (Object.hasOwn(FOREIGN_ROOTS, root)) return FOREIGN_ROOTS[root];
  if (/#(?!\/|$)|#.*~(?![01])/.test(text)) return 'a pointer starts with "#/", and writes "~" as "~0"';
  const known = own(ROOTS, root);
  if (known) return `the form is $${root}${known.form ? `.${known.form}` : ""}`;
  const intended = intendedRoot(text);
  if (intended) return `did you mean $${intended}${text.slice(root.length + 1)}?`;
  return `an expression starts with one of ${Object.keys(ROOTS).map((name) => `$${name}`).join(", ")}`;
}

export function notAnExpression(text: string): Problem {
  return problem("invalid-expression", `"${text}" is not a runtime expression; ${spellingAdvice(text)}`);
}

/** A few expressions, such as `$statusCode`, make up most of a document. */
const parsed = new Map<string, Expression>();
const MOST_KEPT = 2000;

export function parseExpression(text: string): Expression {
  const expression = parsed.get(text) ?? readExpression(text);
  if (!expression) throw notAnExpression(text);
  if (parsed.size < MOST_KEPT) parsed.set(text, expression);
  return expression;
}
