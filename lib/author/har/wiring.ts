/** Decides which earlier response, if any, a value of a request came from. */
import { folded, singular, wordsOf } from "../../contract/resources/words.ts";
import type { Spot } from "../inline/credentials.ts";
import { member, type Names } from "../inline/text.ts";
import { type Given, isDistinctive } from "./given.ts";
import type { Exchange } from "./recording.ts";

/** A step that is being written. */
export interface StepDraft {
  id: string;
  exchange: Exchange;
  /** By expression, the name that it is saved under. */
  saved: Map<string, string>;
  savedNames: Names;
}

export interface Wire extends Given {
  step: StepDraft;
}

const MOST_CANDIDATES = 30;

function isIdName(name: string): boolean {
  return /^(?:u?u?id|guid|ids|key|slug|number|index|no|code|ref|sha|handle|version|cursor|etag)$/.test(
    wordsOf(name).at(-1) ?? "",
  );
}

/** What a response's value is the id of. */
function subjectsOf({ name, holder = "", step }: Wire): string[] {
  const words = wordsOf(name);
  if (words.length > 1) return [singular(words.slice(0, -1).join(""))];
  const collection = step.exchange.request.path.split("?")[0].split("/").findLast((segment) =>
    /^[a-z_-]+$/i.test(segment) && !/^(?:new|create)$/.test(segment)
  );
  const isEnvelope = /^(?:|data|result|results|items|item)$/.test(holder);
  return [singular(folded(isEnvelope ? collection ?? "" : holder))];
}

/** How well a value that a response gave suits a spot. It is 0 when their being equal may be chance. */
function fitOf(wire: Wire, spot: Spot): number {
  const spotWords = wordsOf(spot.name);
  const wantsId = spot.place === "path" || isIdName(spot.name);
  const wanted = singular(spot.place === "path" ? spotWords.join("") : spotWords.slice(0, -1).join(""));
  const isSameSubject = wantsId && isIdName(wire.name) && subjectsOf(wire).includes(wanted);
  const isSameName = folded(wire.name) === folded(spot.name) && (wantsId || wire.expression.startsWith("capture(text"));
  const isCreated = wire.step.exchange.request.method !== "GET" && !wire.isListed;
  const mayBeId = wantsId && isIdName(wire.name) && isCreated &&
    (spot.place === "path" ? /\d/.test(wire.value) : !wire.holder);
  if (!isSameSubject && !isSameName && !mayBeId && !isDistinctive(wire.value)) return 0;
  return 1 + (isSameSubject ? 8 : 0) + (isCreated ? 4 : 0) + (isSameName ? 2 : 0) + (wire.isListed ? 0 : 1);
}

export class Wiring {
  #candidates = new Map<string, Wire[]>();
  /** What the client chose by itself. A response that holds it only repeats it. */
  #chosen = new Set<string>();

  /** Call it once a step's request has been written. */
  addResponse(step: StepDraft, all: readonly Given[]): void {
    for (const given of all.filter(({ value }) => !this.#chosen.has(value))) {
      const candidates = this.#candidates.get(given.value) ?? [];
      // The first is kept, since it is often the create.
      if (candidates.length === MOST_CANDIDATES) candidates.splice(1, 1);
      candidates.push({ ...given, step });
      this.#candidates.set(given.value, candidates);
    }
  }

  /** Of equal fits the latest wins, since a token is renewed. An id stays with the write that first gave it. */
  sourceOf(spot: Spot, value: string): Wire | undefined {
    const fits = (this.#candidates.get(value) ?? []).map((wire) => ({ wire, fit: fitOf(wire, spot) }));
    const best = Math.max(1, ...fits.map(({ fit }) => fit));
    const equals = fits.filter(({ fit }) => fit === best).map(({ wire }) => wire);
    const latest = equals.at(-1);
    const made = equals.findLast(({ step }) => step.exchange.status === 201) ??
      equals.find(({ step }) => step.exchange.request.method === "POST");
    const wire = latest && isIdName(latest.name) ? made ?? latest : latest;
    // A short number may be chosen in one place and be an id in another.
    if (!wire && !/^\d{1,5}$/.test(value)) this.#chosen.add(value);
    return wire;
  }

  /** The expression that reads a wire's value, which its step now saves. */
  read({ step, expression, name }: Wire): string {
    const saved = step.saved.get(expression) ?? step.savedNames.claim(name.replace(/^x-/, ""), "value");
    step.saved.set(expression, saved);
    return member(step.id, saved);
  }
}
