/** One `aat learn`: run the plans that there are, try what they miss, write what worked, and prove it by running it. */
import { problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { Random } from "../../core/random.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { listPlans, type PlanEntry } from "../../suites/graph/project/mod.ts";
import type { Endpoint } from "./api/endpoint.ts";
import { Knowledge } from "./api/knowledge.ts";
import { refusalOf, textOf } from "./guess/refusal.ts";
import { PlanKeeper } from "./keeper.ts";
import { type Proof, Prover } from "./prove.ts";
import type { Notes, OperationResult } from "./result.ts";
import type { Survey } from "./survey.ts";
import { withSources } from "./trial/call.ts";
import { discover, type Discovered } from "./trial/discover.ts";
import type { Runs } from "./trial/runs.ts";
import { type Adviser, FATAL } from "./trial/search.ts";
import { Watch } from "./trial/watch.ts";
import { PlanFiles } from "./write/files.ts";
import { ProjectEditor } from "./write/graph.ts";
import { Script } from "./write/script.ts";

export interface SessionOptions {
  /** Opens the project as it is on disk now, in a mode that only warns of contract violations. */
  open(): Workspace;
  adviser?: Adviser;
  /** Takes the stage, and what it is working on. */
  onProgress(stage: string, subject: string): void;
}

export class Session {
  readonly notes: Notes = {
    written: [],
    findings: [],
    set_aside: [],
    failing: [],
    problems: [],
  };
  readonly prover: Prover;
  coveredBefore = new Set<Endpoint>();
  #knowledge: Knowledge;
  #watch: Watch;
  #files: PlanFiles;
  #editor: ProjectEditor;
  #keeper: PlanKeeper;
  /** Why an endpoint is in no plan. */
  #reasons = new Map<Endpoint, string>();

  constructor(readonly survey: Survey, readonly runs: Runs, readonly options: SessionOptions) {
    const { workspace, layout, generated, planFolders } = survey;
    this.#knowledge = new Knowledge(layout);
    this.#watch = new Watch(workspace, this.#knowledge, runs);
    this.prover = new Prover(workspace, layout, runs);
    this.#files = new PlanFiles(workspace.project.folder, planFolders[0], generated);
    this.#editor = new ProjectEditor(workspace.project, generated);
    this.#keeper = new PlanKeeper({
      prover: this.prover,
      watch: this.#watch,
      files: this.#files,
      notes: this.notes,
      reasons: this.#reasons,
      mended: this.#editor.mended,
      allowed: survey.allowed,
      onProgress: options.onProgress,
    });
  }

  /** Writes nothing if it is interrupted before it has finished trying. */
  async run(): Promise<void> {
    const { survey: { workspace }, runs: { options: { signal } }, prover } = this;
    const { failed, leaky, wanted, discovered } = await workspace.sharingLogins(async () => {
      const failed = await this.#runExisting();
      const leaky = await this.#keeper.findLeaky();
      this.coveredBefore = prover.covered;
      const wanted = new Set(this.survey.permitted).difference(prover.covered);
      const discovered = await this.#discover(wanted);
      return { failed, leaky: [...leaky, ...await this.#keeper.findLeaky()], wanted, discovered, faults: [] };
    });
    if (signal.aborted) return;
    for (const [endpoint, { reason }] of discovered.searches) this.#reasons.set(endpoint, reason);
    this.#editor.writeLessons(this.#knowledge, wanted);
    if (this.#editor.changed.size > 0) prover.workspace = this.options.open();
    await prover.workspace.sharingLogins(async () => {
      for (const [entry, proof] of failed) await this.#keeper.settle(entry, proof);
      for (const story of discovered.stories) await this.#keeper.keep(story);
      const newlyLeaky = await this.#keeper.findLeaky();
      for (const { plan, reason } of [...leaky, ...newlyLeaky]) this.#keeper.setAside(plan, reason);
      if (newlyLeaky.length > 0) await this.#keeper.proveWrittenAgain();
      return { faults: [] };
    });
    this.#writeFindings(discovered);
    this.#editor.pin(
      new Map([...prover.departures].map(([node, found]) => [node, found.map(({ message: _, ...pin }) => pin)])),
    );
    this.notes.written.push(...[...this.#editor.changed].map((path) => this.#files.shown(path)));
    this.notes.problems.push(...this.#editor.failures);
  }

  /** What is, or may be, still on the server. */
  get leftBehind(): readonly string[] {
    return this.#knowledge.leftBehind;
  }

  resultFor(endpoint: Endpoint): Pick<OperationResult, "state" | "reason"> {
    if (this.prover.covered.has(endpoint)) return { state: this.coveredBefore.has(endpoint) ? "covered" : "learnt" };
    const leftOut = this.survey.leftOut.get(endpoint);
    if (leftOut) return { state: "left-out", reason: leftOut };
    return { state: "failed", reason: this.#knowledge.barred.get(endpoint) ?? this.#reasons.get(endpoint) };
  }

  /** Gives those that failed. Throws if the server cannot be reached or refuses the credential, since then all would. */
  async #runExisting(): Promise<Map<PlanEntry, Proof>> {
    const failed = new Map<PlanEntry, Proof>();
    const run = async (entry: PlanEntry, watch?: Watch): Promise<void> => {
      this.options.onProgress("Running the plans that there are", entry.name);
      const proof = await this.prover.prove(entry.name, readSource(entry.path), watch);
      if (proof.outcome !== "failed") return;
      if (proof.errorCode && FATAL.includes(proof.errorCode)) throw problem(proof.errorCode, proof.reason);
      failed.set(entry, proof);
    };
    const entries = listPlans(this.survey.planFolders, this.#files.folder);
    const { ours = [], theirs = [] } = Object.groupBy(
      entries,
      ({ path }) => this.#files.isUnedited(path) ? "ours" : "theirs",
    );
    // What a person's plan leaves on the server then counts as having been there before.
    for (const entry of theirs) await run(entry);
    await this.#watch.begin();
    for (const entry of ours) await run(entry, this.#watch);
    const { statuses } = this.prover;
    const total = statuses.values().reduce((sum, count) => sum + count, 0);
    const refused = (statuses.get(401) ?? 0) + (statuses.get(403) ?? 0);
    if (refused * 2 > total) {
      throw problem(
        "auth-failed",
        `the server answered ${refused} of ${total} requests with 401 or 403, so nothing was changed`,
        {
          advice: "check the credential in the environment file",
        },
      );
    }
    if (total > 0 && statuses.get(404) === total) {
      throw problem("not-found", "the server answered every request with 404, so nothing was changed", {
        advice: "check the base URL",
      });
    }
    return failed;
  }

  #discover(wanted: ReadonlySet<Endpoint>): Promise<Discovered> {
    const { survey, runs, options: { adviser, onProgress } } = this;
    return discover({
      ...survey,
      runs,
      watch: this.#watch,
      wanted,
      adviser,
      knowledge: this.#knowledge,
      random: new Random(runs.options.seed),
      onFamily: ({ shape }, round) => onProgress(`Asking the server, round ${round}`, shape),
    });
  }

  #writeFindings({ searches }: Discovered): void {
    for (const [{ name, operation }, { crash }] of searches) {
      if (!crash) continue;
      const reason = `${crash.status} ${textOf(refusalOf(crash.status, crash.body ?? ""))}`.trim();
      const plan = new Script(withSources(crash), this.prover.workspace.project).plan(
        `${operation.route} must not answer with a 5xx`,
      );
      const path = this.#files.writeAside("findings", name, `The server answered ${reason}`, plan);
      this.notes.findings.push({ operation: operation.route, reason, plan: this.#files.shown(path) });
    }
  }
}
