/** What needs a browser in a repair: the page before the edits, the page after them, and the proof. */
import type { Problem } from "../../../core/diagnostic.ts";
import type { Baseline, Evidence, Proof } from "../ledger/entries.ts";
import { currentAttempt, type RepairRecord } from "../ledger/record.ts";
import { repairProblem } from "../ledger/states.ts";
import type { WebSurface } from "../web/surface.ts";
import { expectsRemoval, readCandidate } from "./candidate.ts";
import { capture, errorsOf, markedNodes, type Reading, readPage, type Subject } from "./evidence.ts";
import { attemptFolder, visit, withFreshBrowser } from "./fresh.ts";
import { lookOf, pageLookOf } from "./look.ts";
import { generatedProof, runProof } from "./proof.ts";
import { isTargetFound } from "./targets.ts";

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

/** How the target looks, if it is there. */
function targetLook({ whole, targets }: Reading, record: RepairRecord): string | undefined {
  const isThere = isTargetFound(record.finding, markedNodes(record), { ...whole, nodes: targets });
  return isThere ? lookOf(targets) : undefined;
}

export function baselineOf(subject: Subject, signal: AbortSignal): Promise<Baseline> {
  const { record, tab } = subject;
  return withFreshBrowser(subject, signal, async (fresh) => {
    const reading = await visit(fresh, subject, signal);
    const hasTarget = targetLook(reading, record) !== undefined;
    const lookInTab = tab && !hasTarget ? targetLook(await readPage(tab, record), record) : undefined;
    return { look: pageLookOf(reading.whole.nodes, reading.targets), errors: errorsOf(fresh), hasTarget, lookInTab };
  });
}

/** These refusals record nothing, so they cost no attempt. */
function notReady(message: string, advice: string): Problem {
  return repairProblem("verify_not_ready", message, advice);
}

/** A target in a dialog or a menu is never on a page that has just loaded. The person's tab must show its repair. */
async function tabWithRepair({ tab, record }: Subject, baseline: Baseline, candidate?: string): Promise<Reading> {
  const why = "the target shows only after something is done in the page";
  if (candidate === undefined) {
    const advice = "supply a proof suite that checks what a freshly loaded page can show";
    throw repairProblem("acl_required", `${why}, so no proof can be written for it`, advice);
  }
  const reading = tab && await readPage(tab, record);
  const look = reading && targetLook(reading, record);
  if (reading && look !== undefined && look !== baseline.lookInTab) return reading;
  const advice = "bring it up in the session's tab, as it is after the repair, and verify again";
  throw notReady(`${why}, and the session's tab does not show it repaired`, advice);
}

async function examineIn(
  fresh: WebSurface,
  subject: Subject,
  { candidate, isLost }: Examination,
  signal: AbortSignal,
): Promise<Examined> {
  const { record, live } = subject;
  const { finding } = record;
  const { artifacts } = live;
  const baseline = currentAttempt(record)?.baseline;
  const image = `${attemptFolder(record)}/after.png`;
  const marked = markedNodes(record);
  const supplied = candidate === undefined ? undefined : readCandidate(candidate, finding);
  const reading = await visit(fresh, subject, signal);
  let after = await capture(subject, fresh, reading, image);
  let targetFound = isTargetFound(finding, marked, after.context) ||
    (supplied !== undefined && expectsRemoval(supplied, marked));
  if (!targetFound && !isLost && baseline?.hasTarget === false) {
    const inTab = await capture(subject, live, await tabWithRepair(subject, baseline, candidate), image);
    // The tab's errors are those of the whole session.
    after = { ...inTab, consoleErrors: after.consoleErrors, pageErrors: after.pageErrors, errors: after.errors };
    targetFound = true;
  }
  if (isLost || !targetFound) return { after, targetFound, candidate: null, proof: null };
  if (!supplied && pageLookOf(reading.whole.nodes, reading.targets) === baseline?.look) {
    const advice =
      "wait for the app to rebuild and verify again; for a repair that does not show, supply a proof suite";
    throw notReady("the page looks just as it did when the finding was claimed", advice);
  }
  const text = candidate ?? await generatedProof(subject, fresh, after.context.nodes);
  const shown = artifacts.redactor.text(text);
  const { path } = artifacts.write(`${attemptFolder(record)}/regression.acl`, "text/plain", shown);
  const failure = await runProof(supplied ?? readCandidate(text, finding), fresh, signal);
  const summary = artifacts.redactor.text(failure ?? "it passed in a fresh browser");
  return { after, targetFound, candidate: shown, proof: { path, passed: failure === undefined, summary } };
}

export function examine(subject: Subject, examination: Examination, signal: AbortSignal): Promise<Examined> {
  const { finding: { id }, status } = subject.record;
  if (status !== "verifying") throw repairProblem("state_changed", `"${id}" is now ${status}`);
  return withFreshBrowser(subject, signal, (fresh) => examineIn(fresh, subject, examination, signal));
}
