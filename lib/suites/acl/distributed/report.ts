/** Holds a worker's report against its summary, the shard and the suite. A summary alone decides nothing. */
import { messageOf } from "../../../core/diagnostic.ts";
import { sortedJson } from "../../../core/json.ts";
import { decodeJson, type Fields, type Infer, integerFrom, listOf, oneOf } from "../../../core/shape/mod.ts";
import { optional, record, required, string } from "../../../core/shape/mod.ts";
import { countStatuses, decisiveFailure, worstStatus } from "../execute/results.ts";
import { type JobResult, REPORT_TYPE } from "../remote/jobs.ts";
import type { Scenario } from "../suite/read.ts";
import { invalidReport } from "./download.ts";

/** Only what a verdict needs is read, so other keys are passed over. */
function part<F extends Fields>(name: string, fields: F) {
  return record(name, fields, { ignored: /^/ });
}

const text = required(string, "");
const status = required(oneOf(["passed", "failed", "timed_out", "cancelled"]), "");
const failure = optional(part("an error", { code: text, message: text }), "");

const SCENARIO = part("a scenario", {
  id: text,
  surface: text,
  status,
  duration_ms: required(integerFrom(0), ""),
  steps: required(listOf(part("a step", { id: text, status, error: failure })), ""),
  error: failure,
  cleanup_error: failure,
});
export type ReportedScenario = Infer<typeof SCENARIO>;

const REPORT = part("a report", { run_id: text, suite: text, status, scenarios: required(listOf(SCENARIO), "") });

/** A pass means that each of the scenario's steps ran, and passed. */
function checkScenario(reported: ReportedScenario, { surface, steps }: Scenario): void {
  if (reported.surface !== surface) throw invalidReport(`the report has ${reported.id} on another surface`);
  if (reported.status !== "passed") return;
  const passed = reported.steps.filter((step) => step.status === "passed").map(({ id }) => id);
  const isWhole = passed.length === reported.steps.length && passed.join() === steps.map(({ id }) => id).join();
  if (!isWhole || decisiveFailure(reported)) {
    throw invalidReport(`the report passes ${reported.id}, but not all of its steps`);
  }
}

function decoded(bytes: Uint8Array): Infer<typeof REPORT> {
  try {
    return decodeJson(REPORT, JSON.parse(new TextDecoder().decode(bytes)));
  } catch (thrown) {
    throw invalidReport(`the report cannot be read: ${messageOf(thrown).split("\n")[0]}`);
  }
}

/** `wanted` are the shard's scenarios. Gives the result of each, in their order. */
export function verifyReport(
  bytes: Uint8Array,
  summary: JobResult,
  suiteName: string,
  wanted: readonly Scenario[],
): ReportedScenario[] {
  if (summary.report.media_type !== REPORT_TYPE) throw invalidReport("the report is of another media type");
  const report = decoded(bytes);
  if (report.suite !== suiteName || summary.suite !== suiteName) throw invalidReport("the report is of another suite");
  if (report.run_id !== summary.run_id) throw invalidReport("the report is of another run");
  if (report.status !== summary.status || report.status !== worstStatus(report.scenarios)) {
    throw invalidReport("the report's status is not that of its summary and its scenarios");
  }
  if (sortedJson(countStatuses(report.scenarios)) !== sortedJson(summary.scenarios)) {
    throw invalidReport("the report's counts are not those of its summary");
  }
  const byId = new Map(report.scenarios.map((scenario) => [scenario.id, scenario]));
  const results = wanted.map((scenario) => {
    const reported = byId.get(scenario.id);
    if (!reported) throw invalidReport(`the report leaves out ${scenario.id}`);
    checkScenario(reported, scenario);
    return reported;
  });
  if (report.scenarios.length > results.length) {
    throw invalidReport("the report holds more scenarios than were asked for");
  }
  return results;
}
