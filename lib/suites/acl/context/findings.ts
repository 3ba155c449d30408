/** What a page's overlay and the ledger say to each other. It holds only types, which our own kit checks against too. */
import type { Component, ContextNode, Facts, Rect, Viewport } from "./protocol.ts";

export type RepairStatus =
  | "queued"
  | "claimed"
  | "repairing"
  | "verifying"
  | "needs_input"
  | "verification_failed"
  | "review_ready"
  | "resolved"
  | "dismissed"
  | "cancelled"
  | "failed"
  | "reopened";

export type Actor = "human" | "agent" | "a3s-test";

/** What a person has marked. */
export interface Marked {
  kind: "node" | "text" | "region" | "drawing";
  nodeIds: string[];
  selectedText?: string;
  /** In the viewport, as it lay when the page was scrolled to `regionScroll`. */
  region?: Rect;
  regionScroll?: { x: number; y: number };
  layout?: { kind: "placement" | "rearrange" };
}

export interface DesignReference {
  kind: string;
  width: number;
  height: number;
  image: { kind: string; mediaType?: string; dataUrl?: string; evidence?: object; sha256?: string };
}

export interface Draft {
  id: string;
  instruction: string;
  successCriteria?: string;
  intent: "fix" | "change" | "question" | "approve";
  severity: "blocking" | "important" | "suggestion";
  relations?: { kind: "conflicts_with"; findingId: string }[];
  designReference?: DesignReference;
  target: Marked;
  createdAt: string;
}

/** A draft that was sent. All of it comes from the page. */
export interface Finding extends Draft {
  batchId: string;
  pageId: string;
  url: string;
  contextRevision: number;
  status: RepairStatus;
  submittedAt: string;
  context: {
    route: string;
    title: string;
    viewport: Viewport;
    component?: Component;
    nodes: ContextNode[];
    nearbyNodes: ContextNode[];
    facts: Facts;
    ui?: unknown;
    untrusted: true;
  };
}

/** A move of the ledger, as a page is told of it. */
export interface PageEvent {
  requestId: string;
  findingId: string;
  sequence: number;
  status: RepairStatus;
  actor: Actor;
  timestamp: string;
  summary?: string;
  message?: string;
}

export interface HumanAction {
  requestId: string;
  findingId: string;
  action: "reply" | "accept" | "dismiss" | "reopen";
  timestamp: string;
  message?: string;
}
