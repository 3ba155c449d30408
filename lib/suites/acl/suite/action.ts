/** Every action, declared in its JSON form: the types, strict decoding for `agent act`, and the schema. */
import { boolean, integer, listOf, oneOf } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { MODIFIERS } from "../../../transport/browser/keys.ts";
import { object, tagged, text } from "./tagged.ts";

export const PROTOCOL_REVISION = 15;

export const SURFACES = ["web", "tui", "gui"] as const;
export type SurfaceName = typeof SURFACES[number];

/** Each state with the name of its opposite. */
export const STATES = {
  enabled: "disabled",
  checked: "unchecked",
  selected: "unselected",
  focused: "unfocused",
  focus_within: "focus_outside",
  expanded: "collapsed",
  pressed: "unpressed",
  readonly: "writable",
  required: "optional",
  invalid: "valid",
} as const;
export type State = keyof typeof STATES;

export const RELATIONS = [
  ...["above", "below", "left_of", "right_of", "contains", "inside", "overlaps", "not_overlapping"],
  ...["aligned_left", "aligned_right", "aligned_top", "aligned_bottom", "aligned_center_x", "aligned_center_y"],
  ...["same_width", "same_height", "same_size"],
] as const;
export const LOAD_STATES = ["networkidle", "domcontentloaded"] as const;

const texts = listOf(text);
const value = text;
const path = text;

const target = tagged("target", {
  css: { selector: text },
  ref: { value },
  role: { role: text, name: text },
  text: { value, exact: boolean },
  test_id: { value },
  label: { value },
  placeholder: { value },
  automation_id: { value },
  visual_point: { snapshot: text, x: integer, y: integer },
});

const expectation = tagged("expectation", {
  text_visible: { value },
  url: { value },
  visible: { value: target },
  in_viewport: { value: target },
  pointer_reachable: { value: target },
  value: { value: object("value", { target, value }) },
  rendered_text: { value: object("value", { target, value }) },
  selected_values: { value: object("value", { target, values: texts }) },
  rendered_texts: { value: object("value", { target, values: texts }) },
  visible_count: { value: object("value", { target, count: integer }) },
  state: { value: object("value", { target, state: oneOf(Object.keys(STATES) as State[]), expected: boolean }) },
  viewport_coverage: {
    value: object("value", { target, comparison: oneOf(["at_least", "at_most"]), percent: integer }),
  },
  layout: {
    value: object("value", { target, relative_to: target, relation: oneOf(RELATIONS), tolerance_px: integer }),
  },
});

const condition = tagged("condition", {
  load: { value: oneOf(LOAD_STATES) },
  text: { value },
  regex: { value },
  url: { value },
  visible: { value: target },
});

const recording = tagged("operation", { start: {}, stop: { path } });

export const ACTION = tagged("action", {
  navigate: { url: text },
  snapshot: { interactive: boolean },
  click: { target },
  hover: { target },
  focus: { target },
  double_click: { target },
  context_click: { target },
  check: { target },
  uncheck: { target },
  fill: { target, value },
  type: { target, value },
  insert_text: { value },
  select: { target, values: texts },
  drag: { source: target, target },
  press: { key: text },
  wheel: { "target?": target, delta_x: integer, delta_y: integer, "modifiers?": listOf(oneOf(MODIFIERS)) },
  viewport: { width: integer, height: integer, "scale?": integer },
  wait: { condition },
  assert: { expectation },
  screenshot: { path },
  tab: {
    operation: tagged("operation", {
      list: {},
      new: { "url?": text, "label?": text },
      switch: { tab: text },
      close: { "tab?": text },
    }),
  },
  frame: { target: tagged("frame", { main: {}, selector: { value }, element: { value: target } }) },
  dialog: { operation: tagged("operation", { status: {}, accept: { "text?": text }, dismiss: {} }) },
  upload: { target, paths: texts },
  download: { target, path },
  network_route: { pattern: text, route: tagged("route", { abort: {}, body: { value } }) },
  network_unroute: { "pattern?": text },
  har: { operation: recording },
  trace: { operation: recording },
  video: { operation: tagged("operation", { start: { path, "url?": text }, stop: {} }) },
  accessibility: { path, interactive: boolean },
  console: { path, clear: boolean },
  page_errors: { path, clear: boolean },
  verify_contract: { contract: text, variant: text, state: text },
  terminal_paste: { text },
  terminal_resize: { columns: integer, rows: integer },
  terminal_recording: { path },
});

export type Action = Infer<typeof ACTION>;
export type Target = Infer<typeof target>;
export type Expectation = Infer<typeof expectation>;
export type Condition = Infer<typeof condition>;
/** The member of a union that has this `type`. */
export type Of<U, T> = Extract<U, { type: T }>;

/** The address that an action opens, if it opens one. */
export function urlOf(action: Action): string | undefined {
  return (("operation" in action ? action.operation : action) as { url?: string }).url;
}

/** What a `wait` or an `expect` looks for. */
export function awaitedBy(action: Action): Condition | Expectation | undefined {
  if (action.type === "wait") return action.condition;
  return action.type === "assert" ? action.expectation : undefined;
}

/** Names a text to look for that is empty, and so is found everywhere. */
export function emptyPartOf(action: Action): string | undefined {
  const sought = awaitedBy(action)?.value;
  if (typeof sought === "string" && sought.trim() === "") return "the text to look for";
  const matchesAll = (one: Target): boolean => one.type === "text" && !one.exact && one.value.trim() === "";
  return targetsOf(action).some(matchesAll) ? "the text of a target" : undefined;
}

/** A copy of an action with each of its targets replaced. */
export function mapTargets(action: Action, change: (target: Target) => Target): Action {
  const visit = (node: unknown): unknown => {
    if (typeof node !== "object" || node === null || Array.isArray(node)) return node;
    const { type, exact } = node as { type?: string; exact?: boolean };
    const isTarget = /^(?:css|ref|role|test_id|label|placeholder|automation_id|visual_point)$/.test(type ?? "");
    if (isTarget || exact !== undefined) return change(node as Target);
    return Object.fromEntries(Object.entries(node).map(([key, child]) => [key, visit(child)]));
  };
  return visit(action) as Action;
}

export function targetsOf(action: Action): Target[] {
  const found: Target[] = [];
  mapTargets(action, (one) => {
    found.push(one);
    return one;
  });
  return found;
}
