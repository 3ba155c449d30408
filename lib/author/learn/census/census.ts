/**
 * Finds what no cleanup knows of, by listing the API's collections before and after: a thing that the server made by the
 * way, such as a default pool for the first queue, or one that is still listed after its delete.
 */
import { nounOf, wordsOf } from "../../../contract/resources/mod.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { Flow } from "../../../suites/graph/engine.ts";
import type { Endpoint } from "../api/endpoint.ts";
import { homeOf, type Layout } from "../api/layout.ts";
import { leavesOf } from "../api/recipe.ts";
import { seenIn, tokensIn } from "../api/sample.ts";
import { type Item, type Listing, listingsOf } from "./listing.ts";

/** A write that may have left something behind. */
interface Suspect {
  endpoint: Endpoint;
  stepId: string;
  wasAccepted: boolean;
}

export interface Stray extends Suspect {
  /** Such as `the work pool "default"`. */
  what: string;
  isRemoved: boolean;
}

export interface CensusOptions {
  mayCall(node: string): boolean;
  /** A thing with no name of the test's may be someone else's doing on a shared server, so there it is only reported. */
  isShared: boolean;
}

/** A list may trail a delete. */
const WAITS_MS = [250, 750, 1000];

export class Census {
  readonly listings: Listing[];
  /** What each listing held at first. */
  #before = new Map<Listing, Item[]>();
  /** The things that writes have named in their answers, by listing and handle. */
  #mentions = new Map<Listing, Map<string, Suspect>>();
  /** The values that were sent since the last search. */
  #sent = new Set<string>();
  /** By made-up name, the last write that the server took it from, else the first that sent it. */
  #names = new Map<string, Suspect>();

  constructor(readonly layout: Layout, readonly options: CensusOptions) {
    this.listings = listingsOf(layout, options.mayCall);
  }

  /** How many lists `findMentioned` would read. */
  get due(): number {
    return this.#mentions.size;
  }

  async begin(flow: Flow): Promise<void> {
    const read = async (listing: Listing): Promise<void> => {
      const items = await listing.read(flow);
      if (items) this.#before.set(listing, items);
    };
    const { top = [], nested = [] } = Object.groupBy(
      this.listings,
      ({ list }) => list.path.includes("{") ? "nested" : "top",
    );
    for (const listing of top) await read(listing);
    // A test that needs a container takes the first one listed, if it cannot make its own.
    const inFirstItems = [...this.#before].flatMap(([outer, [first]]) =>
      first ? nested.flatMap((inner) => inner.within(outer, first) ?? []) : []
    );
    for (const listing of inFirstItems) await read(listing);
  }

  /** Notes the things that a write's answer names, though no request had named them and no list had them. */
  noteMentions({ node, stepId, inputs = {}, response, phase }: StepRecord): void {
    const endpoint = phase === "main" ? this.layout.named(node) : undefined;
    if (!endpoint) return;
    for (const value of leavesOf(inputs)) this.#sent.add(String(value));
    if (endpoint.onlyAsks || !response || response.status >= 300) return;
    const returned = seenIn(endpoint, { inputs: {}, outputs: {}, body: response.body?.json });
    for (const [listing, items] of this.#before) {
      if (this.layout.removerOf(endpoint) === listing.remover || homeOf(endpoint) === homeOf(listing.list)) continue;
      for (const seen of returned.filter((one) => listing.isNamedBy(one))) {
        const handle = String(seen.value);
        if (this.#sent.has(handle) || items.some(({ handles }) => handles.includes(handle))) continue;
        const mentions = this.#mentions.get(listing) ?? new Map<string, Suspect>();
        if (!mentions.has(handle)) mentions.set(handle, { endpoint, stepId, wasAccepted: true });
        this.#mentions.set(listing, mentions);
      }
    }
  }

  /** Notes the made-up names that a write sent. They are kept to the end, so a run with no bound must not call it. */
  noteNames({ node, stepId, inputs, response, phase }: StepRecord): void {
    const endpoint = this.layout.named(node);
    if (!endpoint || endpoint.onlyAsks || endpoint.method === "DELETE" || phase !== "main") return;
    const wasAccepted = response !== undefined && response.status < 300;
    for (const name of tokensIn(inputs)) {
      if (wasAccepted || !this.#names.has(name)) this.#names.set(name, { endpoint, stepId, wasAccepted });
    }
  }

  /** Once the noted steps are cleaned up: the things that they mentioned and that are there now. It removes them. */
  async findMentioned(flow: Flow): Promise<Stray[]> {
    const strays: Stray[] = [];
    for (const [listing, mentions] of this.#mentions) {
      const suspectOf = ({ handles }: Item): Suspect | undefined => {
        const wasSent = handles.some((handle) => this.#sent.has(handle));
        return wasSent ? undefined : handles.map((handle) => mentions.get(handle)).find(Boolean);
      };
      strays.push(...await this.#sweep(flow, listing, suspectOf));
    }
    this.#mentions.clear();
    this.#sent.clear();
    return strays;
  }

  /** The things that still bear a noted name. It removes them. */
  async findNamed(flow: Flow): Promise<Stray[]> {
    const strays: Stray[] = [];
    const suspectOf = ({ handles }: Item) => tokensIn(handles).map((name) => this.#names.get(name)).find(Boolean);
    for (const listing of this.#names.size > 0 ? this.#before.keys() : []) {
      strays.push(...await this.#sweep(flow, listing, suspectOf));
    }
    this.#names.clear();
    return strays;
  }

  async #sweep(flow: Flow, listing: Listing, suspectOf: (item: Item) => Suspect | undefined): Promise<Stray[]> {
    const before = this.#before.get(listing) ?? [];
    const isAmong = (items: readonly Item[], { handles: [id] }: Item) => items.some(({ handles }) => handles[0] === id);
    /** Nothing if the list cannot be read. */
    const settled = async (): Promise<Item[] | undefined> => {
      let items = await listing.read(flow);
      for (const wait of WAITS_MS) {
        if (!items?.some((item) => suspectOf(item) && !isAmong(before, item))) break;
        await flow.run.clock.sleep(wait, flow.run.signal);
        items = await listing.read(flow);
      }
      return items;
    };
    const now = await settled() ?? [];
    // If the page has lost an item, then what is new on it may only have come from another page.
    const isSamePage = before.every((item) => isAmong(now, item));
    const found = now.flatMap((item) => {
      const suspect = isAmong(before, item) ? undefined : suspectOf(item);
      const bearsOurName = tokensIn(item.handles).some((name) => this.#names.has(name));
      return suspect && (bearsOurName || isSamePage) ? { item, suspect, bearsOurName } : [];
    });
    if (found.length === 0) return [];
    for (const { item, bearsOurName } of found) {
      if (bearsOurName || !this.options.isShared) await listing.remove(flow, item);
    }
    const after = await settled() ?? now;
    const kind = wordsOf(nounOf(homeOf(listing.remover ?? listing.list))).join(" ");
    return found.map(({ item, suspect }) => {
      const isRemoved = !isAmong(after, item);
      // What stays is reported once.
      if (!isRemoved) before.push(item);
      return { ...suspect, what: `the ${kind} "${item.label}"`, isRemoved };
    });
  }
}
