/** Searches for the simplest case that still shows a fault. It only asks `shows`, and knows nothing of requests. */
import { isNumber, type Json, numberFromText } from "../../core/json.ts";
import { valueText } from "../../expr/values.ts";
import type { Change } from "./case.ts";

type Test<T> = (candidate: T) => Promise<boolean>;

/** The smallest number above `passing`, and at most `failing`, that shows the fault. */
async function threshold(passing: bigint, failing: bigint, shows: Test<bigint>): Promise<bigint> {
  while (failing - passing > 1n) {
    const middle = (passing + failing) / 2n;
    if (await shows(middle)) failing = middle;
    else passing = middle;
  }
  return failing;
}

/** Finds the power of two first: limits sit at or next to one, and 64 halvings would use up the budget. */
async function shrinkWhole(value: bigint, shows: Test<bigint>): Promise<void> {
  const sign = value < 0n ? -1n : 1n;
  const size = value * sign;
  const signed = (candidate: bigint) => shows(candidate * sign);
  if (size < 2n || !await signed(size - 1n)) return;
  const bits = await threshold(-1n, BigInt(size.toString(2).length), (power) => signed(1n << power));
  const below = bits === 0n ? 0n : 1n << (bits - 1n);
  const above = 1n << bits < size ? 1n << bits : size - 1n;
  if (above - below < 2n || !await signed(above - 1n) || await signed(below + 1n)) return;
  await threshold(below + 1n, above - 1n, signed);
}

/** Cuts the end, then the start, and from a short remainder single items. */
async function shrinkSequence<T>(items: T[], shows: Test<T[]>): Promise<void> {
  const length = (count: number): bigint => BigInt(count);
  items = items.slice(
    0,
    Number(await threshold(0n, length(items.length), (kept) => shows(items.slice(0, Number(kept))))),
  );
  if (new Set(items).size < 2) return;
  items = items.slice(-Number(await threshold(0n, length(items.length), (kept) => shows(items.slice(-Number(kept))))));
  for (let at = items.length - 2; at > 0 && items.length <= 16; at--) {
    if (await shows(items.toSpliced(at, 1))) items = items.toSpliced(at, 1);
  }
}

function shrinkValue(value: Json | undefined, shows: Test<Json>): Promise<void> | undefined {
  if (typeof value === "string") return shrinkSequence([...value], (characters) => shows(characters.join("")));
  if (Array.isArray(value)) return shrinkSequence(value, shows);
  const digits = isNumber(value) ? valueText(value) : "";
  return /^-?\d+$/.test(digits)
    ? shrinkWhole(BigInt(digits), (whole) => shows(numberFromText(whole.toString())))
    : undefined;
}

export interface Shrunk {
  changes: Change[];
  /** How many candidates were asked about. */
  tries: number;
  /** The budget ran out, so something simpler may exist. */
  cutShort: boolean;
}

/** Drops the changes that do not matter, then simplifies each value that `mayShrink`. `shows` is asked at most `budget` times. */
export async function shrink(
  changes: Change[],
  budget: number,
  shows: Test<Change[]>,
  mayShrink: (change: Change) => boolean,
): Promise<Shrunk> {
  const best: Shrunk = { changes, tries: 0, cutShort: false };
  const attempt = async (candidate: Change[]): Promise<boolean> => {
    best.cutShort ||= best.tries >= budget;
    if (best.cutShort) return false;
    best.tries++;
    if (!await shows(candidate)) return false;
    best.changes = candidate;
    return true;
  };
  for (const change of changes) {
    if (best.changes.length > 1) await attempt(best.changes.filter((other) => other !== change));
  }
  for (const [index, change] of [...best.changes.entries()]) {
    if (mayShrink(change)) {
      await shrinkValue(change.value, (value) => attempt(best.changes.with(index, { ...change, value })));
    }
  }
  return best;
}
