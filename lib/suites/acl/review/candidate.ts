/** The suite that proves a repair: one that an assistant supplies, or one written from the finding. */
import { messageOf } from "../../../core/diagnostic.ts";
import { sortedJson } from "../../../core/json.ts";
import type { Finding } from "../context/findings.ts";
import { targetOf } from "../context/locators.ts";
import type { ContextNode } from "../context/protocol.ts";
import { repairProblem } from "../ledger/states.ts";
import { type Action, type Target, targetsOf } from "../suite/action.ts";
import { readSuite, type Scenario } from "../suite/read.ts";
import { stepBlock } from "../suite/write.ts";
import { blockText } from "../syntax/write.ts";

/** None of these changes anything in the app. */
const READ_ONLY: readonly Action["type"][] = [
  "snapshot",
  "wait",
  "assert",
  "screenshot",
  "viewport",
  "accessibility",
  "console",
  "page_errors",
];

function refuse(why: string): never {
  throw repairProblem("acl_invalid", `the proof suite ${why}`);
}

/** Any page loads in the end, so a wait for that proves nothing. */
function isExpectation(action: Action): boolean {
  return action.type === "assert" || (action.type === "wait" && action.condition.type !== "load");
}

/** Holds a suite to what a proof may do: open one page of the finding's origin, and look. */
export function readCandidate(text: string, finding: Finding): Scenario {
  let scenarios: Scenario[];
  try {
    scenarios = readSuite({ path: "<candidate>", text }, [], true).scenarios;
  } catch (thrown) {
    refuse(`cannot be read (give its text, not a path): ${messageOf(thrown)}`);
  }
  const [scenario] = scenarios;
  if (scenarios.length > 1 || scenario.surface !== "web" || scenario.setup) {
    refuse("is one web scenario, with no setup");
  }
  const actions = scenario.steps.map(({ action }) => action);
  const urls = actions.flatMap((action) => action.type === "navigate" ? [action.url] : []);
  const { origin } = new URL(finding.url);
  if (urls.length !== 1 || URL.parse(urls[0])?.origin !== origin) refuse(`must navigate once, to a page of ${origin}`);
  const other = scenario.steps.find(({ action }) => action.type !== "navigate" && !READ_ONLY.includes(action.type));
  if (other) refuse(`may only look at the page, and "${other.id}" is a ${other.name}`);
  const afterOpening = actions.slice(actions.findIndex(({ type }) => type === "navigate"));
  if (!afterOpening.some(isExpectation)) refuse("expects nothing of the page");
  return scenario;
}

/** Whether the suite expects each of these nodes to be gone, as a repair that removes them should. */
export function expectsRemoval({ steps }: Scenario, nodes: readonly ContextNode[]): boolean {
  const hidden = steps.filter((step) => (step.assertion_mode ?? step.wait_mode) === "hidden")
    .flatMap(({ action }) => targetsOf(action)).map((target) => sortedJson(target));
  const isHidden = ({ locators }: ContextNode): boolean =>
    locators.some((locator) => hidden.includes(sortedJson(targetOf(locator))));
  return nodes.length > 0 && nodes.every(isHidden);
}

/** A suite would fill `{{env.NAME}}` in, and so put a variable where the page chose. */
export function isPlainText(value: unknown): boolean {
  return !JSON.stringify(value).includes("{{");
}

/** What criteria put in double quotes. Words that the target had already may be the very ones that are to go. */
export function quotedIn({ successCriteria = "", context, target }: Finding): string[] {
  const before = [target.selectedText, ...context.nodes.flatMap(({ name, text }) => [name, text])];
  const phrases = [...successCriteria.matchAll(/["“]([^"“”]+)["”]/g)].map(([, phrase]) => phrase.trim());
  return phrases.filter((phrase) => phrase && isPlainText(phrase) && !before.some((text) => text?.includes(phrase)));
}

export interface Expected {
  url: string;
  viewport: { width: number; height: number };
  targets: Target[];
  texts: string[];
}

export function writeCandidate(findingId: string, { url, viewport, targets, texts }: Expected): string {
  const numbered = (stem: string, at: number): string => at === 0 ? stem : `${stem}-${at + 1}`;
  const shown: Target[] = targets.length > 0 ? targets : [{ type: "css", selector: "body" }];
  const steps = [
    stepBlock("window", { type: "viewport", ...viewport }),
    stepBlock("open", { type: "navigate", url: url.replaceAll("{", "%7B").replaceAll("}", "%7D") }),
    ...shown.map((value, at) =>
      stepBlock(numbered("target", at), { type: "wait", condition: { type: "visible", value } })
    ),
    ...texts.map((value, at) =>
      stepBlock(numbered("criteria", at), { type: "assert", expectation: { type: "text_visible", value } })
    ),
  ];
  const scenario = { name: "scenario", label: "regression", attributes: { surface: "web" }, blocks: steps };
  return blockText({ name: "suite", label: `repair-${findingId}`, attributes: { version: 1 }, blocks: [scenario] });
}
