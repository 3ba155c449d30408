/** The way in: a project with its environment, opened once for a command, from which plans are loaded and run. */
import { collecting, type Diagnostic, diagnosticKey, problem, type Source } from "../../core/diagnostic.ts";
import { throwErrors } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { resolve } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import { Credentials } from "../../environment/credentials.ts";
import type { OasMode } from "../../environment/format.ts";
import type { Target } from "../../environment/target.ts";
import type { Run, RunReport } from "../../run/run.ts";
import { nodesOf } from "./check/plan.ts";
import { loadPlan } from "./compose/instantiate.ts";
import type { Plan } from "./compose/plan.ts";
import { Contracts } from "./contract/contracts.ts";
import { Flow } from "./execute/flow.ts";
import { type ExecuteOptions, executePlan } from "./execute/plan.ts";
import type { FuzzSettings } from "./format/fuzz.ts";
import { findManifest } from "./project/manifest.ts";
import { findPlan } from "./project/plans.ts";
import { type Project, type ProjectPaths, readProject } from "./project/project.ts";
import { findAutoOverlay, openTarget, type TargetSettings } from "./project/target.ts";

/** Everything that chooses what runs. It is plain JSON, and an archive keeps it as `metadata.invocation`. */
export interface Settings extends ProjectPaths, TargetSettings {
  layers?: string[];
  oasValidate?: OasMode;
  noMutations?: boolean;
  stopAfter?: string;
  /** How many times to run a plan again after it fails. */
  retries?: number;
  /** `false` ignores the plans' own fuzz blocks. */
  fuzz?: FuzzSettings | false;
}

/** What a workspace needs from the floors above it. */
export interface Hooks {
  /** Takes what is no reason to stop. */
  warn?(warnings: Diagnostic[]): void;
  /** Takes the lines of `--verbose-auth`. */
  logAuth?(line: string): void;
  /** Makes the fuzzer for a plan that asks for one. Without it, such a plan is refused. */
  prepareFuzzing?(workspace: Workspace, plan: Plan, settings: FuzzSettings): Promise<ExecuteOptions["fuzzer"]>;
}

export interface PlanRun {
  report: RunReport;
  /** The raw state of the last attempt. */
  flow: Flow;
}

const RERUN_WAIT_MS = 2000;

export class Workspace {
  readonly project: Project;
  readonly target: Target;
  readonly contracts: Contracts;
  /** As given, with every path absolute and every implied choice made. */
  readonly settings: Settings;
  #warned = new Set<string>();

  /** Throws all that is wrong with the project and its environment together. */
  constructor(given: Settings = {}, readonly hooks: Hooks = {}) {
    const problems: Diagnostic[] = [];
    const manifest = findManifest(given.manifest);
    const settings = {
      ...given,
      manifest: manifest?.path,
      autoOverlay: given.autoOverlay ?? findAutoOverlay(manifest),
    };
    for (const key of ["graph", "templates", "domain", "envConfig", "overlay"] as const) {
      settings[key] &&= resolve(settings[key]);
    }
    const project = readProject(manifest, settings, problems);
    if (project && !project.hasTemplates) {
      throw problem("no-templates", "with no manifest, pass --templates FOLDER too");
    }
    const nodes = Object.keys(project?.graph.nodes ?? {});
    const target = collecting(
      problems,
      () => openTarget(manifest, nodes, settings, problems, new Credentials(hooks.logAuth)),
    );
    throwErrors(problems);
    this.#warn(problems);
    this.project = project!;
    this.target = target!;
    this.settings = { ...settings, env: this.target.environment.vars ? this.target.environment.name : undefined };
    this.contracts = new Contracts(
      this.project,
      given.oasValidate ?? this.target.environment.settings?.oasValidation,
    );
  }

  /** `reference` is a plan's name or path. `layers` are applied after those of the settings. */
  loadPlan(reference: string, layers: readonly string[] = []): Plan {
    const { name, path } = findPlan(this.project.manifest, reference);
    return this.planFrom(name, readSource(path), layers);
  }

  planFrom(name: string, source: Source, layers: readonly string[] = []): Plan {
    const warnings: Diagnostic[] = [];
    const options = { layers: [...this.settings.layers ?? [], ...layers], noMutations: this.settings.noMutations };
    const plan = loadPlan(this.project, name, source, options, warnings);
    this.#warn(warnings);
    return plan;
  }

  /**
   * Runs a plan, and again after a failure as often as the settings allow. `newRun` gets the run of the attempt before.
   * `watch` sees each attempt's state before it starts. Throws only before any request is sent.
   */
  async run(plan: Plan, newRun: (previous?: Run) => Run, watch?: (flow: Flow) => void): Promise<PlanRun> {
    const { stopAfter, retries = 0 } = this.settings;
    const ids = plan.steps.map(({ id }) => id);
    if (stopAfter !== undefined && !ids.includes(stopAfter)) {
      throw problem("unknown-step", `--stop-after: no step "${stopAfter}"${suggestion(stopAfter, ids, "steps")}`, {
        kind: "usage",
      });
    }
    const warnings: Diagnostic[] = [];
    await this.contracts.prepare(nodesOf(this.project, plan), warnings);
    this.#warn(warnings);
    const fuzzer = await this.#fuzzerFor(plan);
    const invocation = { ...this.settings, layers: plan.layers };
    for (let attempt = 1, run = newRun();; attempt++, run = newRun(run)) {
      const flow = new Flow(run, this.project, this.target, plan, this.contracts);
      const interrupt = run.signal;
      watch?.(flow);
      const attempts = retries > 0 ? { attempt, totalAttempts: retries + 1 } : {};
      const report = await executePlan(flow, { ...attempts, invocation, stopAfter, fuzzer });
      if (attempt > retries || report.faults.length > 0 || !["failed", "error"].includes(report.result.outcome)) {
        return { report, flow };
      }
      // An interrupt cuts the wait short, and the next attempt then ends as aborted before it sends anything.
      await run.clock.sleep(RERUN_WAIT_MS, interrupt).catch(() => {});
    }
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
    const fresh = warnings.filter((found) => {
      const key = diagnosticKey(found);
      return !this.#warned.has(key) && this.#warned.add(key);
    });
    if (fresh.length > 0) this.hooks.warn?.(fresh);
  }
}
