/** Reads all that an application has on show. */
import { limit, overLimit } from "../../core/limits.ts";
import { type Bus, CallFailed } from "./dbus/bus.ts";
import type { Address } from "./dbus/message.ts";
import { childrenOf, COORDINATES, type Facts, factsOf, isDrawn, statesOf } from "./element.ts";
import { intersection, type Point, type Rect } from "./rect.ts";

export interface Element extends Facts {
  /** The part of its frame that is not scrolled out of sight. */
  inSight?: Rect;
  /** A window has none. */
  parent?: Element;
  children: Element[];
}

/** For a toolkit that does not know where its windows are: gives the place of one on the screen. */
export type Locate = (window: Facts) => Promise<Point>;

/** These cut off their content. A menu opens in a window of its own, beyond whatever holds it. */
const CLIPPING = ["scroll pane", "viewport"];
const ESCAPING = ["menu", "popup menu"];
/** How many children of one element are read at once. The bus limits the calls that are under way. */
const BATCH = 32;

interface Place {
  parent?: Element;
  clip?: Rect;
  origin?: Point;
}

export function windowOf(element: Element): Element {
  return element.parent ? windowOf(element.parent) : element;
}

/** The elements and all below them, in the order of the tree. */
export function flattened(elements: readonly Element[]): Element[] {
  return elements.flatMap((element) => [element, ...flattened(element.children)]);
}

export class TreeReader {
  /** Whether an element went away while it was being read, so that the tree may lack its successor. */
  isIncomplete = false;
  readonly #seen = new Set<string>();

  /** GTK 4 is read with `locate`. It marks only windows as showing, and calls the hidden pages of a stack visible. */
  constructor(readonly bus: Bus, readonly locate?: Locate) {}

  /** The children of `address` that are on show. */
  async children(address: Address, place: Place = {}): Promise<Element[]> {
    const addresses = await childrenOf(this.bus, address);
    const elements: (Element | undefined)[] = [];
    for (let at = 0; at < addresses.length; at += BATCH) {
      elements.push(...await Promise.all(addresses.slice(at, at + BATCH).map((child) => this.#attempt(child, place))));
    }
    return elements.filter((element) => element !== undefined);
  }

  async #attempt(address: Address, place: Place): Promise<Element | undefined> {
    if (address[1] === "/org/a11y/atspi/null" || this.#seen.has(address.join())) return undefined;
    this.#seen.add(address.join());
    this.#requireRoom(0);
    try {
      return await this.#element(address, place);
    } catch (thrown) {
      if (!(thrown instanceof CallFailed)) throw thrown;
      this.isIncomplete = true;
    }
  }

  async #element(address: Address, { parent, clip, origin }: Place): Promise<Element | undefined> {
    const { bus, locate } = this;
    const states = await statesOf(bus, address);
    if (!states.has(locate ? "visible" : "showing")) return undefined;
    const facts = await factsOf(bus, address, states, locate ? COORDINATES.window : COORDINATES.screen);
    if (locate && parent && facts.frame && !await isDrawn(bus, address, facts.frame)) return undefined;
    origin ??= await locate?.(facts);
    let { frame } = facts;
    if (frame && origin) frame = { ...frame, x: frame.x + origin.x, y: frame.y + origin.y };
    const inSight = frame && intersection(frame, clip ?? frame);
    // In GTK 3, a container with no size may hold elements that have one.
    if (frame && frame.width > 0 && frame.height > 0 && !inSight) return undefined;
    const element: Element = { ...facts, frame, inSight, parent, children: [] };
    if (CLIPPING.includes(facts.role)) clip = inSight ?? clip;
    if (ESCAPING.includes(facts.role) || facts.role === "combo box") clip = undefined;
    if (facts.childCount === 0) return element;
    this.#requireRoom(facts.childCount);
    element.children = await this.children(address, { parent: element, clip, origin });
    return element;
  }

  #requireRoom(more: number): void {
    if (this.#seen.size + more > limit("DESKTOP_ELEMENTS")) throw overLimit("DESKTOP_ELEMENTS", "the application");
  }
}
