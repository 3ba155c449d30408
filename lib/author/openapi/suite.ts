/** Every plan of a generated project, by its path, and why some operations are in none. */
import type { Operation } from "../../contract/openapi/mod.ts";
import { claim, type Gap, inferListedReads, inferReads, inferSingletons } from "../../contract/resources/mod.ts";
import { inferVisits, type Lifecycle, type OperationCall, wordsOf } from "../../contract/resources/mod.ts";
import { safeName } from "../draft/model.ts";
import { lifecyclePlan, listedReadPlan, readPlan, singletonPlan, visitPlan } from "./plans.ts";
import type { Wiring } from "./wiring.ts";

export interface Suite {
  plans: Map<string, unknown>;
  gaps: Gap[];
}

export function suiteOf(operations: readonly Operation[], lifecycles: readonly Lifecycle[], wiring: Wiring): Suite {
  const plans = new Map<string, unknown>();
  const taken = new Set(["plans/reads", "plans/actions", "plans/settings"]);
  const planned = new Set<Operation>();
  const add = (path: string, plan: object, calls: (OperationCall | undefined)[]) => {
    plans.set(`${claim(taken, path)}.yaml`, plan);
    for (const call of calls) if (call) planned.add(call.operation);
  };
  const dashed = (name: string) => safeName(wordsOf(name).join("-"), "resource");
  const nodeName = ({ operation }: OperationCall) => wiring.draftOf(operation).node.name;
  const unplanned = () => operations.filter((operation) => !planned.has(operation));

  for (const lifecycle of lifecycles) {
    const { resource, leak, create, read, update, remove } = lifecycle;
    // A batch runs only what is under plans/.
    const path = `${leak ? "manual" : "plans"}/${dashed(resource.name)}`;
    add(path, lifecyclePlan(wiring, lifecycle), leak ? [create] : [create, read, update, remove]);
  }
  const { reads } = inferReads(operations);
  for (const read of reads) add(`plans/reads/${nodeName(read)}`, readPlan(wiring, read), [read]);
  for (const listed of inferListedReads(unplanned(), reads)) {
    add(`plans/reads/${nodeName(listed.read)}`, listedReadPlan(wiring, listed), [listed.read]);
  }
  const { singletons, gaps: unrestorable } = inferSingletons(unplanned(), reads);
  for (const one of singletons) add(`plans/settings/${nodeName(one.write)}`, singletonPlan(wiring, one), [one.write]);
  const { visits, gaps: unvisited } = inferVisits(unplanned(), lifecycles);
  for (const visit of visits) {
    const path = visit.kind === "reads" ? `reads/${dashed(visit.name)}` : `actions/${nodeName(visit.calls[0])}`;
    add(`plans/${path}`, visitPlan(wiring, visit), visit.calls);
  }
  const reasons = new Map([...unvisited, ...unrestorable].map(({ subject, reason }) => [subject, reason]));
  return { plans, gaps: [...reasons].map(([subject, reason]) => ({ subject, reason })) };
}
