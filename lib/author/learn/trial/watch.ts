/** Keeps a census while learning, and bars each write that leaves something behind. */
import type { StepRecord } from "../../../run/record.ts";
import { driveSteps, type Flow } from "../../../suites/graph/engine.ts";
import type { Workspace } from "../../../suites/graph/mod.ts";
import type { Knowledge } from "../api/knowledge.ts";
import { Census, type Stray } from "../census/census.ts";
import { outlineOf } from "./outline.ts";
import type { Runs } from "./runs.ts";

export function reasonFor({ endpoint, what, isRemoved }: Stray): string {
  return `${endpoint.name} left ${what} behind, which ${isRemoved ? "is now removed" : "is still there"}`;
}

export class Watch {
  #census: Census;

  constructor(readonly workspace: Workspace, readonly knowledge: Knowledge, readonly runs: Runs) {
    const isShared = workspace.remoteHosts().length > 0;
    this.#census = new Census(knowledge.layout, { mayCall: () => true, isShared });
  }

  async begin(): Promise<void> {
    if (this.#canListAll) await this.#inRun((flow) => this.#census.begin(flow));
  }

  /** Takes the steps of a run that has ended. What a failed cleanup left is the journal's business, and not judged here. */
  async after(steps: readonly StepRecord[]): Promise<Stray[]> {
    const census = this.#census;
    if (steps.some(({ phase, passed }) => phase === "cleanup" && !passed)) return [];
    for (const step of steps) {
      census.noteMentions(step);
      census.noteNames(step);
    }
    return await this.#judge((flow) => census.findMentioned(flow));
  }

  /** Looks through every list, which is too slow to do after each run. */
  async afterStage(): Promise<Stray[]> {
    return this.#canListAll ? await this.#judge((flow) => this.#census.findNamed(flow)) : [];
  }

  get #canListAll(): boolean {
    return this.runs.canAfford(this.#census.listings.length);
  }

  async #inRun(work: (flow: Flow) => Promise<void>): Promise<void> {
    const { workspace, runs, knowledge } = this;
    const flow = workspace.newFlow(runs.start(), outlineOf(knowledge.layout, workspace));
    await driveSteps(flow, workspace.settings, () => work(flow));
  }

  /** Gives the strays whose write is barred. One that the server refused is in no plan anyway. */
  async #judge(find: (flow: Flow) => Promise<Stray[]>): Promise<Stray[]> {
    const { barred, leftBehind } = this.knowledge;
    const strays: Stray[] = [];
    await this.#inRun(async (flow) => {
      for (const stray of await find(flow)) strays.push({ ...stray, what: flow.run.redactor.text(stray.what) });
    });
    for (const stray of strays) {
      if (stray.wasAccepted) barred.set(stray.endpoint, reasonFor(stray));
      if (!stray.isRemoved) leftBehind.push(reasonFor(stray));
    }
    return strays.filter(({ wasAccepted }) => wasAccepted);
  }
}
