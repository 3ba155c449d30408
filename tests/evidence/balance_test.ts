// The one balancer, which shares tests out among shards and among workers.
import assert from "node:assert/strict";
import { Random } from "../../lib/core/random.ts";
import { balance } from "../../lib/run/batch/balance.ts";
import { shardPositions } from "../../lib/run/batch/shard.ts";
import { changeOf, flakeOf, Trends } from "../../lib/run/batch/trends.ts";

const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);

/** A log-normal factor, whose median is 1. */
function factor(random, spread) {
  const normal = Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
  return Math.exp(spread * normal);
}

/** When a machine finishes, if each lane takes the next test as it falls free. */
function finishOf(durations, laneCount) {
  const lanes = new Array(laneCount).fill(0);
  for (const duration of durations) lanes[lanes.indexOf(Math.min(...lanes))] += duration;
  return Math.max(...lanes);
}

/**
 * 10,000 scenarios of typically 5 s, up to a minute, whose every run varies by a tenth. They are placed by a history
 * of five runs, and then run once more. Gives the slowest worker's time over the ideal, which is all work spread evenly.
 */
function simulate(seed, lanesOf) {
  const random = new Random(seed);
  const usual = new Map(
    Array.from({ length: 10_000 }, (_, n) => [`s${n}`, Math.min(5000 * factor(random, 0.8), 60_000)]),
  );
  const draw = (id) => Math.round(usual.get(id) * factor(random, 0.1));
  const runs = Array.from({ length: 5 }, () => ({
    suite_digest: "d",
    scenarios: [...usual.keys()].map((id) => ({ id, outcome: "passed", duration_ms: draw(id) })),
  }));
  const trends = new Trends(runs, "d");
  const tests = [...usual.keys()].map((id) => ({ id, estimateMs: trends.estimateOf(id), actualMs: draw(id) }));
  const workers = Array.from({ length: 64 }, (_, n) => ({ lanes: lanesOf(n), canRun: () => true }));
  const shares = balance(tests, workers);
  assert.equal(new Set(shares.flatMap((share) => share.tests)).size, 10_000);
  assert.equal(sum(shares.map((share) => share.tests.length)), 10_000);
  const laneCount = sum(workers.map(({ lanes }) => lanes));
  const timesOf = (share) => share.tests.map(({ actualMs }) => actualMs);
  const slowest = Math.max(...shares.map((share, n) => finishOf(timesOf(share), workers[n].lanes)));
  const predicted = Math.max(...shares.map(({ predictedMs }) => predictedMs));
  return {
    planned: predicted / (sum(tests.map(({ estimateMs }) => estimateMs)) / laneCount),
    actual: slowest / (sum(tests.map(({ actualMs }) => actualMs)) / laneCount),
  };
}

Deno.test("10,000 scenarios over 64 workers finish within 5% of the ideal", () => {
  for (const seed of [1, 2, 3]) {
    const { planned, actual } = simulate(seed, () => 1);
    assert.ok(planned < 1.001, `planned ${planned}`);
    assert.ok(actual < 1.05, `actual ${actual}`);
  }
});

Deno.test("so they do over workers with 1 to 4 lanes", () => {
  const { actual } = simulate(4, (n) => 1 + n % 4);
  assert.ok(actual < 1.05, `actual ${actual}`);
});

Deno.test("a test that few machines can run is placed before a longer one", () => {
  const tests = [{ id: "any", estimateMs: 90 }, { id: "rare", estimateMs: 10 }];
  const machines = [{ lanes: 1, canRun: () => true }, { lanes: 1, canRun: ({ id }) => id === "any" }];
  assert.deepEqual(balance(tests, machines).map((share) => share.tests.map(({ id }) => id)), [["rare"], ["any"]]);
});

Deno.test("balanced shards hold each test once, whatever the durations know of them", () => {
  const random = new Random(7);
  for (let round = 0; round < 200; round++) {
    const tests = Array.from({ length: random.below(30) }, () => ({
      planName: `p${random.below(20)}`,
      duplicateOf: random.below(5) === 0 ? "p0" : undefined,
    }));
    const durations = new Map(Array.from({ length: random.below(25) }, (_, n) => [`p${n}`, 1 + random.below(3)]));
    const count = 1 + random.below(12);
    const shards = Array.from(
      { length: count },
      (_, n) => shardPositions(tests, { index: n + 1, count }, { durations }),
    );
    assert.deepEqual(shards.flat().sort((a, b) => a - b), [...tests.keys()]);
  }
});

Deno.test("an estimate is the median of the last 20 whole runs of the same suite", () => {
  const run = (suite_digest, outcome, duration_ms) => ({
    suite_digest,
    scenarios: [{ id: "a", outcome, duration_ms }],
  });
  const old = Array.from({ length: 30 }, () => run("d", "passed", 9000));
  const recent = Array.from({ length: 20 }, (_, n) => run("d", n % 2 ? "passed" : "test_failed", 10 * n));
  const trends = new Trends([...old, ...recent, run("d", "timed_out", 60_000), run("other", "passed", 60_000)], "d");
  assert.equal(trends.estimateOf("a"), 95);
  assert.equal(trends.estimateOf("b"), undefined);
});

Deno.test("only the product's failures make a test flaky or a regression, and only within the window", () => {
  const results = (...outcomes) => outcomes.map((outcome) => ({ outcome }));
  assert.equal(flakeOf(results("test_failed", "passed", "passed"), 3).flaky, true);
  assert.equal(flakeOf(results("test_failed", "passed", "passed"), 2).flaky, false);
  assert.equal(flakeOf(results("interrupted", "timed_out", "passed")).flaky, false);
  assert.equal(changeOf("passed", "test_failed"), "regression");
  assert.equal(changeOf("test_failed", "passed"), "fixed");
  assert.equal(changeOf("passed", "timed_out"), "infrastructure_change");
});
