/** Reads an `expect` block: its one condition, and its stability window. */
import type { Attributes } from "../syntax/attributes.ts";
import { type Expectation, RELATIONS, type State, STATES } from "./action.ts";
import { readStableTarget, readTarget } from "./target.ts";

export const MOST_RENDERED_TEXTS = 256;
const MOST_TOLERANCE = 1024;
const MOST_SAMPLES = 1001;

export interface Stability {
  stable_for_ms: number;
  sample_interval_ms: number;
}

type Reader = (from: Attributes, key: string) => Expectation;

function stateReader(state: State): Reader {
  const takesRefs = state === "enabled" || state === "checked" || state === "selected";
  const noun = state.startsWith("focus") ? "focus" : "semantic_state";
  return (from, key) => {
    const target = takesRefs ? readTarget(from, key) : readStableTarget(from, key, noun);
    return { type: "state", value: { target, state, expected: key === state } };
  };
}

function coverageReader(comparison: "at_least" | "at_most", alwaysTrue: number): Reader {
  return (from, key) => {
    const percent = from.integer(key, 0, Infinity);
    if (percent > 100) from.refuse("viewport_coverage_percent_limit", key, "a percentage is at most 100");
    if (percent === alwaysTrue) from.refuse("viewport_coverage_threshold_trivial", key, "this is always true");
    const target = readStableTarget(from, "target", "viewport_coverage");
    return { type: "viewport_coverage", value: { target, comparison, percent } };
  };
}

const CONDITIONS: Record<string, Reader> = {
  text: (from, key) => ({ type: "text_visible", value: from.text(key) }),
  url: (from, key) => ({ type: "url", value: from.text(key) }),
  visible: (from, key) => ({ type: "visible", value: readTarget(from, key) }),
  hidden: (from, key) => ({ type: "visible", value: readStableTarget(from, key, key) }),
  in_viewport: (from, key) => ({ type: "in_viewport", value: readStableTarget(from, key, key) }),
  pointer_reachable: (from, key) => ({ type: "pointer_reachable", value: readStableTarget(from, key, key) }),
  ...Object.fromEntries(
    Object.entries(STATES).flatMap((pair) => pair.map((name) => [name, stateReader(pair[0] as State)])),
  ),
  value: (from, key) => ({ type: "value", value: { target: readTarget(from, "target"), value: from.text(key) } }),
  rendered_text: (from, key) => ({
    type: "rendered_text",
    value: { target: readTarget(from, "target"), value: from.text(key) },
  }),
  selected_values(from, key) {
    const values = from.texts(key).sort();
    if (new Set(values).size < values.length) from.refuse("selected_value_duplicate", key, "a value is listed twice");
    return { type: "selected_values", value: { target: readTarget(from, "target"), values } };
  },
  rendered_texts(from, key) {
    const values = from.texts(key);
    if (values.length > MOST_RENDERED_TEXTS) {
      from.refuse("rendered_texts_limit", key, `at most ${MOST_RENDERED_TEXTS} texts can be compared`);
    }
    return { type: "rendered_texts", value: { target: readStableTarget(from, "target", key), values } };
  },
  visible_count: (from, key) => ({
    type: "visible_count",
    value: { target: readStableTarget(from, "target", key), count: from.integer(key, 0, Infinity) },
  }),
  viewport_coverage_at_least: coverageReader("at_least", 0),
  viewport_coverage_at_most: coverageReader("at_most", 100),
  layout(from, key) {
    const [target, relative_to] = ["target", "relative_to"].map((name) => readStableTarget(from, name, key));
    const relation = from.choice(key, RELATIONS, "layout_relation");
    const tolerance_px = from.integer("tolerance_px", 0, Infinity, 0);
    if (tolerance_px > MOST_TOLERANCE) {
      from.refuse("layout_tolerance_limit", "tolerance_px", `the tolerance is at most ${MOST_TOLERANCE}`);
    }
    return { type: "layout", value: { target, relative_to, relation, tolerance_px } };
  },
};

export const EXPECT_CONDITIONS: string[] = Object.keys(CONDITIONS);

export function readExpectation(from: Attributes): Expectation {
  const key = from.condition(EXPECT_CONDITIONS);
  return CONDITIONS[key](from, key);
}

/** The name that a suite gives this condition, which is also the end of its error code. */
export function conditionName(expectation: Expectation): string {
  const { type, value } = expectation;
  if (type === "state") return value.expected ? value.state : STATES[value.state];
  return type === "viewport_coverage" ? `${type}_${value.comparison}` : type === "text_visible" ? "text" : type;
}

export function readStability(from: Attributes): Stability | undefined {
  const window = "stable_for_ms";
  const interval = "sample_interval_ms";
  if (!from.has(window)) {
    return from.has(interval) ? from.refuse("stability_duration_required", interval, `it needs ${window}`) : undefined;
  }
  const stable_for_ms = from.integer(window, 0, Infinity);
  if (stable_for_ms < 10 || stable_for_ms > 60_000) from.refuse("stability_range", window, "it must be 10 to 60000");
  const sample_interval_ms = from.integer(interval, 1, Infinity, Math.min(50, stable_for_ms));
  if (sample_interval_ms > stable_for_ms) from.refuse("stability_interval", interval, `it is longer than ${window}`);
  if (Math.ceil(stable_for_ms / sample_interval_ms) + 1 > MOST_SAMPLES) {
    from.refuse("stability_sample_limit", window, `this takes over ${MOST_SAMPLES} samples; raise ${interval}`);
  }
  return { stable_for_ms, sample_interval_ms };
}
