/** What a plan's journal holds, and what can be told from it about each request. Keys are only ever added. */
import type { Json, JsonObject } from "../../../../core/json.ts";
import type { Outcome } from "../../../../run/outcome.ts";
import type { StepPhase } from "../../../../run/record.ts";
import type { InlineRequest } from "../../format/inline.ts";
import type { CleanupStep } from "../../format/plan.ts";
import type { Doubt } from "./listed.ts";

export interface Header {
  planName: string;
  file: string;
  /** The workspace's settings, with their credentials hidden. */
  settings: object;
  /** The graph's nodes that the plan's steps call. */
  nodes: string[];
  /** Those of them that have a cleanup. */
  paired?: string[];
  /** The plan's own cleanup steps. */
  listed: CleanupStep[];
  /** The plan has auth or headers of its own, which are read from its file again. */
  hasOwnAuth: boolean;
  /** The base URL of each cleanup node, so that recovery cannot be led to another server unnoticed. */
  routes: Record<string, string | undefined>;
  /** For each cleanup node, a checksum of how it is sent and with which credentials. See `checksumOf`. */
  checksums?: Record<string, number>;
}

/** A caller, less its credentials. */
export interface StoredCaller {
  as?: Json;
  origin?: string;
  /** The plan whose own auth or headers apply, if it has any. */
  planFile?: string;
}

/** A cleanup that a step writes itself. */
export interface StoredCleanup {
  node?: string;
  request?: InlineRequest;
  /** The inputs that the step gives it. */
  inputs: string[];
}

/** Written before a request is sent. Of inputs and outputs, only those that some cleanup reads are kept. */
export interface Intent {
  type: "intent";
  /** Counts from 1. */
  n: number;
  id: string;
  node: string;
  /** The node is written in its step, and `node` is only its label. */
  inline?: boolean;
  phase: StepPhase;
  method: string;
  inputs: JsonObject;
  /** For a create: what was sent, for a person who has to look for the resource. */
  creates?: string;
  /** For a create: sending it again makes no second resource. */
  repeatable?: boolean;
  cleanup?: StoredCleanup;
  /** The variant that it belongs to. */
  detour?: string;
  /** The `use` step whose plan it belongs to. */
  use?: string;
  /** For a cleanup: the `n` of the request that heads its chain, or of the `use` entry that lists it. */
  debt?: number;
}

export interface Result {
  type: "result";
  n: number;
  status?: number;
  /** Why there was no answer: a `TransportFailure`. */
  error?: string;
  /** The answer is a redirect or came from one, so it does not say what became of the resource. */
  unconfirmed?: boolean;
  /** Set when the API accepted the request. */
  outputs?: JsonObject;
  cleanupInputs?: JsonObject;
  caller?: StoredCaller;
}

/** A `use` step has started a plan that lists cleanup of its own. */
export interface UseEntry extends Pick<Header, "nodes" | "listed"> {
  type: "use";
  n: number;
  id: string;
  caller: StoredCaller;
}

export type Entry = Intent | Result | UseEntry | { type: "outcome"; outcome: Outcome };

/** One try of a request, with its result if it has one. */
export interface Try extends Intent {
  result?: Result;
}

/** `unknown`: it may or may not have taken effect. */
export type Standing = "accepted" | "gone" | "unknown" | "failed";

const NEVER_LEFT = ["unsendable", "auth-failed", "connection-refused", "dns", "tls"];

export function standingOf({ result, phase }: Try): Standing {
  if (!result) return "unknown";
  const { outputs, status, error = "", unconfirmed } = result;
  if (unconfirmed && phase === "cleanup") return "failed";
  if (outputs) return "accepted";
  if (status === undefined) return NEVER_LEFT.includes(error) ? "failed" : "unknown";
  if (status === 404 || status === 410) return "gone";
  // A gateway that gave up cannot say what the service behind it did.
  return status === 502 || status === 504 ? "unknown" : "failed";
}

/** Of one step's tries to create something, oldest first, those that may have made what no cleanup knows of. */
export function doubtfulTries(tries: readonly Try[]): Try[] {
  const last = tries[tries.length - 1];
  if (last.repeatable && standingOf(last) === "accepted") return [];
  const wasRetriedAfterFault = (one: Try): boolean => one !== last && (one.result?.status ?? 0) >= 500;
  return tries.filter((one) => standingOf(one) === "unknown" || wasRetriedAfterFault(one));
}

export function doubtOf({ id, node, creates = "", result }: Try): Doubt {
  const why = result?.status
    ? `a try ended in ${result.status}`
    : `a try got no answer${result?.error ? ` (${result.error})` : ""}`;
  return { stepId: id, node, sent: creates, why };
}

/** Stands for one cleanup of one resource, however often it was tried. */
export function cleanupKey(node: string, debt: number | undefined): string {
  return `${debt ?? 0} ${node}`;
}
