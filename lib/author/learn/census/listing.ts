/** One of the API's collections, as far as its list shows it. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { collectionOf, folded, nounOf, pageOf, riskOf } from "../../../contract/resources/mod.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { type Answer, type Flow, send } from "../../../suites/graph/engine.ts";
import type { Endpoint, Field } from "../api/endpoint.ts";
import { endsInParameter, homeOf, type Layout } from "../api/layout.ts";
import { riskIn } from "../api/safety.ts";
import { type Seen, seenIn } from "../api/sample.ts";
import { collectionFor, HANDLES, keyAmongSeen } from "../guess/keys.ts";

export interface Item {
  /** Its id, its name and the like, as text. The first tells it from the others. */
  handles: string[];
  /** The one that a person would know it by. */
  label: string;
  values: Seen[];
}

/** The value of a field that can have only one, such as a required `list=true`. */
function soleValueOf({ schema }: Field): Json | undefined {
  const members = factsOf(schema).enum;
  return members?.length === 1 ? members[0] : undefined;
}

/** Sends one request as a step that cannot fail the run. */
async function ask(flow: Flow, endpoint: Endpoint, inputs: JsonObject): Promise<Answer> {
  const node = { ...endpoint.node, pairing: undefined };
  const id = `census_${endpoint.name}`;
  const scope = flow.open({ id, node, action: { kind: "call" } }, { phase: "verification" }, undefined);
  try {
    const withOverrides = { ...inputs, ...flow.target.route(node.name).values };
    scope.step.record.inputs = withOverrides;
    return await send(flow, scope, { node, inputs: withOverrides, caller: flow.callerOf({}, scope) });
  } finally {
    scope.step.end();
  }
}

export class Listing {
  /** What it lists, folded, such as `workpool`. */
  readonly noun: string;

  /** `container` is the id in the list's path, if it has one. */
  constructor(readonly list: Endpoint, readonly remover: Endpoint | undefined, readonly container?: Json) {
    this.noun = folded(nounOf(homeOf(list)));
  }

  /** The first page. Nothing if the server gives no list. */
  async read(flow: Flow): Promise<Item[] | undefined> {
    const inputs = this.#containerFor(this.list);
    for (const field of this.list.fields.filter(({ required }) => required)) {
      inputs[field.input] ??= soleValueOf(field) ?? null;
    }
    const { response, outputs } = await ask(flow, this.list, inputs);
    // Some servers answer so for a list that is empty.
    if (response?.status === 404) return [];
    const page = outputs && pageOf(response?.body?.json);
    return page?.items.flatMap((body): Item | [] => {
      const values = seenIn(this.list, { inputs: {}, outputs: {}, body });
      const named = values.filter(({ name, holder }) => holder === undefined && this.#isHandle(name));
      const label = named.find(({ name }) => /(name|title|login)$/.test(name)) ?? named.at(0);
      return label ? { handles: named.map(({ value }) => String(value)), label: String(label.value), values } : [];
    });
  }

  /** Asks the server to delete an item, if there is a way to. */
  async remove(flow: Flow, { values }: Item): Promise<void> {
    const { remover } = this;
    if (!remover) return;
    const inputs = this.#containerFor(remover);
    for (const field of remover.pathFields.slice(this.list.pathFields.length)) {
      const key = keyAmongSeen(remover, field, values);
      if (!key) return;
      inputs[field.input] = key.value;
    }
    await ask(flow, remover, inputs);
  }

  /** Whether a value in another thing names one of these items, as `pool_id` or `pool.name` names a pool. */
  isNamedBy({ name, holder }: Seen): boolean {
    return HANDLES.some((handle) => name === this.noun + handle || (holder === this.noun && name === handle));
  }

  /** This list, in the given item of another. Nothing if it does not lie beneath that other. */
  within(other: Listing, { values }: Item): Listing | undefined {
    const [field] = this.list.pathFields;
    const key = collectionFor(this.list, field) === homeOf(other.list) && keyAmongSeen(this.list, field, values);
    return key ? new Listing(this.list, this.remover, key.value) : undefined;
  }

  #containerFor({ pathFields: [first] }: Endpoint): JsonObject {
    return this.container === undefined ? {} : { [first.input]: this.container };
  }

  #isHandle(name: string): boolean {
    return name === "" || HANDLES.some((handle) => name === handle || name === this.noun + handle);
  }
}

/** Whether an endpoint acts on one item of what `list` lists. */
function isItemOf(list: Endpoint, other: Endpoint): boolean {
  return endsInParameter(other) && [homeOf(other), collectionOf(other.path)].includes(homeOf(list));
}

/** One for each collection that can be listed with nothing to choose, or with only the id of its container. */
export function listingsOf(layout: Layout, mayCall: (node: string) => boolean): Listing[] {
  const needsNoChoice = (field: Field) => !field.required || field.in === "path" || soleValueOf(field) !== undefined;
  const lists = layout.endpoints.filter((one) =>
    one.onlyAsks && one.method !== "HEAD" && one.pathFields.length <= 1 && !endsInParameter(one) &&
    one.fields.every(needsNoChoice) && !riskIn(one) && mayCall(one.name)
  );
  return [...Map.groupBy(lists, homeOf).values()].flatMap((alike) => {
    const [list] = alike.toSorted((a, b) => a.path.length - b.path.length);
    const onItems = layout.endpoints.filter((other) => isItemOf(list, other));
    const remover = onItems.find((one) => layout.removers.includes(one) && !riskOf(one.operation) && mayCall(one.name));
    return onItems.length > 0 ? new Listing(list, remover) : [];
  });
}
