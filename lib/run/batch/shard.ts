/** Which tests of a batch one shard takes. That depends on nothing that could differ between two shards' machines. */
import { shortHash } from "../../core/random.ts";
import { type BatchRow, rowLabel, type Shard } from "../archive/rows.ts";
import { balance } from "./balance.ts";
import type { PinnedDurations } from "./durations.ts";
import { median } from "./trends.ts";

type Listed = Pick<BatchRow, "planName" | "permutation" | "duplicateOf">;

/** Adds what lets `aat run merge` tell that shards are of one list of tests, and that none of the tests is missing. */
export function describeShard(tests: readonly Listed[], shard: Shard, pinned: PinnedDurations | undefined): Shard {
  const names = tests.map(({ planName, permutation, duplicateOf }) => [planName, permutation, duplicateOf]);
  return { ...shard, jobs: shortHash(JSON.stringify(names)), total: tests.length, balance: pinned?.digest };
}

function dealt(positions: readonly number[], { index, count }: Shard): number[] {
  return positions.filter((_, turn) => turn % count === index - 1);
}

/** A test that has no duration yet is taken to be a typical one. */
function balanced(
  tests: readonly Listed[],
  positions: readonly number[],
  { index, count }: Shard,
  { durations }: PinnedDurations,
): number[] {
  const typicalMs = median([...durations.values()]) ?? 1;
  const weighed = positions.map((position) => {
    const id = rowLabel(tests[position]);
    return { id, position, estimateMs: durations.get(id) ?? typicalMs };
  });
  // A shard's own --parallel is left out of it, since the other shards cannot know that.
  const machines = Array.from({ length: Math.min(count, weighed.length) }, () => ({ lanes: 1, canRun: () => true }));
  return balance(weighed, machines).at(index - 1)?.tests.map(({ position }) => position) ?? [];
}

/** The positions that this shard takes. Real tests and duplicates are shared out separately, so the work is even. */
export function shardPositions(tests: readonly Listed[], shard: Shard, pinned: PinnedDurations | undefined): number[] {
  const kindAt = (position: number) => tests[position].duplicateOf ? "duplicate" : "real";
  const { real = [], duplicate = [] } = Object.groupBy(tests.keys(), kindAt);
  const ours = pinned ? balanced(tests, real, shard, pinned) : dealt(real, shard);
  return [...ours, ...dealt(duplicate, shard)].sort((a, b) => a - b);
}
