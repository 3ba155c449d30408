/** Reads one step of a scenario. */
import type { Span } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { MODIFIERS } from "../../../transport/browser/keys.ts";
import type { Attributes } from "../syntax/attributes.ts";
import type { Block } from "../syntax/parse.ts";
import { type Action, emptyPartOf, LOAD_STATES, type Of, type SurfaceName } from "./action.ts";
import { EXPECT_CONDITIONS, readExpectation, readStability, type Stability } from "./expectation.ts";
import { checkRoles } from "./roles.ts";
import { readStableTarget, readTarget } from "./target.ts";

/** What a step does. `hidden` is stored as `visible`, with a mode. */
export interface Instruction {
  action: Action;
  stability?: Stability;
  assertion_mode?: "hidden";
  wait_mode?: "hidden";
}

export interface SuiteStep extends Instruction {
  id: string;
  /** The block's name. */
  name: string;
  span: Span;
  /** The attribute to show when the step fails: its condition, or else what it acts on. */
  subject?: Span;
}

const INT32 = 2 ** 31;
const target = (from: Attributes) => ({ target: readTarget(from, "target") });
const path = (from: Attributes) => ({ path: from.text("path") });
const value = (from: Attributes) => ({ value: from.text("value") });
const log = (from: Attributes) => ({ ...path(from), clear: from.boolean("clear", false) });
const size = (from: Attributes, key: string): number => from.integer(key, 1, INT32 - 1);
const operation = <T extends string>(from: Attributes, ...words: T[]): T =>
  from.choice("operation", words, "operation");

function recording(from: Attributes): Pick<Of<Action, "har">, "operation"> {
  return {
    operation: operation(from, "start", "stop") === "start" ? { type: "start" } : { type: "stop", ...path(from) },
  };
}

const READERS: { [T in Action["type"]]: (from: Attributes) => Omit<Of<Action, T>, "type"> } = {
  navigate: (from) => ({ url: from.text("url") }),
  snapshot: (from) => ({ interactive: from.boolean("interactive", true) }),
  click: target,
  hover: target,
  focus: target,
  double_click: target,
  context_click: target,
  check: target,
  uncheck: target,
  fill: (from) => ({ ...target(from), ...value(from) }),
  type: (from) => ({ ...target(from), ...value(from) }),
  insert_text: value,
  select: (from) => ({ ...target(from), values: from.texts("values", 1) }),
  drag: (from) => ({ source: readTarget(from, "source"), ...target(from) }),
  press: (from) => ({ key: from.text("key") }),
  wheel(from) {
    const delta_x = from.integer("delta_x", -INT32, INT32 - 1, 0);
    const delta_y = from.integer("delta_y", -INT32, INT32 - 1);
    if (delta_x === 0 && delta_y === 0) from.refuse("wheel_delta_required", undefined, "both deltas are 0");
    const words = from.has("modifiers") ? from.texts("modifiers") : [];
    const modifiers = words.map((word) => from.choice("modifiers", MODIFIERS, "modifier", word));
    if (new Set(words).size < words.length) {
      from.refuse("modifier_duplicate", "modifiers", "a modifier is listed twice");
    }
    return { ...from.has("target") && target(from), delta_x, delta_y, modifiers };
  },
  viewport: (from) => ({
    width: size(from, "width"),
    height: size(from, "height"),
    scale: from.has("scale") ? size(from, "scale") : undefined,
  }),
  wait(from) {
    const type = from.condition(["load", "text", "regex", "url", "visible", "hidden"]);
    if (type === "load") return { condition: { type, value: from.choice(type, LOAD_STATES, "load_state") } };
    if (type === "hidden") return { condition: { type: "visible", value: readStableTarget(from, type, type) } };
    return {
      condition: type === "visible" ? { type, value: readTarget(from, type) } : { type, value: from.text(type) },
    };
  },
  assert: (from) => ({ expectation: readExpectation(from) }),
  screenshot: path,
  tab(from) {
    const type = operation(from, "list", "new", "switch", "close");
    if (type === "new") {
      return { operation: { type, url: from.optionalText("url"), label: from.optionalText("label") } };
    }
    if (type === "switch") return { operation: { type, tab: from.text("tab") } };
    return { operation: type === "close" ? { type, tab: from.optionalText("tab") } : { type } };
  },
  frame(from) {
    const call = from.value("target");
    if (call.kind !== "call" || (call.name === "main" && call.items.length > 0)) {
      return from.refuse("frame_target_invalid", "target", 'write main(), or a target such as css("iframe")');
    }
    if (call.name === "main") return { target: { type: "main" } };
    const value = readTarget(from, "target");
    if (value.type === "css") return { target: { type: "selector", value: value.selector } };
    return { target: value.type === "ref" ? { type: "selector", value: value.value } : { type: "element", value } };
  },
  dialog(from) {
    const type = operation(from, "status", "accept", "dismiss");
    return { operation: type === "accept" ? { type, text: from.optionalText("text") } : { type } };
  },
  upload: (from) => ({ ...target(from), paths: from.texts("paths", 1) }),
  download: (from) => ({ ...target(from), ...path(from) }),
  network_route(from) {
    const pattern = from.text("pattern");
    const abort = from.boolean("abort", false);
    const body = from.optionalText("body");
    if (abort === (body !== undefined)) from.refuse("route_invalid", undefined, "give either abort = true or a body");
    return { pattern, route: body === undefined ? { type: "abort" } : { type: "body", value: body } };
  },
  network_unroute: (from) => ({ pattern: from.optionalText("pattern") }),
  har: recording,
  trace: recording,
  video(from) {
    const type = operation(from, "start", "stop");
    return { operation: type === "start" ? { type, ...path(from), url: from.optionalText("url") } : { type } };
  },
  accessibility: (from) => ({ ...path(from), interactive: from.boolean("interactive", false) }),
  console: log,
  page_errors: log,
  verify_contract: (from) => ({
    contract: from.filledText("contract"),
    variant: from.filledText("variant"),
    state: from.filledText("state"),
  }),
  terminal_paste: (from) => ({ text: from.text("text") }),
  terminal_resize: (from) => ({ columns: size(from, "columns"), rows: size(from, "rows") }),
  terminal_recording: path,
};

