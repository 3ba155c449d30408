/** The way in: a project with its environment, opened once for a command, from which plans are loaded and run. */
import { collecting, type Diagnostic, diagnosticKey, distinct, Problem, problem } from "../../core/diagnostic.ts";
import { type Source, throwErrors } from "../../core/diagnostic.ts";
import { kindOf, readSource, YAML_NAME } from "../../core/files.ts";
import { isLoopbackUrl } from "../../core/loopback.ts";
import { basename } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import { Credentials } from "../../environment/credentials.ts";
import type { Target } from "../../environment/target.ts";
import { EXIT_CODES, mayBeRunAgain, type Verdict } from "../../run/outcome.ts";
import type { Run, RunReport } from "../../run/run.ts";
import { checkAgainstEnvironments } from "./check/environment.ts";
import { loadPlan, readProject } from "./check/load.ts";
import { requireProjectVars } from "./check/plans.ts";
import { rowsOf } from "./check/rows.ts";
import { checkBaseUrls, requireRunnable } from "./check/runnable.ts";
import { nodesOf, type Plan } from "./compose/plan.ts";
import { Contracts } from "./contract/contracts.ts";
import { ExpressionFiles } from "./execute/files.ts";
import { Flow, type Surroundings, type Use } from "./execute/flow.ts";
import { PlanLogins } from "./execute/logins.ts";
import { type ExecuteOptions, executePlan, executeWithin } from "./execute/plan.ts";
import type { FuzzSettings } from "./format/fuzz.ts";
import { namesOf } from "./project/graph.ts";
import { archiveFolder, noManifest } from "./project/manifest.ts";
import { findPlan } from "./project/plans.ts";
import { Project } from "./project/project.ts";
import { type Settings, settled } from "./project/settings.ts";
import { openTarget } from "./project/target.ts";

/** What a workspace needs from the floors above it. */
export interface Hooks {
  /** Takes what is no reason to stop. */
  warn?(warnings: Diagnostic[]): void;
  /** Takes the lines of `--verbose-auth`. */
  logAuth?(line: string): void;
  /** Makes the fuzzer for a plan that asks for one. Without it, such a plan is refused. */
  prepareFuzzing?(workspace: Workspace, plan: Plan, settings: FuzzSettings): Promise<ExecuteOptions["fuzzer"]>;
  /** The command can do without a project, since it runs plans that may stand alone. */
  runsPlans?: boolean;
}

export interface PlanRun {
  report: RunReport;
  /** The raw state of the last attempt. */
  flow: Flow;
}

/** Makes the run of one attempt. It gets the run of the attempt before. */
export type NewRun = (previous?: Run) => Run;

const RERUN_WAIT_MS = 2000;

export class Workspace implements Surroundings {
  readonly project: Project;
  readonly target: Target;
  readonly contracts: Contracts;
  readonly files: ExpressionFiles;
  readonly logins: PlanLogins;
  /** As given, with every path absolute and every implied choice made. */
  readonly settings: Settings;
  #warned = new Set<string>();
  #prepared = new WeakSet<Plan>();
  /** How many calls of {@link sharingLogins} are under way. */
  #loginUsers = 0;

  /** Throws all that is wrong with the project and its environment together. */
  constructor(given: Settings = {}, readonly hooks: Hooks = {}) {
    const problems: Diagnostic[] = [];
    const { settings, manifest } = settled(given);
    const project = settings.noProject && hooks.runsPlans ? Project.none() : readProject(manifest, settings, problems);
    if (project && !project.hasTemplates) {
      throw problem("no-templates", "with no manifest, pass --templates FOLDER too");
    }
    const nodes = Object.keys(project?.graph.nodes ?? {});
    const credentials = new Credentials(hooks.logAuth);
    const target = collecting(problems, () => openTarget(manifest, nodes, settings, problems, credentials));
    throwErrors(problems);
    if (!project || !target) throw new Problem(problems);
    this.#warn(problems);
    const { environment } = target;
    this.project = project;
    this.target = target;
    this.settings = { ...settings, env: environment.file?.isMulti ? environment.name : undefined };
    this.contracts = new Contracts(project, given.oasValidate ?? environment.settings?.oasValidation);
    this.files = new ExpressionFiles(project.folder);
    this.logins = new PlanLogins({
      loadPlan: (path, span) => this.#loginPlan(readSource(path, span)),
      newFlow: (run, plan, use) => this.newFlow(run, plan, use),
      invocation: this.settings,
      environment,
      credentials,
    });
  }

  get updateSnapshots(): boolean {
    return this.settings.updateSnapshots ?? false;
  }

  /** The hosts that the graph's nodes go to, other than this machine. */
  remoteHosts(): string[] {
    const urls = Object.keys(this.project.graph.nodes).flatMap((node) => this.target.route(node).baseUrl ?? []);
    const remote = urls.filter((url) => !isLoopbackUrl(url));
    return [...new Set(remote.map((url) => URL.parse(url)?.host ?? "the server"))];
  }

  /** Where runs are kept. With no project they are kept only where `output` says. */
  archives(output?: string): string | undefined {
    return this.project.isNone && !output ? undefined : archiveFolder(output, () => this.project.manifest);
  }

  /** `reference` is a plan's name or path. `layers` are applied after those of the settings. */
  loadPlan(reference: string, layers: readonly string[] = []): Plan {
    if (this.project.isNone && !kindOf(reference) && !YAML_NAME.test(reference)) throw noManifest();
    const { name, path } = findPlan(this.project.manifest, reference);
    return this.planFrom(name, readSource(path), layers);
  }

