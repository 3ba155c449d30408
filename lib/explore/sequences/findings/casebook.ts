/** The faults that a run has confirmed, each once, and the sightings that are not worth following up again. */
import type { Violation } from "../checks/violation.ts";
import type { Sighting } from "../play/sequence.ts";

export interface Case {
  sighting: Sighting;
  /** How long the sequence was when it was first seen. */
  firstLength: number;
  /** The operations and fields that show the same fault. */
  like: Set<string>;
}

/** So that one broken operation cannot use up the budget. */
const MOST_FOLLOW_UPS = 4;

/** Equal for a violation and for what it becomes while its sequence is shrunk. */
export function isSameFault(a: Violation, b: Violation): boolean {
  return a.check === b.check && a.about === b.about && a.target === b.target;
}

export function labelOf({ target, about, check, traits = [] }: Violation): string {
  const input = traits.find((trait) => trait.startsWith("input "))?.slice("input ".length);
  const detail = check === "lost-write" ? about : input;
  return detail ? `${target.name} (${detail})` : target.name;
}

/** Whether one cause most likely lies behind both, so that the later one needs no sequence of its own. */
function isCoveredBy(later: Violation, known: Violation): boolean {
  if (later.check !== known.check || later.about !== known.about) return false;
  if (later.check === "schema-violation") {
    const isSameResource = later.target.subject !== undefined && later.target.subject === known.target.subject;
    return isSameResource || later.target === known.target ||
      (later.about?.startsWith("refusal") ?? false);
  }
  return later.target.name === known.target.name &&
    (known.traits ?? []).every((trait) => later.traits?.includes(trait));
}

export class Casebook {
  readonly cases: Case[] = [];
  /** By check and operation, what was seen and did not show again. */
  readonly unconfirmed = new Map<string, Violation>();
  #followUps = new Map<string, number>();

  #keyOf({ check, target }: Violation): string {
    return `${check} ${target.name}`;
  }

  /** Files a violation with its like, if it has one. */
  isKnown(violation: Violation): boolean {
    const like = this.cases.find(({ sighting }) => isCoveredBy(violation, sighting.violation));
    like?.like.add(labelOf(violation));
    return like !== undefined || (this.#followUps.get(this.#keyOf(violation)) ?? 0) >= MOST_FOLLOW_UPS;
  }

  file(first: Sighting, confirmed: Sighting | undefined): void {
    const key = this.#keyOf(first.violation);
    this.#followUps.set(key, (this.#followUps.get(key) ?? 0) + 1);
    if (!confirmed) {
      this.unconfirmed.set(key, first.violation);
      return;
    }
    this.unconfirmed.delete(key);
    const like = new Set([labelOf(confirmed.violation)]);
    this.cases.push({ sighting: confirmed, firstLength: first.played.length, like });
  }

  /** One case for each fault. Those of one check on one operation that take the same operations are one, the shortest. */
  grouped(): Case[] {
    const keyOf = ({ sighting: { violation, played } }: Case): string => {
      const calls = played.map(({ move }) => `${move.endpoint.name} ${move.odd ? "odd" : ""} ${move.as}`);
      return `${this.#keyOf(violation)} ${violation.check === "schema-violation" ? "" : [...new Set(calls)]}`;
    };
    return [...Map.groupBy(this.cases, keyOf).values()].map((group) => ({
      ...group.reduce((best, one) => (one.sighting.played.length < best.sighting.played.length ? one : best)),
      like: new Set(group.flatMap(({ like }) => [...like])),
    }));
  }
}
