/** How the objects of an Arazzo document are decoded: what becomes of unknown keys, and of an item with an error. */
import { type Diagnostic, error, hasErrors } from "../../../core/diagnostic.ts";
import { type Fields, listOf, record, type Shape } from "../../../core/shape/mod.ts";
import { nearest } from "../../../core/suggest.ts";
import type { YamlScalar } from "../../../core/yaml/node.ts";

/** Errors after which the rest of the document can still be checked. */
export const CONTAINED_ERRORS = new WeakSet<Diagnostic>();

/** Keys that people add for a reader. Passing over one changes no request and no check. */
const PROSE_KEY = /^(?:name|title|summary|description|comments?|notes?|tags|examples?|deprecated|externalDocs)$/;

/** Other runners' extensions that change a request or add a check. An object that honours one has it as a field. */
const ACTIVE_EXTENSIONS = [
  "x-serverUrl",
  "x-security",
  "x-operation",
  "x-allowReserved",
  "x-parameters",
  "x-inherit",
  "x-assert",
  "x-expect",
];

function extensionRefusal(key: YamlScalar, name: string, fields: Fields): Diagnostic | undefined {
  const meant = key.text.startsWith("x-") && !Object.hasOwn(fields, key.text) && nearest(key.text, ACTIVE_EXTENSIONS);
  if (!meant) return undefined;
  const advice = Object.hasOwn(fields, meant) ? `write ${meant}` : "it would change what is sent or checked; remove it";
  return error("unknown-key", `the extension "${key.text}" in ${name} is not supported`, key, advice);
}

function decodedWith<F extends Fields>(name: string, fields: F, isHarmless: (key: string) => boolean) {
  const shape = record(name, fields, { lenient: true, ignored: /^x-/ });
  const decode: typeof shape.decode = (node, problems, parentKey) => {
    const found: Diagnostic[] = [];
    const value = shape.decode(node, found, parentKey);
    const refusals: Diagnostic[] = [];
    const keys = node.kind === "map" ? node.entries.map(({ key }) => key) : [];
    for (const diagnostic of found) {
      const unknown = diagnostic.code === "unknown-key" && keys.find((key) => key === diagnostic.span);
      if (unknown && !isHarmless(unknown.text)) refusals.push({ ...diagnostic, severity: "error" });
      else problems.push(diagnostic);
    }
    refusals.push(...keys.flatMap((key) => extensionRefusal(key, name, fields) ?? []));
    for (const refusal of refusals) CONTAINED_ERRORS.add(refusal);
    problems.push(...refusals);
    return value;
  };
  return { ...shape, decode };
}

/** An object that says what is sent or checked. An unknown key is an error, unless it only holds prose. */
export function object<F extends Fields>(name: string, fields: F) {
  return decodedWith(name, fields, (key) => PROSE_KEY.test(key));
}

/** An object that describes the document. An unknown key is a warning, unless it is a misspelling. */
export function descriptiveObject<F extends Fields>(name: string, fields: F) {
  return decodedWith(name, fields, (key) => nearest(key, Object.keys(fields)) === undefined);
}

/** Gives `undefined` for a value with an error in it. */
export function ifSound<T>(shape: Shape<T>): Shape<T | undefined> {
  return {
    ...shape,
    decode(node, problems, key) {
      const before = problems.length;
      const value = shape.decode(node, problems, key);
      const found = problems.slice(before);
      for (const diagnostic of found) CONTAINED_ERRORS.add(diagnostic);
      return hasErrors(found) ? undefined : value;
    },
  };
}

/** A list without the items that have an error. */
export function soundItemsOf<T>(item: Shape<T>): Shape<T[]> {
  const list = listOf(ifSound(item));
  return { ...list, decode: (node, ...rest) => list.decode(node, ...rest)?.filter((value) => value !== undefined) };
}

/** Gives a shape's errors the code by which arazzo-cli knows them. */
export function withCode<T>(code: string, shape: Shape<T>): Shape<T> {
  return {
    ...shape,
    decode(node, problems, key) {
      const found: Diagnostic[] = [];
      const value = shape.decode(node, found, key);
      problems.push(
        ...found.map((each) => /^(?:unknown-value|wrong-type)$/.test(each.code) ? { ...each, code } : each),
      );
      return value;
    },
  };
}
