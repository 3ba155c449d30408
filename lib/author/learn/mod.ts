/** `aat learn`: asks a server what its description leaves out, and writes what worked into the project. */
import { recoverRuns } from "../../suites/graph/mod.ts";
import type { LearnResult, OperationResult } from "./result.ts";
import { Session, type SessionOptions } from "./session.ts";
import type { Survey } from "./survey.ts";
import type { Runs } from "./trial/runs.ts";

export { Census, type Stray } from "./census/census.ts";
export type { LearnResult } from "./result.ts";
export { summaryLines } from "./summary.ts";
export { layoutOf, surveyOf } from "./survey.ts";
export { Runs } from "./trial/runs.ts";
export type { Adviser } from "./trial/search.ts";

/** What would be tried, and what would be left out. Nothing is sent, so no plan is known to pass. */
export function dryRun({ layout, leftOut }: Survey): LearnResult {
  const operations = layout.endpoints.map((endpoint): OperationResult => {
    const reason = leftOut.get(endpoint);
    return { operation: endpoint.operation.route, node: endpoint.name, state: reason ? "left-out" : "untried", reason };
  });
  const summary = { operations: operations.length, covered_before: 0, covered: 0, requests: 0, duration_ms: 0 };
  return {
    version: 1,
    summary,
    operations,
    written: [],
    departures: [],
    findings: [],
    set_aside: [],
    failing: [],
    problems: [],
  };
}

/** Sends the cleanups that failed once more, since what stood in their way may be gone. Gives what is still owed. */
async function stillOwed(
  { owing, options: { archives, signal } }: Runs,
  vars?: Record<string, string>,
): Promise<string[]> {
  const retries = owing.size > 0 ? recoverRuns(archives, [...owing.keys()], { signal, vars, listeners: [] }) : [];
  for await (const { run, state } of retries) if (state === "recovered") owing.delete(run);
  return [...owing].map(([run, reasons]) => `${reasons.join("; ")} (aat recover ${run} tries again)`);
}

export async function learn(survey: Survey, runs: Runs, options: SessionOptions): Promise<LearnResult> {
  const started = performance.now();
  const session = new Session(survey, runs, options);
  await session.run();
  const { notes, prover, coveredBefore } = session;
  const problems = [
    ...new Set(session.leftBehind),
    ...notes.problems,
    ...await stillOwed(runs, survey.workspace.settings.vars),
  ];
  const operations = survey.layout.endpoints.map((endpoint) => (
    { operation: endpoint.operation.route, node: endpoint.name, ...session.resultFor(endpoint) }
  ));
  const summary = {
    operations: operations.length,
    covered_before: coveredBefore.size,
    covered: prover.covered.size,
    requests: runs.requests,
    duration_ms: Math.round(performance.now() - started),
  };
  const departures = [...prover.departures].flatMap(([node, found]) => found.map((one) => ({ node, ...one })));
  return { version: 1, summary, operations, departures, ...notes, problems };
}