  planFrom(name: string, source: Source, layers: readonly string[] = []): Plan {
    const { noMutations, data } = this.settings;
    const warnings: Diagnostic[] = [];
    const options = { layers: [...this.settings.layers ?? [], ...layers], noMutations, hasRows: data !== undefined };
    const plan = loadPlan(this.project, name, source, options, warnings);
    this.#warn(warnings);
    return plan;
  }

  /** Throws if a `--var` is read by neither the environment, nor `varsRead`, nor any other plan of the project. */
  requireKnownVars(varsRead: readonly string[]): void {
    const known = [...this.target.environment.file?.knownVars ?? [], ...varsRead];
    requireProjectVars(this.project, known, this.settings.vars ?? {});
  }

  /** The plan once for each of its data rows, or as it is if it has none. */
  async byRow(plan: Plan): Promise<Plan[]> {
    const { data, row: wanted } = this.settings;
    const rows = plan.row ? [plan.row] : await rowsOf(plan, data);
    const chosen = rows?.filter(({ name }) => wanted === undefined || name === wanted);
    if (wanted !== undefined && !chosen?.length) {
      const hint = suggestion(wanted, namesOf(rows ?? []), "rows");
      throw problem("unknown-row", `${plan.name} has no data row "${wanted}"${hint}`);
    }
    return chosen?.map((row) => ({ ...plan, row })) ?? [plan];
  }

  /** Loads what a plan needs, and throws what would stop it, before it sends anything. */
  async prepare(plan: Plan): Promise<void> {
    if (this.#prepared.has(plan)) return;
    throwErrors([...checkAgainstEnvironments(plan, [this.target.environment]), ...checkBaseUrls(plan, this.target)]);
    const warnings: Diagnostic[] = [];
    await this.contracts.prepare(nodesOf(plan), warnings);
    this.#warn(warnings);
    await this.files.prepare(plan);
    this.#prepared.add(plan);
  }

  newFlow(run: Run, plan: Plan, use?: Use): Flow {
    return new Flow(run, this, plan, use);
  }

  /** All the runs of `work` share their logins, whose cleanup follows it. A failure of that joins its `faults`. */
  async sharingLogins<T extends { faults: unknown[] }>(work: () => Promise<T>): Promise<T> {
    let result: T | undefined;
    this.#loginUsers++;
    try {
      result = await work();
      return result;
    } finally {
      this.#loginUsers--;
      const problems = this.#loginUsers === 0 ? await this.logins.finish() : [];
      result?.faults.push(...problems);
    }
  }

  /** Runs a prepared plan as the setup of a run that is under way. Its cleanup comes when that run ends. */
  async runWithin(run: Run, plan: Plan): Promise<{ verdict: Verdict; flow: Flow }> {
    run.defer(async () => {
      for (const { message } of await this.logins.finish()) run.noteLeftover({ reason: message });
    });
    const flow = this.newFlow(run, plan);
    return { verdict: await executeWithin(flow, this.settings), flow };
  }

  /**
   * Runs a plan, for each of its rows up to the first that does not pass, and again after a failure as often as the
   * settings allow. `watch` sees each attempt's state before it starts. Throws only before any request is sent.
   */
  async run(plan: Plan, newRun: NewRun, watch?: (flow: Flow) => void): Promise<PlanRun> {
    requireRunnable(plan, this.settings.stopAfter);
    const [first, ...others] = await this.byRow(plan);
    await this.prepare(plan);
    const { ran } = await this.sharingLogins(async () => {
      let ran = await this.#attempts(first, newRun, watch);
      for (const one of others) {
        if (EXIT_CODES[ran.report.result.outcome] === 0) ran = await this.#attempts(one, newRun, watch);
      }
      return { ran, faults: ran.report.faults };
    });
    return ran;
  }

  async #attempts(plan: Plan, newRun: NewRun, watch?: (flow: Flow) => void): Promise<PlanRun> {
    const { stopAfter, retries = 0 } = this.settings;
    const fuzzer = await this.#fuzzerFor(plan);
    const invocation = { ...this.settings, layers: plan.layers, row: plan.row?.name, updateSnapshots: undefined };
    for (let attempt = 1, run = newRun();; attempt++, run = newRun(run)) {
      const flow = this.newFlow(run, plan);
      watch?.(flow);
      const attempts = retries > 0 ? { attempt, totalAttempts: retries + 1 } : {};
      const report = await executePlan(flow, { ...attempts, invocation, stopAfter, fuzzer });
      if (attempt > retries || report.faults.length > 0 || !mayBeRunAgain(report.result)) return { report, flow };
      // An interrupt cuts the wait short, and the next attempt then ends as aborted before it sends anything.
      await run.clock.sleep(RERUN_WAIT_MS, run.signal).catch(() => {});
    }
  }

  async #loginPlan(source: Source): Promise<Plan> {
    const name = basename(source.path).replace(YAML_NAME, "");
    const plan = loadPlan(this.project, name, source, { noMutations: true });
    await this.prepare(plan);
    return plan;
  }

  async #fuzzerFor(plan: Plan): Promise<ExecuteOptions["fuzzer"]> {
    const { fuzz = {} } = this.settings;
    if (fuzz === false) return undefined;
    if (!fuzz.steps?.length && !plan.steps.some((step) => step.fuzz)) return undefined;
    if (!this.hooks.prepareFuzzing) throw problem("no-fuzzer", `the plan ${plan.name} cannot be fuzzed from here`);
    return await this.hooks.prepareFuzzing(this, plan, fuzz);
  }

  /** Each warning is passed on once, however many plans meet it. */
  #warn(warnings: readonly Diagnostic[]): void {
    const fresh = distinct(warnings).filter((found) => !this.#warned.has(diagnosticKey(found)));
    for (const found of fresh) this.#warned.add(diagnosticKey(found));
    if (fresh.length > 0) this.hooks.warn?.(fresh);
  }
}
