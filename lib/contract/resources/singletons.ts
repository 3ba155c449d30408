/** What exists once and cannot be created or deleted, such as settings. A test may write it only if it can put it back. */
import { isSensitiveName } from "../../core/sensitive/names.ts";
import { factsOf, type Operation, pathNames } from "../openapi/mod.ts";
import { writeObstacle } from "./conduct.ts";
import { acceptedBy, isScalar, pathShape, returnedBy } from "./entity.ts";
import type { Gap } from "./infer.ts";
import { freshValue, isProse, type OperationCall, parameterFields } from "./values.ts";

export interface Singleton {
  read: OperationCall;
  write: OperationCall;
  /** The way to its properties in what `read` returns. */
  envelope: string[];
  /** The properties that are written back as they were read. */
  restored: string[];
  /** The one of those that holds free text, and so can be changed for a moment. */
  changed?: string;
}

function singletonOf(write: Operation, read: OperationCall): Singleton | string {
  const entity = returnedBy(read.operation);
  const { properties, required } = acceptedBy(write);
  const readable = [...properties].filter(([name]) => entity?.facts.properties.has(name) && !isSensitiveName(name));
  const changed = readable.find(([name, schema]) => isProse(name) && freshValue(name, schema).kind === "unique")?.[0];
  const chosen = changed ?? readable.find(([, schema]) => isScalar(factsOf(schema)))?.[0] ?? readable.at(0)?.[0];
  // A PUT resets what it is not sent.
  const restored = [...properties.keys()].filter((name) =>
    write.method === "PUT" || required.has(name) || name === chosen
  );
  const lost = restored.find((name) => !readable.some(([other]) => other === name));
  if (lost !== undefined) return `its "${lost}" cannot be read first, so it could not be put back`;
  if (!entity || restored.length === 0) return "what it changes cannot be read first, so it could not be put back";
  const call = { operation: write, fields: parameterFields(write, []) };
  return { read, write: call, envelope: entity.path, restored, changed };
}

/** Each PUT or PATCH on the path of one of the `reads`, and why any of those was left out. */
export function inferSingletons(
  operations: readonly Operation[],
  reads: readonly OperationCall[],
): { singletons: Singleton[]; gaps: Gap[] } {
  const byPath = new Map(reads.map((read) => [pathShape(read.operation.path), read]));
  const singletons: Singleton[] = [];
  const gaps: Gap[] = [];
  for (const operation of operations) {
    const read = byPath.get(pathShape(operation.path));
    if (!read || !["PUT", "PATCH"].includes(operation.method) || pathNames(operation.path).length > 0) continue;
    const found = writeObstacle(operation) ?? singletonOf(operation, read);
    if (typeof found === "string") gaps.push({ subject: operation.route, reason: found });
    else singletons.push(found);
  }
  return { singletons, gaps };
}
