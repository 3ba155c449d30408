/** What fuzzing and exploring found, each fault with a way to the steps that show it. */
import type { Finding } from "../../../run/outcome.ts";
import type { RunView } from "../views/run.ts";
import { type Child, h } from "./dom.ts";
import { tile } from "./figures.ts";
import { copyButton, empty, pairs, stepLink } from "./parts.ts";
import { link, segment } from "./source.ts";

function command(text: string | undefined): Child {
  return text && [h("code", text), " ", copyButton("Copy", () => text)];
}

function fuzzCase({ finding, target, stepId, sent, got }: Finding, base: string): Child {
  return h("p", h("b", finding), ` in ${target}: `, stepLink(base, stepId, h("code", sent)), ` → ${got}`);
}

/** The ids of a sequence's steps share their start, such as `finding7/`, so the timeline can be filtered to them. */
function exploredSequence({ finding, target, stepId, explanation, sequence = [] }: Finding, base: string): Child {
  const prefix = stepId.slice(0, stepId.indexOf("/") + 1);
  return [
    h("p", h("b", finding), ` in ${target}: ${explanation}`),
    h("ol", sequence.map((line) => h("li", h("code", line)))),
    h("p", link("a", `${base}/steps/${segment(stepId)}?q=${segment(prefix)}`, "Show these steps")),
  ];
}

function card(found: Finding, base: string): Child {
  const { fails, explanation, got, shrunk, cases, curl, repeat, savedPlan } = found;
  const isExplored = explanation !== undefined;
  const facts = pairs([
    ["got", isExplored && got],
    ["shrunk", shrunk],
    [isExplored ? "seen in" : "cases", cases.length > 0 && cases.join(", ")],
    ["curl", command(curl)],
    ["repeat", command(repeat)],
    ["saved as", savedPlan && h("code", savedPlan)],
  ]);
  return h(`div.callout.${fails ? "bad" : "warn"}`, (isExplored ? exploredSequence : fuzzCase)(found, base), facts);
}

export function findings({ summary: { fuzz }, result: { findings = [] } }: RunView, base: string): Child {
  const counts = Object.entries(fuzz?.findings ?? {}).map(([name, count]) =>
    name === "ok" ? tile(count, "as expected", "good") : tile(count, name, "warn")
  );
  return [
    fuzz && h("div.tiles", tile(fuzz.cases, "cases"), counts),
    findings.length > 0 ? findings.map((found) => card(found, base)) : empty("Nothing was found."),
  ];
}
