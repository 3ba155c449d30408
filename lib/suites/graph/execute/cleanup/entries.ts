/** What a plan's journal holds, and what can be told from it about each request. */
import type { JsonObject } from "../../../../core/json.ts";
import type { Outcome } from "../../../../run/outcome.ts";
import type { StepPhase } from "../../../../run/record.ts";
import type { CleanupStep } from "../../format/plan.ts";
import type { Settings } from "../../workspace.ts";

export interface Header {
  planName: string;
  file: string;
  /** With its credentials hidden. */
  settings: Settings;
  /** The nodes of the plan's steps. */
  nodes: string[];
  /** The plan's own cleanup steps. */
  listed: CleanupStep[];
  /** The plan has auth or headers of its own, which are read from its file again. */
  hasOwnAuth: boolean;
  /** The base URL of each cleanup node, so that recovery cannot be led to another server unnoticed. */
  routes: Record<string, string | undefined>;
}

/** Written before a request is sent. Of inputs and outputs, only those that some cleanup reads are kept. */
export interface Intent {
  type: "intent";
  /** Counts from 1. */
  n: number;
  id: string;
  node: string;
  phase: StepPhase;
  method: string;
  inputs: JsonObject;
  /** For a create: what was sent, for a person who has to look for the resource. */
  creates?: string;
  /** The mutation or the round of fuzzing that it belongs to. */
  detour?: string;
  /** For a cleanup: the `n` of the request that heads its chain. */
  debt?: number;
}

export interface Result {
  type: "result";
  n: number;
  status?: number;
  /** Why there was no answer: a `TransportFailure`. */
  error?: string;
  /** Set when the API accepted the request. */
  outputs?: JsonObject;
}

export type Entry = Intent | Result | { type: "outcome"; outcome: Outcome };

export interface Sending extends Intent {
  result?: Result;
}

/** `unknown`: it may or may not have taken effect. `refused`: trying again would get the same answer. */
export type Standing = "accepted" | "gone" | "unknown" | "failed" | "refused";

const NEVER_LEFT = ["unsendable", "auth-failed", "connection-refused", "dns", "tls"];

export function standingOf({ result }: Sending): Standing {
  if (!result) return "unknown";
  const { outputs, status, error = "" } = result;
  if (outputs) return "accepted";
  if (status === undefined) return NEVER_LEFT.includes(error) ? "failed" : "unknown";
  if (status === 404 || status === 410) return "gone";
  // A gateway that gave up cannot say what the service behind it did.
  if (status === 502 || status === 504) return "unknown";
  return status >= 500 || [401, 403, 408, 429].includes(status) ? "failed" : "refused";
}

/** Stands for one cleanup of one resource, however often it was tried. */
export function cleanupKey(node: string, debt: number | undefined): string {
  return `${debt ?? 0} ${node}`;
}
