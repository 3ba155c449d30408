/** What can be done to a resource that a test has made, besides its lifecycle: reads beneath it, and actions on it. */
import { factsOf, type Operation, pathNames } from "../openapi/mod.ts";
import { writeObstacle } from "./conduct.ts";
import { acceptedBy, literals, pathShape, returnedBy } from "./entity.ts";
import type { Gap } from "./infer.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { unreadable } from "./reads.ts";
import { type Field, freshValue, isReference, type OperationCall, parameterFields } from "./values.ts";
import { camelCase } from "./words.ts";

export interface Visit {
  /** Such as `repoBranches`: the resource, and the first segment beneath it. */
  name: string;
  kind: "reads" | "action";
  /** What must exist first, in the order to create it. */
  made: Lifecycle[];
  calls: OperationCall[];
}

/** Why an action is left to `aat learn`, which can see what it really does. */
function unclearAction(operation: Operation, made: readonly Lifecycle[], isUndone: boolean): string | undefined {
  if (!["POST", "PUT"].includes(operation.method) || pathShape(operation.path).endsWith("{}")) {
    return "the description does not say what it needs first";
  }
  if (operation.responseFor(409)?.status === "409") {
    return "it documents a 409, so a new resource may not be ready for it";
  }
  const reference = [...acceptedBy(operation).required].find(isReference);
  if (reference) return `nothing supplies its "${reference}"`;
  const returned = returnedBy(operation)?.identity;
  const isOwnKind = made.some(({ create }) => returnedBy(create.operation)?.identity === returned);
  const creates = operation.responseFor(201)?.status === "201" || (returned !== undefined && !isOwnKind);
  return creates && !isUndone ? "it may create something that nothing is known to delete" : undefined;
}

function requiredBody(operation: Operation): Field[] {
  const { properties, required } = acceptedBy(operation);
  return [...properties].filter(([name, schema]) => required.has(name) && !factsOf(schema).deprecated)
    .map(([name, schema]) => ({ in: "body", name, value: freshValue(name, schema) }));
}

/** The visits that use `operations`, which no other plan does, and why the rest have none. */
export function inferVisits(
  operations: readonly Operation[],
  lifecycles: readonly Lifecycle[],
): { visits: Visit[]; gaps: Gap[] } {
  const usable = new Map(lifecycles.filter(({ leak }) => !leak).map((one) => [one.resource, one]));
  const resources = [...usable.keys()];
  const callOf = (operation: Operation): OperationCall => {
    const body = operation.method === "GET" ? [] : requiredBody(operation);
    return { operation, fields: [...parameterFields(operation, resources), ...body] };
  };
  const plainDeletes = operations.filter(({ method, body }) => method === "DELETE" && !body);
  const undoOf = new Map(plainDeletes.map((one) => [pathShape(one.path), one]));
  const visits = new Map<string, Visit>();
  const reasons = new Map<Operation, string>();
  for (const operation of operations) {
    const isRead = operation.method === "GET";
    const call = callOf(operation);
    const inPath = call.fields.filter((field) => field.in === "path" && (isRead || field.value.kind === "key"));
    const owners = inPath.flatMap(({ value }) => (value.kind === "key" && usable.get(value.key.resource)) || []);
    const made = [...new Set(owners.flatMap((owner) => [...owner.parents, owner]))];
    const owner = made.at(-1);
    const unfed = pathNames(operation.path).find((name) => !inPath.some((field) => field.name === name));
    const undo = undoOf.get(pathShape(operation.path));
    const reason = (isRead ? unreadable(operation) : writeObstacle(operation)) ??
      (unfed && `nothing that a test can make and remove supplies its {${unfed}}`) ??
      (isRead || !owner ? undefined : unclearAction(operation, made, undo !== undefined));
    if (reason || (!owner && !isRead)) {
      reasons.set(operation, reason || "it acts on nothing that a test made, and nothing is known to undo it");
      continue;
    }
    const beneath = literals(operation.path.slice(operation.path.lastIndexOf("}") + 1));
    const name = camelCase(owner?.resource.name ?? literals(operation.path).join(" "), ...beneath.slice(0, 1));
    const key = isRead ? name : operation.route;
    const visit: Visit = visits.get(key) ?? { name, kind: isRead ? "reads" : "action", made: [], calls: [] };
    visit.made = [...new Set([...visit.made, ...made])];
    visit.calls.push(call, ...!isRead && undo && !writeObstacle(undo) ? [callOf(undo)] : []);
    visits.set(key, visit);
  }
  for (const { operation } of visits.values().flatMap(({ calls }) => calls)) reasons.delete(operation);
  return {
    visits: [...visits.values()],
    gaps: [...reasons].map(([{ route }, reason]) => ({ subject: route, reason })),
  };
}
