/** What a page's bridge tells of the page. It holds only types, which we and our own kit both check against. */

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Scope =
  | { kind: "page" }
  | { kind: "node"; nodeId: string }
  | { kind: "component"; componentId: string }
  | { kind: "region"; space: "viewport" | "document" } & Rect;

/** `forensic` lists every element, with its styles. The others list those that mean something to a user. */
export type Detail = "summary" | "scoped" | "diff" | "forensic";

export interface SnapshotRequest {
  detail?: Detail;
  scope?: Scope;
  /** For a diff, and only for one. */
  sinceRevision?: number;
  cursor?: string;
  ui?: boolean;
  limits?: { nodes?: number; stringBytes?: number; encodedBytes?: number };
}

export type NodeLocator =
  | { type: "role"; role: string; name: string }
  | { type: "text"; value: string; exact: boolean }
  | { type: "test_id" | "label" | "placeholder" | "css"; value: string };

/** Lines and columns count from 1. */
export interface SourceSpan {
  file: string;
  line?: number;
  column?: number;
}

export interface SourceMapping {
  protocol: string;
  candidates: {
    span: SourceSpan;
    confidence: number;
    origin: string;
    relation: "exact" | "ancestor";
    registrationId: string;
    componentId?: string;
  }[];
  truncated: boolean;
}

export interface NodeState {
  /** Part of its box is in the viewport. */
  visible: boolean;
  focused?: boolean;
  disabled?: boolean;
  checked?: boolean;
  readonly?: boolean;
  required?: boolean;
  expanded?: boolean;
  selected?: boolean;
  invalid?: boolean;
}

export interface Geometry {
  viewport: Rect;
  document: Rect;
  /** As fractions of the visual viewport. */
  normalized: Rect;
  visibleRatio: number;
  occluded: boolean;
  position: string;
  transformed: boolean;
  scrollContainerNodeId?: string;
}

export interface ContextNode {
  /** It lasts as long as the element. */
  id: string;
  parentId?: string;
  componentId?: string;
  tag: string;
  role?: string;
  name?: string;
  text?: string;
  description?: string;
  testId?: string;
  geometry?: Geometry;
  state: NodeState;
  locators: NodeLocator[];
  sourceMapping?: SourceMapping;
  classes?: string[];
  attributes?: Record<string, string>;
  computedStyles?: Record<string, string>;
}

export type Facts = Record<string, unknown>;

export interface Component {
  id: string;
  name: string;
  parentId?: string;
  source?: SourceSpan;
  ready: boolean;
  facts: Facts;
  boxes: Rect[];
}

export interface Viewport {
  width: number;
  height: number;
  dpr: number;
  visual?: Rect & { scale: number };
}

export interface PageState {
  id: string;
  url: string;
  route: string;
  title: string;
  ready: boolean;
  viewport: Viewport;
  document: { width: number; height: number };
  scroll: { x: number; y: number };
  language: string;
  theme: "light" | "dark" | "unknown";
}

export interface Delta {
  protocol: string;
  fromRevision: number;
  toRevision: number;
  status: "complete" | "reset_required";
  invalidated: { all: boolean; page: boolean; facts: boolean; ui: boolean; nodeIds: string[]; componentIds: string[] };
}

export interface ContextSnapshot {
  protocol: string;
  sdkVersion: string;
  /** It starts at 1 on every page load. */
  revision: number;
  page: PageState;
  components: Component[];
  nodes: ContextNode[];
  facts: Facts;
  ui?: unknown;
  delta?: Delta;
  removedNodeIds: string[];
  truncated: boolean;
  nextCursor: string | null;
}
