/** Each expectation, as one look at the page. */
import { Refused, webProblem } from "../../../transport/browser/failure.ts";
import type { Frame } from "../../../transport/browser/frame.ts";
import type { Locator } from "../../../transport/browser/page/protocol.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import type { Expectation, Target } from "../suite/action.ts";
import { conditionName, MOST_RENDERED_TEXTS } from "../suite/expectation.ts";
import { targetText } from "../suite/target.ts";
import { rectText, shareInView } from "../surface/geometry.ts";
import { countLook, equal, type Expected, layoutLook, type Look, stateLook, visibleLook } from "../surface/looks.ts";
import { Mismatch, type Output, output } from "../surface/surface.ts";

export function locatorOf(target: Target): Locator {
  if (target.type !== "automation_id" && target.type !== "visual_point") return target;
  throw webProblem("target_unsupported", `${targetText(target)} is for the GUI surface, not the web`);
}

const quote = JSON.stringify;

async function inView(frame: Frame, target: Target) {
  const { rect, viewport, samples } = await frame.ask("reach", locatorOf(target));
  const ratio = shareInView(rect, viewport);
  const where = `it is ${rectText(rect)}, and the viewport is ${viewport.width}×${viewport.height}`;
  return {
    ratio,
    samples,
    where,
    data: { target, target_rect: rect, viewport_rect: viewport, intersection_ratio: ratio },
  };
}

const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();

const LOOKS: { [T in Expectation["type"]]: (value: Expected<T>, tab: Tab) => Promise<Look> } = {
  async text_visible(text, { frame }) {
    const holds = await frame.ask("hasText", text);
    return { holds, data: { text, visible: holds }, otherwise: `the page does not show ${quote(text)}` };
  },
  async url(expected, { main }) {
    const actual = await main.ask("url");
    const otherwise = `expected the URL ${quote(expected)}, got ${quote(actual)}`;
    return { holds: actual === expected, data: { expected, actual }, otherwise };
  },
  visible: async (target, { frame }) => visibleLook(target, await frame.ask("count", locatorOf(target))),
  state: async (value, { frame }) => stateLook(value, await frame.ask("state", locatorOf(value.target), value.state)),
  value: async ({ target, value }, { frame }) =>
    equal(target, "the value", value, await frame.ask("value", locatorOf(target))),
  selected_values: async ({ target, values }, { frame }) =>
    equal(target, "the selection", values.toSorted(), (await frame.ask("selectedValues", locatorOf(target))).sort()),
  rendered_text: async ({ target, value }, { frame }) =>
    equal(target, "the text", tidy(value), await frame.ask("text", locatorOf(target))),
  rendered_texts: async ({ target, values }, { frame }) =>
    equal(target, "the texts", values.map(tidy), await frame.ask("texts", locatorOf(target), MOST_RENDERED_TEXTS)),
  visible_count: async (value, { frame }) => countLook(value, await frame.ask("count", locatorOf(value.target))),
  async layout(value, { frame }) {
    const [a, b] = await frame.ask("rects", locatorOf(value.target), locatorOf(value.relative_to));
    return layoutLook(value, a, b);
  },
  async in_viewport(target, { frame }) {
    const { ratio, where, data } = await inView(frame, target);
    return { holds: ratio > 0, data, otherwise: `${targetText(target)} is outside the viewport: ${where}` };
  },
  async viewport_coverage({ target, comparison, percent }, { frame }) {
    const { ratio, where, data } = await inView(frame, target);
    const actual_percent = Number((ratio * 100).toPrecision(9));
    const matched = comparison === "at_least" ? actual_percent >= percent : actual_percent <= percent;
    const otherwise = `expected ${comparison.replace("_", " ")} ${percent}% of ${targetText(target)} in view, ` +
      `got ${Number(actual_percent.toFixed(2))}%: ${where}`;
    return {
      holds: matched,
      data: { ...data, actual_percent, comparison, threshold_percent: percent, matched },
      otherwise,
    };
  },
  async pointer_reachable(target, { frame }) {
    const { samples, where, data } = await inView(frame, target);
    const reachable_samples = samples.filter((sample) => sample.reachable).length;
    const why = samples.length > 0 ? `it lands on other elements at all ${samples.length} points tried` : where;
    return {
      holds: reachable_samples > 0,
      data: { ...data, samples, sample_count: samples.length, reachable_samples },
      otherwise: `the pointer cannot reach ${targetText(target)}: ${why}`,
    };
  },
};

export async function look(expectation: Expectation, tab: Tab): Promise<Output> {
  const { holds, data, otherwise } = await LOOKS[expectation.type](expectation.value as never, tab);
  if (!holds) throw new Mismatch(conditionName(expectation), otherwise, data);
  return output(`${conditionName(expectation)} holds`, data);
}

/** Puts the target, as a suite writes it, before the reason for which it was refused. */
export function named(thrown: unknown): unknown {
  if (!(thrown instanceof Refused)) return thrown;
  const { locator, reason } = thrown.refusal;
  return new Refused({ ...thrown.refusal, reason: `${targetText(locator)} ${reason}` });
}
