/** Each expectation, as one look at a desktop application. */
import { counted } from "../../../core/text.ts";
import { isEditable } from "../../../transport/desktop/editing.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import type { Rect } from "../../../transport/desktop/rect.ts";
import { type Element, flattened } from "../../../transport/desktop/tree.ts";
import type { View } from "../../../transport/desktop/view.ts";
import { type Expectation, type Of, type State, STATES, type Target } from "../suite/action.ts";
import { conditionName } from "../suite/expectation.ts";
import { targetText } from "../suite/target.ts";
import { Mismatch, type Output, output } from "../surface/surface.ts";
import { LAYOUT, rectText } from "../web/geometry.ts";
import { findAll, type Stage } from "./stage.ts";
import { onlyOf, textsOf } from "./targets.ts";

interface Look {
  holds: boolean;
  data: object;
  /** What to say if it does not hold. */
  otherwise: string;
}

interface Finder {
  view: View;
  all(target: Target): Element[];
  one(target: Target): Element;
}

const CHECKABLE = ["check box", "check menu item", "radio button", "radio menu item", "toggle button", "switch"];
const quote = JSON.stringify;

/** Nothing for an element that cannot be checked, or that is half checked. */
export function isChecked({ role, states }: Element): boolean | undefined {
  const isCheckable = CHECKABLE.includes(role) || states.has("checkable");
  return isCheckable && !states.has("indeterminate") ? states.has("checked") || states.has("pressed") : undefined;
}

/** Each gives nothing for an element that has no such state. */
const STATE_READERS: { [S in State]?: (element: Element) => boolean | undefined } = {
  enabled: ({ states }) => states.has("sensitive"),
  checked: isChecked,
  pressed: (element) => element.role === "toggle button" ? isChecked(element) : undefined,
  selected: ({ states }) => states.has("selectable") || states.has("selected") ? states.has("selected") : undefined,
  expanded: ({ states }) => states.has("expandable") ? states.has("expanded") : undefined,
  focused: ({ states }) => states.has("focused"),
  focus_within: (element) => flattened([element]).some(({ states }) => states.has("focused")),
  readonly: (element) => element.interfaces.has("EditableText") ? !isEditable(element) : undefined,
};

function frameOf(target: Target, { one }: Finder): Rect {
  const { frame } = one(target);
  if (frame) return frame;
  throw guiProblem("assertion_unsupported", `${targetText(target)} has no place on the screen`);
}

const LOOKS: { [T in Expectation["type"]]?: (value: Of<Expectation, T>["value"], finder: Finder) => Look } = {
  text_visible(text, { view }) {
    const holds = view.elements.some((element) => textsOf(element).some((shown) => shown.includes(text)));
    return { holds, data: { text, visible: holds }, otherwise: `the application does not show ${quote(text)}` };
  },
  visible(target, { all }) {
    const visible = all(target).length > 0;
    return { holds: visible, data: { target, visible }, otherwise: `${targetText(target)} is not visible` };
  },
  visible_count({ target, count: expected }, { all }) {
    const actual = all(target).length;
    const wanted = counted(expected, "visible match", "visible matches");
    const otherwise = `expected ${wanted} of ${targetText(target)}, got ${actual}`;
    return { holds: actual === expected, data: { target, expected, actual }, otherwise };
  },
  value({ target, value: expected }, { one }) {
    const { value: actual, role } = one(target);
    if (actual === undefined) {
      throw guiProblem("assertion_unsupported", `${targetText(target)} is a ${role}, which tells no value`);
    }
    const otherwise = `expected ${targetText(target)} to have the value ${quote(expected)}, got ${quote(actual)}`;
    return { holds: actual === expected, data: { target, expected, actual }, otherwise };
  },
  state({ target, state, expected }, { one }) {
    const actual = STATE_READERS[state]?.(one(target));
    if (actual === undefined) {
      throw guiProblem("assertion_unsupported", `${targetText(target)} is neither ${state} nor ${STATES[state]}`);
    }
    const nameOf = (holds: boolean): string => holds ? state : STATES[state];
    const otherwise = `expected ${targetText(target)} to be ${nameOf(expected)}, but it is ${nameOf(actual)}`;
    return { holds: actual === expected, data: { target, state, expected, actual }, otherwise };
  },
  layout(value, finder) {
    const { target, relative_to, relation, tolerance_px } = value;
    const a = frameOf(target, finder);
    const b = frameOf(relative_to, finder);
    const matched = LAYOUT[relation](a, b, tolerance_px);
    const otherwise = `expected ${targetText(target)} ${relation} ${targetText(relative_to)}` +
      `${tolerance_px ? ` within ${tolerance_px} px` : ""}, but they are ${rectText(a)} and ${rectText(b)}`;
    return { holds: matched, data: { ...value, target_rect: a, relative_rect: b, matched }, otherwise };
  },
};

/** As a suite writes them. */
export const GUI_CONDITIONS: string[] = [
  ...["text", "visible", "hidden", "visible_count", "value", "layout"],
  ...Object.entries(STATES).filter(([state]) => state in STATE_READERS).flat(),
];

export async function look(expectation: Expectation, stage: Stage): Promise<Output> {
  const condition = conditionName(expectation);
  const judge = LOOKS[expectation.type];
  if (!judge || !GUI_CONDITIONS.includes(condition)) {
    throw guiProblem("assertion_unsupported", `${condition} cannot be expected of a desktop application`);
  }
  const view = await stage.desktop.view();
  const all = (target: Target): Element[] => findAll(target, view, stage);
  const finder = { view, all, one: (target: Target) => onlyOf(target, all(target)) };
  const { holds, data, otherwise } = judge(expectation.value as never, finder);
  // What is missing from a part of the tree is not shown to be hidden, nor counted right.
  if (view.isIncomplete && (!holds || expectation.type === "visible_count")) {
    throw guiProblem("snapshot_unavailable", "the application kept changing while it was being read");
  }
  if (holds) return output(`${condition} holds`, data);
  throw new Mismatch(expectation.type === "text_visible" ? expectation.type : condition, otherwise, data);
}
