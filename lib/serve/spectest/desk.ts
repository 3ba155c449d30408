/** What the MCP server and the web UI can do with a SpecTest suite. Every path that they name must lie under a root. */
import { spectestModel } from "../../assist/model/stored.ts";
import { proposer } from "../../assist/scenarios.ts";
import { keyOfCall } from "../../author/spectest/catalog.ts";
import { type GenerateSettings, pathsIn } from "../../author/spectest/files.ts";
import { updateSuite } from "../../author/spectest/update.ts";
import { collecting, type Diagnostic, distinct, problem } from "../../core/diagnostic.ts";
import { eitherYaml, kindOf, readSource } from "../../core/files.ts";
import { isObject, type Json, parseJson, tryParseJson } from "../../core/json.ts";
import { dirname, join, resolve } from "../../core/path.ts";
import { diagnosticsText } from "../../core/place.ts";
import { Secrets } from "../../core/secrets.ts";
import { counted } from "../../core/text.ts";
import type { SuiteJob, SuiteView } from "../../report/pages/views/suite.ts";
import type { BatchEvent } from "../../run/batch/schedule.ts";
import { Redactor } from "../../run/redaction.ts";
import { readSuite, skipReasonOf, type Suite } from "../../suites/spectest/format.ts";
import { suiteHash } from "../../suites/spectest/hash.ts";
import { latestHash, type Log, logBeside, readLog } from "../../suites/spectest/log.ts";
import type { reportOf } from "../../suites/spectest/report.ts";
import { planOf, seedOf } from "../../suites/spectest/setups.ts";
import { confined, inside } from "../confine.ts";
import { Jobs } from "./jobs.ts";

export type SuiteReport = ReturnType<typeof reportOf>;

export interface RunRequest {
  file: string;
  /** `URL` or `alias=URL`. */
  targets: string[];
  composeFile?: string;
  triage: boolean;
  reportDir: string;
  onlyChanged: boolean;
}

export interface Watcher {
  onEvent(event: BatchEvent): void;
  onReport(report: SuiteReport): void;
}

/** Runs a suite as the command does, which hands it in. */
export type SuiteRunner = (request: RunRequest, signal: AbortSignal, watcher: Watcher) => Promise<void>;

export interface UpdateRequest {
  apis: readonly { server: string; path: string }[];
  output_dir?: string;
  requirements_path?: string;
}

interface OpenSuite {
  path: string;
  suite: Suite;
  log?: Log;
}

export const USUAL_SUITE = "tests/spectest.yaml";

function inspectionOf({ path, suite, log }: OpenSuite) {
  const { input, servers, apis, scenarios, setup = {} } = suite;
  const hash = suiteHash(suite);
  return {
    suite_path: path,
    suite_hash: hash,
    version: Number(suite.version),
    input,
    servers,
    api_count: apis.length,
    apis,
    scenario_count: scenarios.length,
    scenarios: scenarios.map((one) => ({
      id: one.id,
      name: one.name,
      setup: one.setup ?? [],
      steps: one.steps.length,
      skip: skipReasonOf(one),
    })),
    setup_count: Object.keys(setup).length,
    latest_update_n: log?.update?.length ?? 0,
    latest_log_hash: log ? latestHash(log) : "",
    integrity_match: log !== undefined && latestHash(log) === hash,
  };
}

/** For each operation that the suite lists, the scenarios that call it, themselves or in a setup. */
function coverageOf(suite: Suite): SuiteView["coverage"] {
  const callers = new Map(suite.apis.map((operation) => [operation, new Set<string>()]));
  for (const scenario of suite.scenarios.filter((one) => skipReasonOf(one) === undefined)) {
    for (const { written: { call } } of collecting([], () => planOf(suite, scenario)) ?? []) {
      callers.get(keyOfCall(call, suite.apis, suite.servers[0]) ?? "")?.add(scenario.id);
    }
  }
  return [...callers].map(([operation, ids]) => ({ operation, callers: [...ids] }));
}

export class SuiteDesk implements AsyncDisposable {
  readonly root: string;
  readonly jobs = new Jobs();

  constructor(root: string, private readonly runner: SuiteRunner) {
    if (kindOf(root) !== "folder") throw problem("dir-read", `cannot read ${root}: it is not a folder`);
    this.root = resolve(root);
  }

  path(written: string): string {
    return inside([this.root], resolve(this.root, written));
  }

  status(outputDir = "tests"): object {
    const { suite, log } = pathsIn(this.path(outputDir));
    const model = collecting([], spectestModel);
    const files = {
      suite_exists: kindOf(suite) === "file",
      suite_path: suite,
      log_exists: kindOf(log) === "file",
      log_path: log,
    };
    return {
      root: this.root,
      output_dir: dirname(suite),
      ...files,
      llm_available: model !== undefined,
      active_model: model?.model ?? "",
    };
  }

