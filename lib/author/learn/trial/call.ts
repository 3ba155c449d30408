/** One call of a scene that the server accepted, or that is worth keeping for another reason. */
import type { Json } from "../../../core/json.ts";
import type { Endpoint } from "../api/endpoint.ts";
import type { Guesses, Recipe, Taken } from "../api/recipe.ts";
import { type Exchanged, valueIn } from "../api/sample.ts";

/** The request that undoes a call. Its values may be taken from that call itself. */
export interface Undoing {
  remover: Endpoint;
  values: Guesses;
}

export interface TrialCall extends Exchanged {
  /** Its step's id in the scene. */
  id: string;
  endpoint: Endpoint;
  recipe: Recipe;
  status: number;
  /** The calls that it took values from, or had to follow. */
  sources: Map<Endpoint, TrialCall>;
  undoing?: Undoing;
  /** A later call deleted what it made, or what that lay beneath. */
  isGone?: boolean;
}

export function sourceOf(call: TrialCall, { from }: Taken): TrialCall {
  return call.sources.get(from) ?? call;
}

export function takenValue(call: TrialCall, taken: Taken): Json | undefined {
  return valueIn(sourceOf(call, taken), taken.spot);
}

/** The call, and all that it needs. */
export function withSources(call: TrialCall): TrialCall[] {
  return [...new Set([...call.sources.values()].flatMap(withSources)), call];
}
