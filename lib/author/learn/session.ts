/** One `aat learn`: run the plans that there are, try what they miss, write what worked, and prove it by running it. */
import { literals, singular, wordsOf } from "../../contract/resources/mod.ts";
import { problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { join, relative } from "../../core/path.ts";
import { Random } from "../../core/random.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { listPlans, type PlanEntry } from "../../suites/graph/project/mod.ts";
import { safeName } from "../draft/model.ts";
import type { Endpoint } from "./api/endpoint.ts";
import { Knowledge } from "./api/knowledge.ts";
import { refusalOf, textOf } from "./guess/refusal.ts";
import { type Proof, Prover } from "./prove.ts";
import type { LearnResult, OperationResult, PlanNote } from "./result.ts";
import type { Survey } from "./survey.ts";
import { type TrialCall, withSources } from "./trial/call.ts";
import { discover, type Discovered, type Story } from "./trial/discover.ts";
import type { Runs } from "./trial/runs.ts";
import { type Adviser, FATAL } from "./trial/search.ts";
import { reasonFor, Watch } from "./trial/watch.ts";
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

/** How often a plan is run again without the step that failed. */
const MOST_TRIMS = 4;

function fileName(shape: string): string {
  const segments = literals(shape);
  const words = segments.map((segment, index) => index < segments.length - 1 ? singular(segment) : segment).flatMap(
    wordsOf,
  );
  return safeName(words.join("-"), "root");
}

export class Session {
  readonly notes: Pick<LearnResult, "written" | "findings" | "set_aside" | "failing" | "problems"> = {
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
  /** Why an endpoint is in no plan. */
  #reasons = new Map<Endpoint, string>();

  constructor(readonly survey: Survey, readonly runs: Runs, readonly options: SessionOptions) {
    const { workspace, layout, generated, planFolders } = survey;
    this.#knowledge = new Knowledge(layout);
    this.#watch = new Watch(workspace, this.#knowledge, runs);
    this.prover = new Prover(workspace, layout, runs);
    this.#files = new PlanFiles(workspace.project.folder, planFolders[0], generated);
    this.#editor = new ProjectEditor(workspace.project, generated);
  }

  /** Writes nothing if it is interrupted before it has finished trying. */
  async run(): Promise<void> {
    const { survey: { workspace }, runs: { options: { signal } }, prover } = this;
    const { failed, leaky, wanted, discovered } = await workspace.sharingLogins(async () => {
      const failed = await this.#runExisting();
      const leaky = await this.#findLeaky();
      this.coveredBefore = prover.covered;
      const wanted = new Set(this.survey.permitted).difference(prover.covered);
      const discovered = await this.#discover(wanted);
      return { failed, leaky: [...leaky, ...await this.#findLeaky()], wanted, discovered, faults: [] };
    });
    if (signal.aborted) return;
    for (const [endpoint, { reason }] of discovered.searches) this.#reasons.set(endpoint, reason);
    this.#editor.writeLessons(this.#knowledge, wanted);
    if (this.#editor.changed.size > 0) prover.workspace = this.options.open();
    await prover.workspace.sharingLogins(async () => {
      for (const [entry, proof] of failed) await this.#settle(entry, proof);
      for (const story of discovered.stories) await this.#keep(story);
      for (const { plan, reason } of [...leaky, ...await this.#findLeaky()]) this.#setAside(plan, reason);
      return { faults: [] };
    });
    this.#writeFindings(discovered);
    this.#editor.pin(
      new Map([...prover.departures].map(([node, found]) => [node, found.map(({ message: _, ...pin }) => pin)])),
    );
    this.notes.written.push(...[...this.#editor.changed].map((path) => this.#shown(path)));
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

  #shown(path: string): string {
    return relative(this.#files.folder, path);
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

  /** A plan that failed gets another run if one of its nodes has been mended. If it still fails, only a person's stays. */
  async #settle({ name, path }: PlanEntry, before: Proof): Promise<void> {
    this.options.onProgress("Proving the plans", name);
    const source = readSource(path);
    const isMended = this.#editor.mended.values().some((node) => source.text.includes(node));
    const isOurs = this.#files.isUnedited(path);
    const again = isMended ? await this.prover.prove(name, source, isOurs ? this.#watch : undefined) : before;
    const proof = again.outcome === "unknown" ? before : again;
    if (proof.outcome !== "failed" || this.runs.options.signal.aborted) return;
    const { reason } = proof;
    if (isOurs) this.#setAside(path, reason);
    else this.notes.failing.push({ plan: this.#shown(path), reason });
  }

  #setAside(path: string, reason: string): void {
    this.notes.written = this.notes.written.filter((written) => written !== this.#shown(path));
    this.notes.set_aside.push({ plan: this.#shown(this.#files.setAside(path, reason)), reason });
  }

  /** The passing plans of ours that call a write which has left something behind. They no longer count as passing. */
  async #findLeaky(): Promise<PlanNote[]> {
    const { passing } = this.prover;
    const leaky: PlanNote[] = [];
    for (const stray of await this.#watch.afterStage()) {
      for (const [plan, called] of passing) {
        if (!called.has(stray.endpoint) || !this.#files.isUnedited(plan)) continue;
        passing.delete(plan);
        leaky.push({ plan, reason: reasonFor(stray) });
      }
    }
    return leaky;
  }

  /** The calls of a story that its plan has: those of its family, with what they need, less those in `dropped`. */
  #callsOf({ family, calls }: Story, dropped: ReadonlySet<TrialCall>): TrialCall[] {
    const { barred, goWithParent } = this.#knowledge;
    const isSound = (call: TrialCall) =>
      withSources(call).every((one) => !dropped.has(one) && !barred.has(one.endpoint));
    const needed = new Set(
      calls.filter((call) => family.members.includes(call.endpoint) && isSound(call)).flatMap(withSources),
    );
    for (const call of needed) if (goWithParent.has(call.endpoint)) call.undoing = undefined;
    return calls.filter((call) => needed.has(call));
  }

  async #keep(story: Story): Promise<void> {
    const { prover, survey: { allowed } } = this;
    const name = fileName(story.family.shape);
    const dropped = new Set<TrialCall>();
    for (let trims = 0; trims <= MOST_TRIMS; trims++) {
      const calls = this.#callsOf(story, dropped);
      const own = calls.map(({ endpoint }) => endpoint).filter((one) => story.family.members.includes(one));
      if (prover.covered.isSupersetOf(new Set(own))) return;
      const script = new Script(calls, prover.workspace.project);
      const plan = script.plan(
        [...new Set(own.map(({ operation }) => operation.summary ?? operation.route))].join("; "),
      );
      if (own.some((endpoint) => allowed.has(endpoint))) {
        const path = this.#shown(this.#files.writeAside("manual", name, "It is risky, so no batch runs it.", plan));
        this.notes.written.push(path);
        for (const endpoint of own) this.#reasons.set(endpoint, `it worked, but is risky, so its plan is ${path}`);
        return;
      }
      this.options.onProgress("Proving the plans", name);
      const source = this.#files.sourceFor(join(this.#files.plans, "learnt"), name, plan);
      const proof = await prover.prove(name, source, this.#watch);
      if (proof.outcome === "passed") {
        this.#files.write(source);
        this.notes.written.push(this.#shown(source.path));
        return;
      }
      const reason = proof.outcome === "failed" ? proof.reason : "its plan was throttled, or not within --max-requests";
      for (const endpoint of own) this.#reasons.set(endpoint, `it worked once, but ${reason}`);
      if (proof.outcome === "unknown") return;
      if (trims === 0) {
        const path = this.#files.writeAside("set-aside", `learnt/${name}`, `Set aside by aat learn: ${reason}`, plan);
        this.notes.set_aside.push({ plan: this.#shown(path), reason });
      }
      const failing = script.callOf(proof.step?.cleanupFor ?? proof.step?.stepId);
      if (!failing) return;
      dropped.add(failing);
    }
  }

  #writeFindings({ searches }: Discovered): void {
    for (const [{ name, operation }, { crash }] of searches) {
      if (!crash) continue;
      const reason = `${crash.status} ${textOf(refusalOf(crash.status, crash.body ?? ""))}`.trim();
      const plan = new Script(withSources(crash), this.prover.workspace.project).plan(
        `${operation.route} must not answer with a 5xx`,
      );
      const path = this.#files.writeAside("findings", name, `The server answered ${reason}`, plan);
      this.notes.findings.push({ operation: operation.route, reason, plan: this.#shown(path) });
    }
  }
}
