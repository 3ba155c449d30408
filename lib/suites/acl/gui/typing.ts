/** The actions that put text into a desktop application, or press its keys. */
import {
  appendText,
  holdsNumber,
  isEditable,
  moveCaretToEnd,
  setNumber,
  setText,
  takesTextDirectly,
} from "../../../transport/desktop/editing.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import { isOnKeyboard, keystrokeOf } from "../../../transport/desktop/keys.ts";
import { type Element, windowOf } from "../../../transport/desktop/tree.ts";
import { topWindowOf } from "../../../transport/desktop/view.ts";
import type { Target } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { aim, spotFor, spotOn, type Stage } from "./stage.ts";

/** A password is known as one before it is sent. */
function admit(field: Element | undefined, text: string, { artifacts }: Stage): void {
  if (text.includes("\0")) throw guiProblem("input_invalid", "a field cannot hold the character U+0000");
  if (field?.role === "password text") artifacts.redactor.secrets.add(text);
}

function notTaken(target: Target): Error {
  return guiProblem("command_failed", `${targetText(target)} did not take the text`);
}

/** Clicks into a text field, as a user would, unless it has the focus. */
async function enter(field: Element, target: Target, { desktop, input }: Stage): Promise<void> {
  if (!isEditable(field)) {
    throw guiProblem("target_unsupported", `${targetText(target)} takes no text`);
  }
  if (field.states.has("focused")) return await input.focus(windowOf(field));
  await input.click(spotOn(field, target));
  await desktop.settle();
}

async function fillNumber(control: Element, target: Target, text: string, { desktop }: Stage): Promise<void> {
  const number = text.trim() === "" ? NaN : Number(text);
  if (!Number.isFinite(number)) throw guiProblem("input_invalid", `${targetText(target)} takes only a number`);
  const held = await setNumber(desktop, control, number);
  if (held !== number) throw guiProblem("input_invalid", `${targetText(target)} took ${held} in place of ${number}`);
}

async function retype(field: Element, text: string, { input }: Stage): Promise<void> {
  const window = windowOf(field);
  await input.press(window, "ctrl+a");
  await input.press(window, "BackSpace");
  if (text !== "") await input.type(window, text);
}

export async function fill(target: Target, text: string, stage: Stage): Promise<void> {
  if (target.type === "visual_point") {
    throw guiProblem("visual_action_unsupported", "fill needs an element; use type at a visual point");
  }
  const field = await aim(target, stage);
  admit(field, text, stage);
  if (holdsNumber(field)) return await fillNumber(field, target, text, stage);
  await enter(field, target, stage);
  if (!takesTextDirectly(field)) return await retype(field, text, stage);
  if (!await setText(stage.desktop, field, text)) throw notTaken(target);
}

/** Types wherever the caret is. */
export async function insertText(text: string, stage: Stage): Promise<void> {
  const view = await stage.desktop.view();
  admit(view.elements.findLast(({ states }) => states.has("focused")), text, stage);
  await stage.input.type(topWindowOf(view), text);
}

/** Appends to a field, or types after a click on a visual point. */
export async function type(target: Target, text: string, stage: Stage): Promise<void> {
  const { desktop, input } = stage;
  if (target.type === "visual_point") {
    await input.click(await spotFor(target, stage));
    await desktop.settle();
    return await insertText(text, stage);
  }
  const field = await aim(target, stage);
  admit(field, text, stage);
  await enter(field, target, stage);
  await moveCaretToEnd(desktop, field);
  if (isOnKeyboard(text) || !takesTextDirectly(field)) return await input.type(windowOf(field), text);
  if (!await appendText(desktop, field, text)) throw notTaken(target);
  await moveCaretToEnd(desktop, field);
}

export async function press(key: string, { desktop, input }: Stage): Promise<void> {
  const keystroke = keystrokeOf(key);
  if (!keystroke) throw guiProblem("input_invalid", `unknown key ${JSON.stringify(key)}`);
  await input.press(topWindowOf(await desktop.view()), keystroke);
}
