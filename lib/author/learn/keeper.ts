/** Decides which plans stay in the batch: it proves each by running it, and sets aside what fails or leaves something behind. */
import { literals, singular, wordsOf } from "../../contract/resources/mod.ts";
import { readSource } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import type { PlanEntry } from "../../suites/graph/project/mod.ts";
import { safeName } from "../draft/model.ts";
import type { Endpoint } from "./api/endpoint.ts";
import type { Proof, Prover } from "./prove.ts";
import type { Notes, PlanNote } from "./result.ts";
import { type TrialCall, withSources } from "./trial/call.ts";
import type { Story } from "./trial/discover.ts";
import { reasonFor, type Watch } from "./trial/watch.ts";
import type { PlanFiles } from "./write/files.ts";
import { Script } from "./write/script.ts";

export interface KeeperParts {
  prover: Prover;
  watch: Watch;
  files: PlanFiles;
  notes: Notes;
  /** Why an endpoint is in no plan. */
  reasons: Map<Endpoint, string>;
  /** The nodes whose defaults or templates have been changed. */
  mended: ReadonlySet<string>;
  /** The risky endpoints that the user has named. */
  allowed: ReadonlySet<Endpoint>;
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

export class PlanKeeper {
  constructor(readonly parts: KeeperParts) {}

  /** A plan that failed gets another run if one of its nodes has been mended. If it still fails, only a person's stays. */
  async settle({ name, path }: PlanEntry, before: Proof): Promise<void> {
    const { prover, watch, files, notes, mended, onProgress } = this.parts;
    onProgress("Proving the plans", name);
    const source = readSource(path);
    const isMended = mended.values().some((node) => source.text.includes(node));
    const isOurs = files.isUnedited(path);
    const again = isMended ? await prover.prove(name, source, isOurs ? watch : undefined) : before;
    const proof = again.outcome === "unknown" ? before : again;
    if (proof.outcome !== "failed" || watch.runs.options.signal.aborted) return;
    const { reason } = proof;
    if (isOurs) this.setAside(path, reason);
    else notes.failing.push({ plan: files.shown(path), reason });
  }

  setAside(path: string, reason: string): void {
    const { files, notes } = this.parts;
    notes.written = notes.written.filter((written) => written !== files.shown(path));
    notes.set_aside.push({ plan: files.shown(files.setAside(path, reason)), reason });
  }

  /** The passing plans of ours that call a write which has left something behind. They no longer count as passing. */
  async findLeaky(): Promise<PlanNote[]> {
    const { prover, watch, files } = this.parts;
    const { passing } = prover;
    const leaky: PlanNote[] = [];
    for (const stray of await watch.afterStage()) {
      for (const [plan, called] of passing) {
        if (!called.has(stray.endpoint) || !files.isUnedited(plan)) continue;
        passing.delete(plan);
        leaky.push({ plan, reason: reasonFor(stray) });
      }
    }
    return leaky;
  }

  /** A plan may have passed only because of what another had left behind, which is now gone. */
  async proveWrittenAgain(): Promise<void> {
    const { prover, watch, files, notes } = this.parts;
    const written = [...prover.passing.keys()].filter((path) => notes.written.includes(files.shown(path)));
    for (const path of written) {
      const proof = await prover.prove(files.shown(path), readSource(path), watch);
      if (proof.outcome !== "failed") continue;
      prover.passing.delete(path);
      this.setAside(path, proof.reason);
    }
  }

  /** The calls of a story that its plan has: those of its family, with what they need, less those in `dropped`. */
  #callsOf({ family, calls }: Story, dropped: ReadonlySet<TrialCall>): TrialCall[] {
    const { watch } = this.parts;
    const { barred, goWithParent } = watch.knowledge;
    const isSound = (call: TrialCall) =>
      withSources(call).every((one) => !dropped.has(one) && !barred.has(one.endpoint));
    const needed = new Set(
      calls.filter((call) => family.members.includes(call.endpoint) && isSound(call)).flatMap(withSources),
    );
    for (const call of needed) if (goWithParent.has(call.endpoint)) call.undoing = undefined;
    return calls.filter((call) => needed.has(call));
  }

  async keep(story: Story): Promise<void> {
    const { prover, watch, files, notes, reasons, allowed, onProgress } = this.parts;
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
        const path = files.shown(files.writeAside("manual", name, "It is risky, so no batch runs it.", plan));
        notes.written.push(path);
        for (const endpoint of own) reasons.set(endpoint, `it worked, but is risky, so its plan is ${path}`);
        return;
      }
      onProgress("Proving the plans", name);
      const source = files.sourceFor(join(files.plans, "learnt"), name, plan);
      const proof = await prover.prove(name, source, watch);
      if (proof.outcome === "passed") {
        files.write(source);
        notes.written.push(files.shown(source.path));
        return;
      }
      const reason = proof.outcome === "failed" ? proof.reason : "its plan was throttled, or not within --max-requests";
      for (const endpoint of own) reasons.set(endpoint, `it worked once, but ${reason}`);
      if (proof.outcome === "unknown") return;
      if (trims === 0) {
        const path = files.writeAside("set-aside", `learnt/${name}`, `Set aside by aat learn: ${reason}`, plan);
        notes.set_aside.push({ plan: files.shown(path), reason });
      }
      const failing = script.callOf(proof.step?.cleanupFor ?? proof.step?.stepId);
      if (!failing) return;
      dropped.add(failing);
    }
  }
}
