/** Writes a proof suite from what the repaired page shows, and runs one. */
import { Run } from "../../../run/run.ts";
import { targetOf } from "../context/locators.ts";
import type { ContextNode } from "../context/protocol.ts";
import { runStep } from "../execute/step.ts";
import type { Target } from "../suite/action.ts";
import type { Scenario } from "../suite/read.ts";
import { locatorOf } from "../web/expectations.ts";
import type { WebSurface } from "../web/surface.ts";
import { isPlainText, quotedIn, writeCandidate } from "./candidate.ts";
import type { Subject } from "./evidence.ts";
import { viewportOf } from "./fresh.ts";

/** The page has been seen to load by then, so a step that takes longer is waiting in vain. */
const PROOF_STEP_MS = 5000;
const MOST_EXPECTED = 10;

/** The most lasting locator that our own driver, which names elements by its own rules, finds too. */
async function lastingTarget({ browser }: WebSurface, { locators }: ContextNode): Promise<Target[]> {
  const targets = locators.filter(isPlainText).map(targetOf);
  for (const target of targets) {
    if (await browser.tab.frame.ask("count", locatorOf(target)).catch(() => 0) > 0) return [target];
  }
  return targets.slice(0, 1);
}

/** `nodes` are the targets, as the repaired page has them. */
export async function generatedProof(
  { record, url }: Subject,
  fresh: WebSurface,
  nodes: readonly ContextNode[],
): Promise<string> {
  const { finding } = record;
  const targets: Target[] = [];
  const expected = finding.target.kind === "node" ? MOST_EXPECTED : 1;
  for (const node of nodes.slice(0, expected)) targets.push(...await lastingTarget(fresh, node));
  // A field's label or placeholder is no part of the page's text, and the target's name has shown it already.
  const isName = (phrase: string): boolean =>
    nodes.some(({ name, text }) => name?.includes(phrase) && !text?.includes(phrase));
  const texts = quotedIn(finding).filter((phrase) => !isName(phrase));
  const criteria = finding.successCriteria?.trim();
  if (criteria && isPlainText(criteria) && await fresh.browser.tab.frame.ask("hasText", criteria)) texts.push(criteria);
  return writeCandidate(finding.id, { url, viewport: viewportOf(record), targets, texts });
}

/** Gives why the scenario failed, if it did. */
export async function runProof(
  scenario: Scenario,
  fresh: WebSurface,
  signal: AbortSignal,
): Promise<string | undefined> {
  const run = new Run({ signal });
  const { timeoutMs } = fresh;
  let failure: string | undefined = "it was interrupted";
  await run.perform({ language: "acl", planName: scenario.id, plannedSteps: scenario.steps.length }, async () => {
    const scene = { run, surface: fresh, signal, kind: "browser", lookup: () => undefined, taken: [] } as const;
    for (const step of scenario.steps) {
      fresh.timeoutMs = step.action.type === "navigate" ? timeoutMs : Math.min(timeoutMs, PROOF_STEP_MS);
      const { result: { error } } = await runStep(step, scene);
      if (!error) continue;
      failure = `${step.name} "${step.id}": ${error.message.split("\n")[0]}`;
      return { outcome: "failed", error: failure };
    }
    failure = undefined;
    return { outcome: "passed" };
  });
  signal.throwIfAborted();
  return failure;
}
