/** Every action, declared in its JSON form: the types, strict decoding for `agent act`, and the schema. */
import { error } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { boolean, integer, listOf, oneOf, optional, record, required } from "../../../core/shape/mod.ts";
import { type Infer, mismatch, type Shape } from "../../../core/shape/shape.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf } from "../../../core/yaml/node.ts";
import { MODIFIERS } from "../../../transport/browser/keys.ts";

export const PROTOCOL_REVISION = 15;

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

/** A key that ends in `?` is optional. */
type Members = Record<string, Shape<unknown>>;
type Filled<M extends Members> =
  & { [K in keyof M as K extends `${string}?` ? never : K]: Infer<M[K]> }
  & { [K in keyof M as K extends `${infer Name}?` ? Name : never]?: Infer<M[K]> };
type Tagged<V extends Record<string, Members>> = { [K in keyof V]: { type: K } & Filled<V[K]> }[keyof V];

function object<M extends Members>(name: string, members: M): Shape<Filled<M>> {
  const fields = Object.entries(members)
    .map(([key, shape]) => [key.replace("?", ""), (key.endsWith("?") ? optional : required)(shape, shape.label)]);
  return record(name, Object.fromEntries(fields)) as Shape<unknown> as Shape<Filled<M>>;
}

/** Objects told apart by their `type`. */
function tagged<V extends Record<string, Members>>(name: string, variants: V): Shape<Tagged<V>> {
  const shapes = Object.fromEntries(
    Object.entries(variants).map(([type, members]) => [type, object(type, { type: oneOf([type]), ...members })]),
  );
  return {
    label: name,
    schema: () => ({ oneOf: Object.values(shapes).map((shape) => shape.schema()) }),
    decode(node, problems, key) {
      const type = entryOf(node, "type")?.value;
      if (type?.kind !== "scalar") return mismatch(node, problems, key, 'an object with a "type"');
      const shape = own(shapes, type.text);
      const hint = shape ? "" : suggestion(type.text, Object.keys(shapes), "valid");
      if (!shape) problems.push(error("unknown-value", `unknown ${name} "${type.text}"${hint}`, type));
      return shape?.decode(node, problems, key) as Tagged<V>;
    },
  };
}

const text: Shape<string> = {
  label: "a string",
  schema: () => ({ type: "string" }),
  decode: (node, problems, key) =>
    node.kind === "scalar" && !node.plain ? node.text : mismatch(node, problems, key, "a string"),
};
const texts = listOf(text);
const [value, path] = [text, text];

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
  mapTargets(action, (one) => (found.push(one), one));
  return found;
}
