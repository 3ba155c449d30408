/** Decides whether a target's cases got as far as the code that they were meant to test. */
import { counted } from "../../core/text.ts";
import { statusMatches } from "../../transport/status.ts";
import type { FuzzCase } from "./case.ts";
import type { CaseResult, Trial } from "./trial.ts";

/** What a server, or a gateway in front of it, answers without having looked at a request's values. */
const TURNED_AWAY = [401, 402, 403, 404, 405, 407, 409, 410, 423, 502, 503, 504];

const UNCHANGED: FuzzCase = { id: "unchanged", mode: "edge", strategy: "unchanged", changes: [] };

/** The one refusal that all the cases got, if it may have had nothing to do with their values. */
function suspectStatus({ target: { block } }: Trial, answered: readonly CaseResult[]): number | undefined {
  const [{ status = 0, grpcCode }] = answered;
  if (status < 400 || answered.some((one) => one.status !== status)) return undefined;
  if (block.accept?.some((pattern) => statusMatches(pattern, status, grpcCode))) return undefined;
  const refusesValid = answered.some(({ fuzz }) => fuzz.finding === "rejected-valid");
  return refusesValid || TURNED_AWAY.includes(status) ? status : undefined;
}

/** Why these results do not show that the target was tested, if they do not. It may send one more request. */
export async function whyUntested(trial: Trial, results: readonly CaseResult[]): Promise<string | undefined> {
  const lost = results.filter(({ isLost }) => isLost);
  if (lost.length > 0) return `${lost.length} of ${counted(results.length, "case")} could not be sent: ${lost[0].got}`;
  const answered = results.filter(({ status }) => status !== undefined && status !== 429);
  if (answered.length === 0) return `no case was answered, other than with a 429: ${results[0].got}`;
  const status = suspectStatus(trial, answered);
  if (status === undefined) return undefined;
  const control = await trial.send(UNCHANGED, answered[0].fuzzCase.id);
  if (control.status !== undefined && control.status < 400) return undefined;
  return `every case got ${answered[0].got}, and the step's unchanged request then got ${control.got}`;
}
