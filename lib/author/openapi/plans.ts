/** The plans of a generated project. */
import { camelCase, type Echo, type Lifecycle, type OperationCall, wordsOf } from "../../contract/resources/mod.ts";
import type { Json } from "../../core/json.ts";
import type { Wiring } from "./wiring.ts";

interface StepDraft {
  id: string;
  node: string;
  dependsOn?: string[];
  values?: Record<string, Json>;
  assertions?: object[];
  expectFailure?: { status: number[] };
}

const SUCCESS = { type: "status", expect: "2xx" };

/** The values that a step must give itself. The keys of other resources come from the graph's defaults. */
function valuesOf(wiring: Wiring, call: OperationCall, create: OperationCall): StepDraft["values"] {
  const values = wiring.inputsOf(call).flatMap(({ input, field: { value } }) => {
    const written = value.kind === "key" ? undefined : wiring.written(value, create);
    return written === undefined ? [] : [[input.name, written] as const];
  });
  return values.length > 0 ? Object.fromEntries(values) : undefined;
}

/** Creates a resource and its parents, reads it back, changes it, reads that back, deletes it, and looks for it. */
export function lifecyclePlan(wiring: Wiring, { resource, parents, create, read, update, remove }: Lifecycle): object {
  const steps: StepDraft[] = [];
  const add = (id: string, call: OperationCall, rest: Partial<StepDraft>) => {
    const previous = steps.at(-1);
    steps.push({ id, node: wiring.draftOf(call.operation).node.name, dependsOn: previous && [previous.id], ...rest });
  };
  // A create has its values in the graph, so that every plan that needs one gets them.
  const addCreate = (id: string, call: OperationCall) => add(id, call, { assertions: [SUCCESS] });
  const addCall = (id: string, call: OperationCall, checks: Partial<StepDraft> = { assertions: [SUCCESS] }) =>
    add(id, call, { values: valuesOf(wiring, call, create), ...checks });
  const addReadBack = (id: string, writerId: string, writer: OperationCall, echoes: Echo[]) => {
    if (!read) return;
    const comparisons = echoes.flatMap(({ name, path }) => {
      const sent = wiring.sentOutput(writer, name);
      if (!sent) return [];
      return [{
        type: "fieldEquals",
        path: wiring.returnedOutput(read, path, "optional"),
        value: `{{${writerId}.${sent}}}`,
      }];
    });
    addCall(id, read, { assertions: [SUCCESS, ...comparisons] });
  };
  for (const parent of parents) addCreate(camelCase("create", parent.resource.name).replace(/\W/g, "_"), parent.create);
  addCreate("create", create);
  addReadBack("read", "create", create, read?.echoes ?? []);
  if (update) {
    addCall("update", update);
    addReadBack("readUpdated", "update", update, [update.echo]);
  }
  if (remove) addCall("delete", remove);
  if (read && remove) addCall("confirmGone", read, { expectFailure: { status: [404, 410] } });
  const stages = steps.slice(parents.length).map(({ id }) => wordsOf(id).join(" "));
  const description = `The life of one ${wordsOf(resource.name).join(" ")}: ${stages.join(", ")}`;
  return { intent: { description }, execution: { steps } };
}

/** One GET that needs nothing to be created first. */
export function readPlan(wiring: Wiring, read: OperationCall): object {
  const { node } = wiring.draftOf(read.operation);
  const step = { id: "read", node: node.name, values: valuesOf(wiring, read, read), assertions: [SUCCESS] };
  return { intent: { description: node.description ?? read.operation.route }, execution: { steps: [step] } };
}