  /** The suite, and its log if it has one. */
  open(suitePath = USUAL_SUITE): OpenSuite {
    const path = this.path(eitherYaml(this.path(suitePath)));
    const logPath = this.path(logBeside(path));
    return { path, suite: readSuite(readSource(path)), log: kindOf(logPath) ? readLog(logPath) : undefined };
  }

  inspect(suitePath?: string): object {
    return inspectionOf(this.open(suitePath));
  }

  /** What the suite's page shows. */
  overview(suitePath: string): SuiteView {
    const opened = this.open(suitePath);
    return { ...inspectionOf(opened), coverage: coverageOf(opened.suite) };
  }

  folderOf(suitePath: string): string {
    return dirname(this.path(suitePath));
  }

  validate(suitePath = USUAL_SUITE): object {
    this.path(suitePath);
    const problems: Diagnostic[] = [];
    const { suite, log } = collecting(problems, () => this.open(suitePath)) ?? {};
    if (suite) collecting(problems, () => seedOf(suite));
    for (const scenario of suite?.scenarios ?? []) collecting(problems, () => suite && planOf(suite, scenario));
    const errors = distinct(problems).map((found) => diagnosticsText([found]));
    const isEdited = suite && log && suiteHash(suite) !== latestHash(log);
    return {
      valid: errors.length === 0,
      errors,
      warnings: isEdited ? ["the suite was edited after its log was last written"] : [],
    };
  }

  startRun(request: RunRequest): SuiteJob {
    const file = this.path(request.file);
    const reportDir = this.path(request.reportDir);
    const composeFile = request.composeFile && this.path(request.composeFile);
    return this.jobs.start("run", async (job, signal) => {
      let report: SuiteReport | undefined;
      const onEvent = (event: BatchEvent): void => {
        if (event.type === "batch-start") job.result = { batch_id: event.batchId };
        if (event.type !== "job-end") return;
        const { planName, outcome, error } = event.row;
        job.events.push({
          at: new Date().toISOString(),
          message: `${planName}: ${outcome}${error ? ` (${error})` : ""}`,
        });
      };
      await this.runner({ ...request, file, reportDir, composeFile }, signal, {
        onEvent,
        onReport: (given) => (report = given),
      });
      signal.throwIfAborted();
      const { records: _, ...summary } = report ?? { records: [], failed_scenarios: 0 };
      job.result = { report_path: join(reportDir, "report.json"), ...summary };
      if (summary.failed_scenarios > 0) {
        throw problem("scenarios-failed", `${counted(summary.failed_scenarios, "scenario")} failed`, {
          kind: "runtime",
        });
      }
    });
  }

  readReport(path = "reports/report.json"): { report_path: string; report: Json } {
    if (kindOf(this.path(path)) !== "file") throw problem("file-not-found", `there is no report at ${path}`);
    // `readSource` would count the report as an input, which no later run may then write over.
    const report = tryParseJson(Deno.readTextFileSync(this.path(path)));
    if (!isObject(report) || !("total_scenarios" in report)) {
      throw problem("bad-report", `${path} is not a report of a SpecTest run`);
    }
    return { report_path: this.path(path), report };
  }

  async planUpdate(request: UpdateRequest) {
    const settings = this.#settings(request);
    const { diff, impact, actions } = await confined([this.root], () => updateSuite({ ...settings, dryRun: true }));
    return { output_dir: settings.output, diff, impact, planned_actions: actions, dry_run: true };
  }

  startUpdate(request: UpdateRequest): SuiteJob {
    const settings = this.#settings(request);
    const model = spectestModel();
    return this.jobs.start("update", async (job, signal) => {
      const propose = model && proposer(model, signal);
      const { diff, impact, actions, suiteChanged, updateNumber, usedModel } = await confined(
        [this.root],
        () => updateSuite({ ...settings, propose }),
      );
      job.events.push(...actions.map((message) => ({ at: new Date().toISOString(), message })));
      job.result = {
        output_dir: settings.output,
        suite_changed: suiteChanged,
        update_n: updateNumber,
        llm_used: usedModel,
        diff,
        impact,
      };
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.jobs.cancelAll();
  }

  #settings({ apis, output_dir = "tests", requirements_path }: UpdateRequest): GenerateSettings {
    return {
      apis: apis.map(({ server, path }) => `${server}=${this.path(path)}`),
      requirements: requirements_path ? this.path(requirements_path) : undefined,
      output: this.path(output_dir),
    };
  }
}

/** A part of a suite or of its log, with every value that is named like a credential hidden. */
export function withoutSecrets<T extends object>(value: T): T {
  const redactor = new Redactor(new Secrets());
  redactor.learn(parseJson(JSON.stringify(value)));
  return redactor.record(value);
}
