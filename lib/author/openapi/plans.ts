/** The plans of a generated project. */
import { camelCase, type Echo, type Lifecycle, type OperationCall, wordsOf } from "../../contract/resources/mod.ts";
import { type ListedRead, type Removal, removalOf, type Singleton, type Visit } from "../../contract/resources/mod.ts";
import type { Json } from "../../core/json.ts";
import { accessor } from "../draft/model.ts";
import type { Wiring } from "./wiring.ts";

interface StepDraft {
  id: string;
  node: string;
  dependsOn?: string[];
  values?: Record<string, Json>;
  assertions?: object[];
  expectFailure?: { status: number[] };
  repeat?: object;
  check?: string;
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

function createId({ resource }: Lifecycle): string {
  return camelCase("create", resource.name).replace(/\W/g, "_");
}

/** What a read must show after the delete. */
function goneChecks({ isQueued, marks }: Removal): Partial<StepDraft> {
  if (!isQueued && marks.length === 0) return { expectFailure: { status: [404, 410] } };
  const marked = marks.map(({ path, isFlag }) => {
    const field = accessor("body", path);
    return `has(${field}) && ${isFlag ? `${field} == true` : `!(${field} in [null, "", 0])`}`;
  });
  const check = ["status in [404, 410]", ...marked].join(" || ");
  return { repeat: isQueued ? { until: check, interval: "200ms", timeout: "30s" } : undefined, check };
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
  for (const parent of parents) addCreate(createId(parent), parent.create);
  addCreate("create", create);
  addReadBack("read", "create", create, read?.echoes ?? []);
  if (update) {
    addCall("update", update);
    addReadBack("readUpdated", "update", update, [update.echo]);
  }
  if (remove) addCall("delete", remove);
  if (read && remove) addCall("confirmGone", read, goneChecks(removalOf(remove.operation, read.operation)));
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

/** A step on a call, with the values that it must give itself. */
function stepOn(wiring: Wiring, call: OperationCall) {
  const node = wiring.draftOf(call.operation).node.name;
  return { node, values: valuesOf(wiring, call, call), assertions: [SUCCESS] };
}

/** Makes what the calls need, and then makes the calls. */
export function visitPlan(wiring: Wiring, { made, calls }: Visit): object {
  const creates = made.map((one) => (
    { id: createId(one), node: wiring.draftOf(one.create.operation).node.name, assertions: [SUCCESS] }
  ));
  const [{ operation }] = calls;
  const description = calls.length > 1 ? calls.map((call) => call.operation.route).join(", ") : operation.summary;
  const steps = [...creates, ...calls.map((call) => stepOn(wiring, call))];
  return { intent: { description: description ?? operation.route }, steps };
}

/** Reads a list, and then its first item, if it has one. */
export function listedReadPlan(wiring: Wiring, { list, envelope, key, read, parameter }: ListedRead): object {
  const items = accessor("body", envelope === undefined ? [] : [envelope]);
  const isFilled = `${envelope === undefined ? "" : `has(${items}) && `}${items} != null && size(${items}) > 0`;
  const firstKey = accessor(items, key === undefined ? [0] : [0, key]);
  const input = wiring.draftOf(read.operation).request.inputAt("path", parameter)?.name ?? parameter;
  const reading = stepOn(wiring, read);
  const steps = [
    { id: "list", ...stepOn(wiring, list), save: { firstListed: `${isFilled} ? ${firstKey} : null` } },
    {
      id: "read",
      ...reading,
      when: "list.firstListed != null",
      values: { ...reading.values, [input]: { from: "list.firstListed" } },
    },
  ];
  return { intent: { description: `Reads the first item that ${list.operation.route} lists` }, steps };
}

/**
 * Reads a singleton and writes it back as it is. If it has a text that is set, changes that, reads it back and restores
 * it. An empty text is left alone, since many servers take "" for "do not change".
 */
export function singletonPlan(wiring: Wiring, { read, write, envelope, restored, changed }: Singleton): object {
  const { node, request } = wiring.draftOf(write.operation);
  const inputOf = (property: string) => request.inputAt("body", property)?.name ?? property;
  const oldValue = (property: string) => `before.${wiring.returnedOutput(read, [...envelope, property], "optional")}`;
  const writing = stepOn(wiring, write);
  const asBefore = {
    ...writing.values,
    ...Object.fromEntries(restored.map((property) => [inputOf(property), { from: oldValue(property) }])),
  };
  const before = { id: "before", ...stepOn(wiring, read) };
  const writeBack = { id: "writeBack", ...writing, values: asBefore };
  const intent = { description: `Writes ${write.operation.path}, and leaves it as it was` };
  if (changed === undefined) return { intent, steps: [before, writeBack] };
  const text = accessor("body", [...envelope, changed]);
  const when = 'before.oldText != ""';
  const steps = [
    { ...before, save: { oldText: `has(${text}) && ${text} != null ? ${text} : ""` } },
    writeBack,
    {
      id: "change",
      ...writing,
      when,
      values: { ...asBefore, [inputOf(changed)]: "{{vars.text}}" },
      cleanup: { node: node.name, values: asBefore },
    },
    { id: "readChanged", ...stepOn(wiring, read), when, check: `${text} == vars.text` },
    { ...writeBack, id: "restore", when },
    { id: "readRestored", ...stepOn(wiring, read), when, check: `${text} == before.oldText` },
  ];
  return { intent, vars: { text: "aat{{random 8}}" }, steps };
}