/** Attributes that only some forms of a block take. */
const BY_FORM: Record<string, string[]> = {
  expect: ["target", "relative_to", "tolerance_px"],
  tab: ["url", "label", "tab"],
  dialog: ["text"],
  har: ["path"],
  trace: ["path"],
  video: ["path", "url"],
};

/** The JSON type of each block. */
const TYPES = Object.fromEntries(Object.keys(READERS).map((type) => [type === "assert" ? "expect" : type, type]));

export function subjectSpan({ name, attributes }: Block): Span | undefined {
  const keys = [
    ...name === "expect" || name === "wait" ? [...EXPECT_CONDITIONS, "load", "regex"] : [],
    "target",
    "url",
  ];
  const found = keys.map((key) => attributes.get(key)).find(Boolean);
  return found && { source: found.key.source, start: found.key.start, end: found.value.end };
}

export function readInstruction(from: Attributes, surface: SurfaceName = "web"): Instruction {
  const { name, blocks } = from.block;
  const type = own(TYPES, name) as Action["type"] ??
    from.refuse(
      "action_unknown",
      undefined,
      `unknown action "${name}"${suggestion(name, Object.keys(TYPES), "valid")}`,
    );
  if (blocks.length > 0) {
    from.refuse("action_nested", undefined, `a step holds no blocks, and "${blocks[0].name}" is one`);
  }
  const instruction: Instruction = { action: { type, ...READERS[type](from) } as Action };
  if (type === "assert") instruction.stability = readStability(from);
  if (type === "assert" && from.has("hidden")) instruction.assertion_mode = "hidden";
  if (type === "wait" && from.has("hidden")) instruction.wait_mode = "hidden";
  from.finish(own(BY_FORM, name));
  checkRoles(from, surface);
  const empty = emptyPartOf(instruction.action);
  if (empty) from.refuse("text_empty", undefined, `${empty} is empty, so anything would match`);
  return instruction;
}
