/** `agent run`: a model drives the browser, and fixed steps then judge the page. Only they can make it succeed. */
import { problem } from "../../../core/diagnostic.ts";
import { join, resolve } from "../../../core/path.ts";
import type { Verdict } from "../../../run/outcome.ts";
import type { Run, RunReport } from "../../../run/run.ts";
import type { BrowserOptions } from "../../../transport/browser/browser.ts";
import { CANCELLED, failureOf } from "../execute/results.ts";
import { lookupIn } from "../execute/scenario.ts";
import { runStep, type Scene } from "../execute/step.ts";
import { type Connection, learnCredential } from "../provider/connection.ts";
import { PROMPT_VERSION } from "../provider/planner.ts";
import type { Action } from "../suite/action.ts";
import { filled } from "../suite/placeholders.ts";
import { Artifacts } from "../surface/artifacts.ts";
import type { Output } from "../surface/surface.ts";
import { WebSurface } from "../web/surface.ts";
import type { AgentRunConfig } from "./config.ts";
import { agentErrorOf, agentProblem, type AgentReport, RUN_PROTOCOL, statusAfter } from "./report.ts";
import { checkPage, takeTurns } from "./turns.ts";

export interface AgentRunOptions {
  connection: Connection;
  browser: BrowserOptions;
  commandTimeoutMs: number;
}

/** Holds a run's evidence, and by default its report. */
export function agentRunFolder({ id }: Run): string {
  return resolve(".a3s-test/agent-runs", id);
}

function blankReport({ span, url, policy, provider }: AgentRunConfig, run: Run): AgentReport {
  return {
    protocol: RUN_PROTOCOL,
    run_id: run.id,
    config: span.source.path,
    surface: "web",
    initial_url: url,
    allowed_origins: policy.origins,
    allowed_domains: policy.domains,
    started_at_ms: Date.now(),
    finished_at_ms: Date.now(),
    result: {
      provider: { provider: provider.name, model: provider.model },
      prompt_version: PROMPT_VERSION,
      status: "failed",
      summary: null,
      usage: { input_tokens: 0, output_tokens: 0, cost_microusd: 0 },
      turns: [],
      error: null,
    },
    verification: [],
    cleanup_error: null,
  };
}

async function verify({ verification }: AgentRunConfig, scene: Scene, report: AgentReport): Promise<void> {
  for (const step of verification) {
    const { id, output, error } = (await runStep(step, scene)).result;
    report.verification.push({ id, output, error });
    if (!error) continue;
    scene.signal.throwIfAborted();
    throw agentProblem(
      "verification_failed",
      `the model finished, but "${id}" failed: ${error.message.split("\n")[0]}`,
    );
  }
}

async function drive(
  config: AgentRunConfig,
  options: AgentRunOptions,
  run: Run,
  report: AgentReport,
  signal: AbortSignal,
) {
  const { policy, span } = config;
  const lookup = lookupIn(run);
  // A variable that is missing shows before the model is paid.
  for (const { action } of config.verification) filled(action, lookup);
  const artifacts = new Artifacts(join(agentRunFolder(run), "artifacts"), "web", run.redactor);
  const browser = { ...options.browser, hosts: policy.hosts, admits: policy.admits.bind(policy) };
  const surface = await WebSurface.open(browser, artifacts, { signal, timeoutMs: options.commandTimeoutMs });
  const scene: Scene = { run, surface, signal, kind: "browser", lookup, taken: [] };
  async function act(id: string, action: Action): Promise<Output> {
    const step = { id, name: action.type === "assert" ? "expect" : action.type, span, action };
    // What a model writes is text. It must not read our environment through {{env.NAME}}.
    const { output, error } = (await runStep(step, { ...scene, lookup: () => undefined })).result;
    if (output && !error) return output;
    signal.throwIfAborted();
    await checkPage({ surface, signal, config });
    throw problem(error?.code ?? "test.run.internal", error?.message ?? `${id} gave nothing`);
  }
  try {
    await act("open-page", { type: "navigate", url: config.url });
    const deadline = report.started_at_ms + config.timeout_ms;
    const course = { config, connection: options.connection, surface, signal, deadline, result: report.result, act };
    report.result.summary = await takeTurns(course);
    await checkPage(course);
    await verify(config, scene, report);
    await checkPage(course);
  } finally {
    report.cleanup_error = await surface.close().then(() => null, failureOf);
  }
  if (report.cleanup_error) throw agentProblem("cleanup_failed", `cleanup failed: ${report.cleanup_error.message}`);
}

/** The report is redacted. `ending` is that of the shared run. */
export async function runAgent(
  config: AgentRunConfig,
  options: AgentRunOptions,
  run: Run,
): Promise<{ report: AgentReport; ending: RunReport }> {
  const report = blankReport(config, run);
  const { result } = report;
  learnCredential(options.connection, run.secrets);
  run.secrets.addUrl(config.url);
  async function work(): Promise<Verdict> {
    const deadline = new AbortController();
    const late = agentProblem("timeout", `the run's ${config.timeout_ms} ms ran out`);
    const timer = setTimeout(() => deadline.abort(late), config.timeout_ms);
    try {
      await drive(config, options, run, report, AbortSignal.any([run.signal, deadline.signal]));
      result.status = "succeeded";
      return { outcome: "passed" };
    } catch (thrown) {
      result.error = run.signal.aborted ? { ...CANCELLED, retryable: false } : agentErrorOf(thrown);
      result.status = statusAfter(result.error);
      return { outcome: "failed", error: result.error.message.split("\n")[0], errorCode: result.error.code };
    } finally {
      clearTimeout(timer);
    }
  }
  const ending = await run.perform({ language: "acl", planName: config.id, file: report.config }, work);
  report.finished_at_ms = Date.now();
  return { report: run.redactor.record(report), ending };
}
