/** What a scenario must get right before it goes into a suite, whoever proposed it. */
import { checkValue } from "../../contract/openapi/check.ts";
import { preferredMedia } from "../../contract/openapi/media.ts";
import type { Operation } from "../../contract/openapi/operation.ts";
import { NOT_CHECKED } from "../../contract/openapi/violation.ts";
import { collecting, type Diagnostic } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { pointerKeys, valueAt } from "../../query/pointer.ts";
import { PLACEHOLDER } from "../../suites/spectest/placeholders.ts";
import { planOf, seedOf } from "../../suites/spectest/setups.ts";
import type { Scenario, StepFile, Suite } from "../../suites/spectest/format.ts";
import { type Entry, keyOfCall } from "./catalog.ts";

function variablesIn(value: Json | undefined): string[] {
  return [...JSON.stringify(value ?? null).matchAll(PLACEHOLDER)].map(([, name]) => name);
}

/** Whether the value at a JSON Pointer is one that a variable fills in, and so cannot be judged yet. */
function isFilledLater(body: Json, pointer: string): boolean {
  const value = valueAt(body, pointerKeys(pointer));
  return typeof value === "string" && value.includes("{{");
}

async function bodyFaults({ body: declared }: Operation, body: Json | undefined): Promise<string[]> {
  if (body === undefined || body === null) {
    return declared?.required ? ["it sends no body, and the operation needs one"] : [];
  }
  if (!declared) return ["it sends a body, and the operation takes none"];
  const schema = preferredMedia(declared.content)?.schema;
  const violations = schema ? await checkValue(schema, body, "request") : [];
  return violations.filter(({ rule, path }) => rule !== NOT_CHECKED && !isFilledLater(body, path)).map((
    { path, message },
  ) => `its body at ${path || "/"}: ${message}`);
}

/** A step that expects a refusal may break the description on purpose. */
async function stepFaults({ call, expect, body, save = {} }: StepFile, entry: Entry | undefined): Promise<string[]> {
  if (!entry) return ["no operation has this method and path"];
  const { operation } = entry;
  const faults = Object.values(save).filter((source) => !/^(?:body(?:\..+)?|header\..+)$/.test(source)).map((source) =>
    `"${source}" is nothing to save`
  );
  if (operation.responses.length > 0 && !operation.responseFor(expect)) {
    faults.push(`the status ${expect} is not documented`);
  }
  if (expect >= 400) return faults;
  const query = new URLSearchParams(call.split(/\?(.*)/s)[1]);
  const lacking = operation.parameters.filter((one) => one.in === "query" && one.required && !query.has(one.name));
  return [
    ...faults,
    ...lacking.map(({ name }) => `it lacks the query parameter ${name}`),
    ...await bodyFaults(operation, body),
  ];
}

/** A sentence for each fault. */
export async function faultsOf(
  scenario: Scenario,
  suite: Suite,
  entries: ReadonlyMap<string, Entry>,
): Promise<string[]> {
  const problems: Diagnostic[] = [];
  const defined = new Set(["random", ...collecting(problems, () => seedOf(suite).keys()) ?? []]);
  const plan = collecting(problems, () => planOf(suite, scenario)) ?? [];
  const faults = problems.map(({ message }) => message);
  for (const { stepId, written, groups } of plan) {
    for (const name of groups.flatMap(Object.keys)) defined.add(name);
    const key = keyOfCall(written.call, entries.keys(), suite.servers[0]);
    const unset = variablesIn([written.call, written.headers ?? {}, written.body ?? null]).filter((name) =>
      !defined.has(name)
    );
    const own = [
      ...unset.map((name) => `{{${name}}} is not set`),
      ...await stepFaults(written, entries.get(key ?? "")),
    ];
    faults.push(...own.map((fault) => `${stepId} (${written.call}): ${fault}`));
    for (const name of Object.keys(written.save ?? {})) defined.add(name);
  }
  return faults.map((fault) => `${scenario.id}: ${fault}`);
}
