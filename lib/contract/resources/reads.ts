/** The operations that can be tried by themselves: reads that need nothing to be created first. */
import { factsOf, type Operation, pathNames, RESERVED_HEADERS } from "../openapi/mod.ts";
import { isSequence } from "../openapi/content.ts";
import type { Gap } from "./infer.ts";
import { type OperationCall, parameterFields } from "./values.ts";
import { wordsOf } from "./words.ts";

/** Some APIs act on a GET. These words in its path or name say that it may. */
const ACTIONS = new Set(
  ("logout logoff signout revoke rotate regenerate reset restart reboot reload shutdown stop kill seal restore delete " +
    "remove clear purge flush prune cancel disable unsubscribe trigger send execute").split(" "),
);

function actionWord({ id = "", path }: Operation): string | undefined {
  const words = wordsOf(`${path} ${id}`);
  const pairs = words.slice(1).map((word, index) => words[index] + word);
  return [...words, ...pairs].find((word) => ACTIONS.has(word));
}

function obstacle(operation: Operation): string | undefined {
  const action = actionWord(operation);
  if (action) return `it is left out, since "${action}" suggests that it changes something`;
  if (operation.body?.required) return "it needs a body, which a GET cannot carry";
  if (operation.success?.content.some(({ type }) => isSequence(type))) return "it streams, and may never end";
  if (operation.responses.length > 0 && !operation.success) return "it documents no success";
  const unknown = operation.parameters.find(({ in: place, name, required, schema, example }) => {
    const facts = factsOf(schema);
    const isSuggested = (example ?? facts.example ?? facts.default ?? facts.enum) !== undefined;
    return required && !isSuggested && !(place === "header" && RESERVED_HEADERS.test(name));
  });
  return unknown && `nothing suggests a value for its parameter "${unknown.name}"`;
}

/** Each GET with no parameter in its path, and why any of those was left out. */
export function inferReads(operations: readonly Operation[]): { reads: OperationCall[]; gaps: Gap[] } {
  const reads: OperationCall[] = [];
  const gaps: Gap[] = [];
  for (const operation of operations) {
    if (operation.method !== "GET" || pathNames(operation.path).length > 0) continue;
    const reason = obstacle(operation);
    if (reason) gaps.push({ subject: operation.route, reason });
    else reads.push({ operation, fields: parameterFields(operation, []) });
  }
  return { reads, gaps };
}
