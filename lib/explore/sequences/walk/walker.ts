/** Chooses what to try next, favouring the operations, manners, pairs and states that have been tried least. */
import type { Endpoint } from "../map/endpoint.ts";
import type { World } from "../model/world.ts";
import type { Ground, Sequence } from "../play/sequence.ts";
import type { Callers, Manner } from "./attempt.ts";
import { MANNERS } from "./manners.ts";
import { type Habits, Stage } from "./stage.ts";
import { type OddValue, oddValues } from "./values.ts";

interface Option {
  endpoint: Endpoint;
  manner: Manner;
  weight: number;
  rounds: number;
  oddValues: OddValue[];
}

/** A sequence ends once it is this long, which keeps a finding cheap to shrink. */
const LONGEST_SEQUENCE = 30;
/** After this many calls with no success, an operation is taken to need something that the walk cannot give. */
const HOPELESS_CALLS = 4;

export class Walker {
  #options: Option[];
  #habits: Habits = { moves: 0, refusals: new Map(), preparations: new Map() };
  /** Each operation with the write that came before it on the same thing. */
  #pairs = new Set<string>();

  constructor(readonly ground: Ground, readonly callers: Callers) {
    this.#options = ground.map.chosen.flatMap((endpoint) => {
      const odd = oddValues(endpoint, ground.run.random("odd", endpoint.name));
      return Object.values(MANNERS).map((manner: Manner) => {
        return { endpoint, manner, weight: manner.weight(endpoint, callers, odd.length), rounds: 0, oddValues: odd };
      });
    }).filter(({ weight }) => weight > 0);
  }

  #isHopeless(endpoint: Endpoint): boolean {
    const { calls, accepted, barred, lastStatus } = this.ground.lessons.of(endpoint);
    const patience = lastStatus === 409 ? 4 * HOPELESS_CALLS : HOPELESS_CALLS;
    return barred !== undefined || (accepted === 0 && calls >= patience);
  }

  #isOpen({ endpoint, manner }: Option): boolean {
    const { accepted, barred, lastStatus } = this.ground.lessons.of(endpoint);
    if (barred || endpoint.needs.some(({ create }) => this.#isHopeless(create))) return false;
    // A 409 may only mean that some other call has to come first.
    return manner === MANNERS.plain || accepted > 0 || (manner === MANNERS.outOfOrder && lastStatus === 409);
  }

  /** The pair that calling an endpoint on the newest fitting thing would make, if there is such a thing. */
  #pairFor(world: World, { needs, name }: Endpoint): string | undefined {
    const thing = [...world.things.values()].findLast((one) => one.resource === needs.at(-1) && one.state === "live");
    return thing && `${thing.history.at(-1)?.endpoint.name ?? "new"} ${name}`;
  }

  /** The lowest goes first. */
  #costOf(option: Option, world: World): number {
    const { endpoint, manner, weight, rounds } = option;
    if (manner === MANNERS.plain && rounds === 0) {
      return endpoint.needs.length / 100 - Number(endpoint.role === "create") / 10;
    }
    const pair = this.#pairFor(world, endpoint);
    const isAtHand = pair !== undefined || endpoint.needs.length === 0;
    const novelty = pair !== undefined && !this.#pairs.has(pair) ? 0.15 : 0;
    const slowdown = this.#isHopeless(endpoint) ? 6 : endpoint.role === "query" ? 1.5 : 1;
    return slowdown * (rounds + 0.5) / weight + (isAtHand ? 0 : 0.2) - novelty;
  }

  /** Plays one sequence. Gives false if it could send nothing. */
  async walk(sequence: Sequence, label: string): Promise<boolean> {
    const { run, traffic } = this.ground;
    const { world } = sequence;
    const random = run.random("walk", label);
    const stage = new Stage(sequence, random, this.#habits);
    const sentBefore = traffic.count;
    for (let tries = 0; tries < LONGEST_SEQUENCE && world.played.length < LONGEST_SEQUENCE; tries++) {
      if (sequence.sightings.length > 0 || sequence.isOutOfRequests || traffic.shareSpent >= 1) break;
      const costed = this.#options.filter((one) => this.#isOpen(one))
        .map((option) => ({ option, cost: this.#costOf(option, world) + random.next() / 10 }));
      if (costed.length === 0) break;
      const { option } = costed.reduce((best, one) => (one.cost < best.cost ? one : best));
      const { endpoint, manner, oddValues } = option;
      const round = option.rounds++;
      this.#pairs.add(this.#pairFor(world, endpoint) ?? "");
      const cast = await stage.gather(endpoint.needs, random.below(4) === 0 ? endpoint.needs.slice(-1) : []);
      if (cast) await manner.play({ stage, endpoint, cast, round, oddValues, stranger: this.callers.stranger });
    }
    return traffic.count > sentBefore;
  }
}
