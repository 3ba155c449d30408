/** Walks one sequence after another, and follows up each new violation before it goes on. */
import { isRead } from "../../suites/graph/project/mod.ts";
import type { Violation } from "./checks/violation.ts";
import { Casebook, isSameFault } from "./findings/casebook.ts";
import { confirmAndShrink, type Replay } from "./findings/shrink.ts";
import { isSilenced } from "./map/mod.ts";
import type { Move } from "./model/move.ts";
import { type Ground, type PlayRules, Sequence, type Sighting } from "./play/sequence.ts";
import { withCleanup } from "./play/teardown.ts";
import type { Callers } from "./walk/attempt.ts";
import { Walker } from "./walk/walker.ts";

/** After this many requests in a row with no answer, the server is taken to be down. */
export const MOST_UNANSWERED = 12;
/** The share of the budget after which what may be public is judged. By then the API's habits are known. */
const JUDGING_SHARE = 0.7;
/** A cache may give an old answer to the first few reads after a write, however late they come. */
const WARMING_READS = 2;
/** The lists are read first only if the budget is this many times their number. */
const CENSUS_SHARE = 2;
const RACE_TRIES = 3;
/** A fault that shows only now and then is slow to shrink, and must not use up the budget. */
const MOST_SHRINKING_REQUESTS = 300;
const LEAST_SETTLING_MS = 250;

export class Explorer {
  readonly casebook = new Casebook();
  /** Access that may be meant, by check and operation, until the run knows enough to say. */
  readonly held = new Map<string, Sighting>();
  sequences = 0;

  /** `settleMs` is how long a read may trail a write. */
  constructor(readonly ground: Ground, readonly callers: Callers, readonly settleMs: number) {}

  async explore(): Promise<void> {
    const { traffic, run, workspace, census, map } = this.ground;
    if (traffic.allows(census.listings.length * CENSUS_SHARE)) await census.begin(workspace.newFlow(run, map.outline));
    const walker = new Walker(this.ground, this.callers);
    const isWanted = (violation: Violation, move: Move): boolean => {
      const { check, target } = violation;
      const isSilent = [target, move.endpoint].some(({ name }) => isSilenced(workspace, check, name));
      const isHeld = violation.mayBePublic && this.held.has(`${check} ${target.name}`);
      return !isSilent && !isHeld && !this.casebook.isKnown(violation);
    };
    for (let idle = 0; idle < 3 && traffic.shareSpent < 1 && traffic.unanswered < MOST_UNANSWERED;) {
      const sequence = this.#newSequence("walk", { patienceMs: this.settleMs, isWanted });
      await withCleanup(sequence, async () => {
        idle = await walker.walk(sequence, sequence.flow.label ?? "") ? 0 : idle + 1;
      });
      for (const sighting of sequence.sightings) {
        const { check, target, mayBePublic } = sighting.violation;
        if (mayBePublic) this.held.set(`${check} ${target.name}`, sighting);
        else await this.#followUp(sighting);
      }
      if (traffic.shareSpent >= JUDGING_SHARE) await this.#judgeHeld();
      run.progress(`${traffic.count} requests, ${this.casebook.cases.length} confirmed`);
      if (sequence.isOutOfRequests) break;
    }
    await this.#judgeHeld();
  }

  #newSequence(purpose: string, rules: PlayRules): Sequence {
    return new Sequence(this.ground, `${purpose}${++this.sequences}`, rules);
  }

  /** An API that answers many reads with no credential means them to be public, whatever its description says. */
  isPublic({ check, target }: Violation): boolean {
    const { lessons, map } = this.ground;
    const tried = map.chosen.filter((one) => lessons.of(one).isOpen !== undefined);
    const reads = tried.filter(({ method }) => isRead(method));
    const open = reads.filter((one) => lessons.of(one).isOpen).length;
    const isLoose = open > Math.max(1, reads.length / 3);
    if (check === "stranger-access") return isLoose || (isRead(target.method) && lessons.of(target).isOpen === true);
    return isLoose || tried.every((one) => lessons.of(one).isOpen);
  }

  async #judgeHeld(): Promise<void> {
    for (const [key, sighting] of this.held) {
      if (this.isPublic(sighting.violation)) continue;
      this.held.delete(key);
      await this.#followUp(sighting);
    }
  }

  async #followUp(first: Sighting): Promise<void> {
    const { traffic, run } = this.ground;
    const { violation } = first;
    if (this.casebook.isKnown(violation)) return;
    run.progress(`${traffic.count} requests, confirming ${violation.check} in ${violation.target.name}`);
    const sentBefore = traffic.count;
    const replay: Replay = async (moves, kind) => {
      if (kind === "quick" && traffic.count - sentBefore > MOST_SHRINKING_REQUESTS) return undefined;
      // Shrinking stops while there are still requests for the final play.
      const canAfford = traffic.allows(moves.length * (kind === "quick" ? 4 : 1) + (kind === "quick" ? 12 : 0));
      let shown: Sighting | undefined;
      const tries = moves.at(-1)?.copies ? RACE_TRIES : 1;
      for (let count = 0; count < tries && canAfford && traffic.unanswered < MOST_UNANSWERED; count++) {
        shown ??= await this.#replay(violation, moves, kind === "final");
      }
      return shown;
    };
    const confirmed = await confirmAndShrink(first, replay);
    this.casebook.file(first, confirmed);
  }

  async #replay(violation: Violation, moves: readonly Move[], isFinal: boolean): Promise<Sighting | undefined> {
    const { run, lessons: { lagMs } } = this.ground;
    const last = moves[moves.length - 1];
    const sequence = this.#newSequence(isFinal ? "finding" : "shrink", {
      patienceMs: isFinal ? Math.max(this.settleMs, 2 * lagMs) : 2 * lagMs,
      isWanted: (other, move) => move.id === last.id && isSameFault(violation, other),
      failsStep: isFinal,
    });
    await withCleanup(sequence, async () => {
      for (const move of moves) {
        // A read that a later one is compared with must not be behind.
        const isBaseline = move !== last && isRead(move.endpoint.method) && violation.mayBeLag;
        const wait = Math.max(2 * lagMs, isFinal ? Math.min(LEAST_SETTLING_MS, this.settleMs) : 0);
        if (isBaseline && wait > 0) await run.clock.sleep(wait, run.signal);
        for (let count = 0; isBaseline && isFinal && count < WARMING_READS; count++) {
          await sequence.play({ ...move, id: `${move.id}_warm${count}` });
        }
        await sequence.play(move);
      }
    });
    const shown = sequence.sightings.at(0);
    return shown && { ...shown, played: shown.played.filter(({ move }) => moves.includes(move)) };
  }
}
