/** The reads that need nothing to be created first: those with no id in their path, and those whose id a list gives. */
import { factsOf, type Operation, pathNames, preferredMedia, RESERVED_HEADERS } from "../openapi/mod.ts";
import { readObstacle } from "./conduct.ts";
import { collectionOf, isScalar, pathShape } from "./entity.ts";
import type { Gap } from "./infer.ts";
import { keyAmong } from "./origin.ts";
import { type OperationCall, parameterFields } from "./values.ts";

/** Why a GET gets no plan, apart from its path. */
export function unreadable(operation: Operation): string | undefined {
  const obstacle = readObstacle(operation);
  if (obstacle) return obstacle;
  if (operation.responses.length > 0 && !operation.success) return "it documents no success";
  const unknown = operation.parameters.find(({ in: place, name, required, schema, example }) => {
    const facts = factsOf(schema);
    const isSuggested = (example ?? facts.example ?? facts.default ?? facts.enum) !== undefined;
    return required && place !== "path" && !isSuggested && !(place === "header" && RESERVED_HEADERS.test(name));
  });
  return unknown && `nothing suggests a value for its parameter "${unknown.name}"`;
}

/** Each GET with no parameter in its path, and why any of those was left out. */
export function inferReads(operations: readonly Operation[]): { reads: OperationCall[]; gaps: Gap[] } {
  const reads: OperationCall[] = [];
  const gaps: Gap[] = [];
  for (const operation of operations) {
    if (operation.method !== "GET" || pathNames(operation.path).length > 0) continue;
    const reason = unreadable(operation);
    if (reason) gaps.push({ subject: operation.route, reason });
    else reads.push({ operation, fields: parameterFields(operation, []) });
  }
  return { reads, gaps };
}

/** A read of the first item of a list. */
export interface ListedRead {
  list: OperationCall;
  /** The envelope's key that holds the list, unless the body is the list. */
  envelope?: string;
  /** The item's property that holds its id, unless the item is the id. */
  key?: string;
  read: OperationCall;
  parameter: string;
}

function listedRead(operation: Operation, list: OperationCall): ListedRead | undefined {
  const [parameter] = pathNames(operation.path);
  const schema = preferredMedia(list.operation.success?.content ?? [])?.schema;
  if (!schema) return undefined;
  const lists = [...factsOf(schema).properties].filter(([, inner]) => factsOf(inner).type === "array");
  const envelope = lists.length === 1 ? lists[0] : undefined;
  const { items } = factsOf(envelope?.[1] ?? schema);
  if (!items) return undefined;
  const key = keyAmong(factsOf(items).properties, operation, parameter);
  if (key === undefined && !isScalar(factsOf(items))) return undefined;
  const fields = parameterFields(operation, []).filter((field) => field.in !== "path");
  return { list, envelope: envelope?.[0], key, read: { operation, fields }, parameter };
}

/** Each GET of `/things/{id}` among `operations` whose id can be taken from one of the `reads`. */
export function inferListedReads(operations: readonly Operation[], reads: readonly OperationCall[]): ListedRead[] {
  const lists = new Map(reads.map((read) => [pathShape(read.operation.path), read]));
  return operations.flatMap((operation) => {
    const list = lists.get(collectionOf(operation.path));
    const isItem = operation.method === "GET" && pathNames(operation.path).length === 1;
    return (list && isItem && !unreadable(operation) && listedRead(operation, list)) || [];
  });
}
