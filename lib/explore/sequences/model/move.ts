/** One request of a sequence, written so that it can be sent again on new resources, and what came back. */
import type { Page } from "../../../contract/resources/mod.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import type { BoundSource } from "../../../suites/graph/engine.ts";
import { splitReference } from "../../../suites/graph/project/mod.ts";
import type { Breach } from "../../fuzz/judge.ts";
import type { Endpoint, Resource } from "../map/endpoint.ts";

export const ANONYMOUS = "anonymous";

/** For each resource, the id of the move that made the one to use. */
export type Cast = ReadonlyMap<Resource, string>;

export interface Move {
  id: string;
  endpoint: Endpoint;
  cast: Cast;
  /** As a plan's step has them. Keys are not here: they follow from `cast`. */
  values: Record<string, BoundSource>;
  /** The stranger's identity, or `anonymous`. */
  as?: string;
  /** The input that has one of the fuzzer's values, and the name of that value. */
  odd?: { input: string; strategy: string };
  /** It is sent this many times at once, with the same values. */
  copies?: number;
  /** It reads every page of a list. */
  readsAllPages?: boolean;
}

/** One page of a list. */
export interface Reply {
  /** The step's id in the archive. */
  stepId: string;
  /** Absent when nothing came back. */
  status?: number;
  /** Why nothing came back. */
  failure?: string;
  /** The request could not be built, so nothing was sent. */
  isUnsent?: boolean;
  /** Such as `GET /pets/7`. */
  requestLine: string;
  body?: Json;
  /** Of every page. */
  text: string;
  inputs: JsonObject;
  outputs?: JsonObject;
  /** How the response breaks the description. */
  breaches: Breach[];
  pages: Page[];
  /** The last page was reached. */
  isWhole?: boolean;
  /** For a cursor: an expression that gives the next one, or null. */
  nextCursor?: string;
  /** An expression for the flag by which a page says that another follows, if it has one. */
  hasMore?: string;
  /** For a move with `copies`: the other replies. */
  others?: Reply[];
}

/** A move as it went. */
export interface Played {
  move: Move;
  reply: Reply;
}

/** A value of an earlier step, which a saved plan keeps under `name`. */
export interface Recalled {
  move: string;
  name: string;
  expression: string;
}

export function isAccepted({ status }: Reply): boolean {
  return status !== undefined && status >= 200 && status < 300;
}

/** How long an action that was only queued is given to take effect, at least. */
export const QUEUED_MS = 100;

export function isQueued({ move, reply }: Played): boolean {
  return move.endpoint.role === "action" && reply.status === 202;
}

/** A 408 or a 429 says nothing about the request. */
export function isRefused({ status = 0 }: Reply): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

export function isAbsent({ status }: Reply): boolean {
  return status === 404 || status === 410;
}

/** A move's values, and its keys. */
export function sourcesOf({ endpoint, cast, values }: Move): Record<string, BoundSource> {
  const sources = { ...values };
  for (const { name, link, default: usual } of endpoint.inputs) {
    if (link) sources[name] = { ...usual, from: `${cast.get(link.resource)}.${link.output}` };
  }
  return sources;
}

/** The ids of the moves that one cannot do without. */
export function movesNeededBy({ cast, values }: Move): string[] {
  const references = Object.values(values).flatMap(({ from, fromInput }) => from ?? fromInput ?? []);
  return [...cast.values(), ...references.map((reference) => splitReference(reference)[0])];
}
