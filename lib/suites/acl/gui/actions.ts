/** What each action does in a desktop application. */
import { guiProblem } from "../../../transport/desktop/failure.ts";
import { BUTTONS, type Spot } from "../../../transport/desktop/input.ts";
import { topWindowOf } from "../../../transport/desktop/view.ts";
import { poll } from "../../../transport/patience.ts";
import type { Action, Condition, Expectation, Of, Target } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { Mismatch, type Output, output } from "../surface/surface.ts";
import { saveTree, screenshot, snapshot } from "./evidence.ts";
import { isChecked, look } from "./expectations.ts";
import { aim, spotFor, spotOn, type Stage } from "./stage.ts";
import { fill, insertText, press, type } from "./typing.ts";

const PIXELS_PER_LINE = 100;
const MOST_LINES = 50;

/** Ends a step that sent input. `verified` says whether its effect was read back. */
async function sent(summary: string, { desktop }: Stage, target?: Target, verified: boolean = false): Promise<Output> {
  await desktop.settle();
  const ref = target?.type === "ref" ? target.value : target?.type === "visual_point" ? target.snapshot : null;
  return output(target ? `${summary} ${targetText(target)}` : summary, { surface: "gui", target_ref: ref, verified });
}

function clicking(verb: string, button: number, count: number) {
  return async ({ target }: { target: Target }, stage: Stage): Promise<Output> => {
    await stage.input.click(await spotFor(target, stage), button, count);
    return await sent(verb, stage, target);
  };
}

async function checking({ type, target }: Of<Action, "check" | "uncheck">, stage: Stage): Promise<Output> {
  const wanted = type === "check";
  const element = await aim(target, stage);
  if (isChecked(element) === undefined && !element.states.has("indeterminate")) {
    throw guiProblem("target_unsupported", `${targetText(target)} cannot be checked, with the role ${element.role}`);
  }
  if (isChecked(element) === wanted) return await sent(`${type}ed`, stage, target, true);
  await stage.input.click(spotOn(element, target));
  await stage.desktop.settle();
  // A menu closes with its item, whose state can then no longer be read.
  const after = (await stage.desktop.view()).elements.find(({ address }) => address.join() === element.address.join());
  if (after && isChecked(after) !== wanted) {
    throw guiProblem("command_failed", `a click did not ${type} ${targetText(target)}`);
  }
  return await sent(`${type}ed`, stage, target, after !== undefined);
}

async function middleOfWindow({ desktop }: Stage): Promise<Spot> {
  const window = topWindowOf(await desktop.view());
  return spotOn(window, { type: "role", role: window.role, name: window.name });
}

async function wheel({ target, delta_x, delta_y, modifiers = [] }: Of<Action, "wheel">, stage: Stage): Promise<Output> {
  if (modifiers.length > 0 || (delta_x !== 0 && delta_y !== 0)) {
    throw guiProblem("wheel_unsupported", "on a desktop, the wheel turns along one axis and with no modifiers");
  }
  const vertical = delta_y < 0 ? BUTTONS.up : BUTTONS.down;
  const horizontal = delta_x < 0 ? BUTTONS.leftward : BUTTONS.rightward;
  const lines = Math.min(MOST_LINES, Math.ceil(Math.abs(delta_x + delta_y) / PIXELS_PER_LINE));
  const spot = target ? await spotFor(target, stage, { disabledToo: true }) : await middleOfWindow(stage);
  await stage.input.turnWheel(spot, delta_y === 0 ? horizontal : vertical, lines);
  return await sent(target ? "turned the wheel over" : "turned the wheel", stage, target);
}

async function waitFor({ type, value }: Condition, stage: Stage): Promise<Output> {
  if (type !== "text" && type !== "visible") {
    throw guiProblem("wait_unsupported", "a desktop application is waited for by text, visible or hidden");
  }
  const expectation: Expectation = type === "text" ? { type: "text_visible", value } : { type, value };
  const what = type === "text" ? `the text ${JSON.stringify(value)}` : targetText(value);
  const { patience } = stage.desktop;
  const seen = await poll(patience, () =>
    look(expectation, stage).catch((thrown) => {
      const isNotYet = thrown instanceof Mismatch || thrown.code === "test.driver.gui.snapshot_unavailable";
      if (!isNotYet) throw thrown;
      return undefined;
    }));
  if (!seen) throw guiProblem("wait_timeout", `waited ${patience.timeoutMs} ms in vain for ${what}`);
  return output(`waited for ${what}`, seen.data);
}

export const GUI_ACTIONS: { [T in Action["type"]]?: (action: Of<Action, T>, stage: Stage) => Promise<Output> } = {
  click: clicking("clicked", BUTTONS.left, 1),
  double_click: clicking("double-clicked", BUTTONS.left, 2),
  context_click: clicking("right-clicked", BUTTONS.right, 1),
  async hover({ target }, stage) {
    await stage.input.moveTo(await spotFor(target, stage, { disabledToo: true }));
    return await sent("hovered over", stage, target);
  },
  check: checking,
  uncheck: checking,
  fill: ({ target, value }, stage) => fill(target, value, stage).then(() => sent("filled", stage, target)),
  type: ({ target, value }, stage) => type(target, value, stage).then(() => sent("typed into", stage, target)),
  insert_text: ({ value }, stage) => insertText(value, stage).then(() => sent("inserted text", stage)),
  press: ({ key }, stage) => press(key, stage).then(() => sent(`pressed ${key}`, stage)),
  async drag({ source, target }, stage) {
    await stage.input.drag(await spotFor(source, stage), await spotFor(target, stage, { disabledToo: true }));
    return await sent(`dragged ${targetText(source)} to`, stage, target);
  },
  wheel,
  wait: ({ condition }, stage) => waitFor(condition, stage),
  snapshot: ({ interactive }, stage) => snapshot(interactive, stage),
  screenshot: ({ path }, stage) => screenshot(path, stage),
  accessibility: ({ path, interactive }, stage) => saveTree(path, interactive, stage),
};
