/** What has been learnt about the API so far. */
import type { Endpoint } from "./endpoint.ts";
import type { Layout } from "./layout.ts";
import type { Recipe } from "./recipe.ts";
import type { Seen } from "./sample.ts";

export interface Lesson {
  recipe: Recipe;
  seen: Seen[];
  /** The graph's defaults alone were refused. */
  wasRepaired: boolean;
}

export class Knowledge {
  /** For each endpoint that has succeeded. */
  readonly lessons = new Map<Endpoint, Lesson>();
  /** The writes that left something behind, with what happened. They are not sent again, and are in no plan. */
  readonly barred = new Map<Endpoint, string>();
  /** What is, or may be, still on the server. */
  readonly leftBehind: string[] = [];
  /** The writes whose remover fails, but whose results go with their parent. */
  readonly goWithParent = new Set<Endpoint>();
  /** By endpoint and output: where the response has an output that its template misses, or null for nowhere. */
  readonly misplacedOutputs = new Map<Endpoint, Map<string, (string | number)[] | null>>();

  constructor(readonly layout: Layout) {}
}
