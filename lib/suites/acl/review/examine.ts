/** The half of a verification that needs a browser: evidence of the repaired page, and the proof suite. */
import { Run } from "../../../run/run.ts";
import type { PageBridge } from "../context/bridge.ts";
import type { ContextNode } from "../context/protocol.ts";
import { runStep } from "../execute/step.ts";
import type { Evidence, Proof } from "../ledger/entries.ts";
import type { RepairRecord } from "../ledger/record.ts";
import { repairProblem } from "../ledger/states.ts";
import type { Target } from "../suite/action.ts";
import type { Scenario } from "../suite/read.ts";
import { locatorOf } from "../web/expectations.ts";
import type { WebSurface } from "../web/surface.ts";
import { expectsRemoval, isPlainText, quotedIn, readCandidate, targetOf, writeCandidate } from "./candidate.ts";
import { capture, lookOf, markedNodes, readPage } from "./evidence.ts";
import { openFreshBrowser, viewportOf, visit } from "./fresh.ts";
import { isTargetFound } from "./targets.ts";

/** The page has been seen to load by then, so a step that takes longer is waiting in vain. */
const PROOF_STEP_MS = 5000;
const MOST_EXPECTED = 10;

export interface Examination {
  findingId: string;
  /** The text of a suite that the assistant supplied. */
  candidate?: string;
  /** It is known to fail already, so evidence is all that is needed. */
  isLost: boolean;
}

export interface Examined {
  after: Evidence;
  targetFound: boolean;
  candidate: string | null;
  proof: Proof | null;
}

export interface Case extends Examination {
  record: RepairRecord;
  before: Evidence;
  /** The finding's address, with any secret in it. */
  url: string;
  /** The attempt's folder among the session's artifacts. */
  folder: string;
  live: WebSurface;
  /** The person's tab, if it is still on that page. */
  tab?: PageBridge;
}

/** The most lasting locator that our own driver, which names elements by its own rules, finds too. */
async function lastingTarget({ browser }: WebSurface, { locators }: ContextNode): Promise<Target[]> {
  const targets = locators.filter(isPlainText).map(targetOf);
  for (const target of targets) {
    if (await browser.tab.frame.ask("count", locatorOf(target)).catch(() => 0) > 0) return [target];
  }
  return targets.slice(0, 1);
}

async function generated({ record, url }: Case, fresh: WebSurface, nodes: readonly ContextNode[]): Promise<string> {
  const { finding } = record;
  const targets: Target[] = [];
  const expected = finding.target.kind === "node" ? MOST_EXPECTED : 1;
  for (const node of nodes.slice(0, expected)) targets.push(...await lastingTarget(fresh, node));
  const texts = quotedIn(finding);
  const criteria = finding.successCriteria?.trim();
  if (criteria && isPlainText(criteria) && await fresh.browser.tab.frame.ask("hasText", criteria)) texts.push(criteria);
  return writeCandidate(finding.id, { url, viewport: viewportOf(record), targets, texts });
}

/** Gives why the scenario failed, if it did. */
async function firstFailure(scenario: Scenario, fresh: WebSurface, signal: AbortSignal): Promise<string | undefined> {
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

/** A target in a dialog or a menu is not on a page that has just loaded, but a hot update shows in the person's tab. */
async function hasChangedInTab({ tab, record, before }: Case): Promise<boolean> {
  if (!tab) return false;
  const { whole, targets } = await readPage(tab, record);
  const isThere = isTargetFound(record.finding, markedNodes(record), { ...whole, nodes: targets });
  return isThere && lookOf(targets) !== before.look.target;
}

async function examineIn(fresh: WebSurface, given: Case, signal: AbortSignal): Promise<Examined> {
  const { record, before, url, folder, live, tab, isLost } = given;
  const { finding } = record;
  const { artifacts } = live;
  const marked = markedNodes(record);
  const supplied = given.candidate === undefined ? undefined : readCandidate(given.candidate, finding);
  let after = await capture(fresh, await visit(fresh, url, record, signal), record, `${folder}/after.png`);
  let targetFound = isTargetFound(finding, marked, after.context);
  if (!targetFound && tab && await hasChangedInTab(given)) {
    if (!supplied && !isLost) {
      const message = "the target shows only after something is done in the page, so no proof can be written for it";
      throw repairProblem("acl_required", message, "supply a suite that checks what a freshly loaded page can show");
    }
    const { context, contextSha256, screenshot, screenshotSha256 } = await capture(
      live,
      tab,
      record,
      `${folder}/after.png`,
    );
    after = { ...after, context, contextSha256, screenshot, screenshotSha256 };
    targetFound = true;
  }
  targetFound ||= supplied !== undefined && expectsRemoval(supplied, marked);
  if (isLost || !targetFound) return { after, targetFound, candidate: null, proof: null };
  if (!supplied && after.look.page === before.look.page) {
    const advice =
      "wait for the app to rebuild and verify again; for a repair that does not show, supply a proof suite";
    throw repairProblem("verify_not_ready", "the page looks just as it did before the repair", advice);
  }
  const text = given.candidate ?? await generated(given, fresh, after.context.nodes);
  const candidate = artifacts.redactor.text(text);
  const { path } = artifacts.write(`${folder}/regression.acl`, "text/plain", candidate);
  const failure = await firstFailure(supplied ?? readCandidate(text, finding), fresh, signal);
  const summary = artifacts.redactor.text(failure ?? "it passed in a fresh browser");
  return { after, targetFound, candidate, proof: { path, passed: failure === undefined, summary } };
}

export async function examine(given: Case, signal: AbortSignal): Promise<Examined> {
  const fresh = await openFreshBrowser(given.live, given.url, signal);
  try {
    return await examineIn(fresh, given, signal);
  } finally {
    await fresh.close();
  }
}
