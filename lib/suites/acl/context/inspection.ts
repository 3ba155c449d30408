/** What `agent inspect` and its MCP tool ask for, checked before the browser is touched. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import type { Inspection } from "./observer.ts";
import type { Detail, Rect, Scope } from "./protocol.ts";

export const DETAILS = ["summary", "scoped", "diff", "forensic"] as const;
export const LONGEST_WAIT_MS = 300_000;
export const MOST_NODES = 500;

export interface InspectOptions {
  detail?: Detail;
  node?: string;
  component?: string;
  region?: Rect & { space: "viewport" | "document" };
  cursor?: string;
  limit?: number;
  sinceRevision?: number;
  waitMs?: number;
  ui?: boolean;
}

function refusal(message: string): Problem {
  return problem("test.session.inspection_invalid", message, { kind: "usage" });
}

export function inspectionOf(options: InspectOptions): Inspection {
  const { detail = "scoped", node, component, region, cursor, limit = 100, sinceRevision, waitMs = 0 } = options;
  const scopes: Scope[] = [];
  if (node !== undefined) scopes.push({ kind: "node", nodeId: node });
  if (component !== undefined) scopes.push({ kind: "component", componentId: component });
  if (region !== undefined) scopes.push({ kind: "region", ...region });
  if (scopes.length > 1) throw refusal("give one of a node, a component and a region, not several");
  if (detail === "diff" && sinceRevision === undefined) throw refusal("a diff needs the revision to start from");
  if (detail !== "diff" && (sinceRevision !== undefined || waitMs > 0)) {
    throw refusal(`a revision to start from and a wait are for the detail "diff", not "${detail}"`);
  }
  const [scope = { kind: "page" }] = scopes;
  return { detail, scope, cursor, sinceRevision, waitMs, ui: options.ui, limits: { nodes: limit } };
}
