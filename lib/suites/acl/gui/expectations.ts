/** Each expectation, as one look at a desktop application. */
import { isEditable } from "../../../transport/desktop/editing.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import type { Rect } from "../../../transport/desktop/rect.ts";
import { type Element, flattened } from "../../../transport/desktop/tree.ts";
import type { View } from "../../../transport/desktop/view.ts";
import { type Expectation, type State, STATES, type Target } from "../suite/action.ts";
import { conditionName } from "../suite/expectation.ts";
import { targetText } from "../suite/target.ts";
import { countLook, equal, type Expected, layoutLook, type Look, stateLook, visibleLook } from "../surface/looks.ts";
import { Mismatch, type Output, output } from "../surface/surface.ts";
import { findAll, type Stage } from "./stage.ts";
import { onlyOf, textsOf } from "./targets.ts";

interface Finder {
  view: View;
  all(target: Target): Element[];
  one(target: Target): Element;
}

const CHECKABLE = ["check box", "check menu item", "radio button", "radio menu item", "toggle button", "switch"];
const FIELDS = ["text", "entry", "password text", "spin button"];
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
  readonly: (element) => FIELDS.includes(element.role) ? !isEditable(element) : undefined,
};

function frameOf(target: Target, { one }: Finder): Rect {
  const { frame } = one(target);
  if (frame) return frame;
  throw guiProblem("assertion_unsupported", `${targetText(target)} has no place on the screen`);
}

const LOOKS: { [T in Expectation["type"]]?: (value: Expected<T>, finder: Finder) => Look } = {
  text_visible(text, { view }) {
    const holds = view.elements.some((element) => textsOf(element).some((shown) => shown.includes(text)));
    return { holds, data: { text, visible: holds }, otherwise: `the application does not show ${quote(text)}` };
  },
  visible: (target, { all }) => visibleLook(target, all(target).length),
  visible_count: (value, { all }) => countLook(value, all(value.target).length),
  value({ target, value: expected }, { one }) {
    const { value: actual, role } = one(target);
    if (actual !== undefined) return equal(target, "the value", expected, actual);
    throw guiProblem("assertion_unsupported", `${targetText(target)} tells no value, with the role ${role}`);
  },
  state(value, { one }) {
    const { target, state } = value;
    const actual = STATE_READERS[state]?.(one(target));
    if (actual !== undefined) return stateLook(value, actual);
    throw guiProblem("assertion_unsupported", `${targetText(target)} is neither ${state} nor ${STATES[state]}`);
  },
  layout: (value, finder) => layoutLook(value, frameOf(value.target, finder), frameOf(value.relative_to, finder)),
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
