// retry, repeat and --retries. They run on a clock that never waits.
import assert from "node:assert/strict";
import { deadUrl, reply, serve } from "../../support/mod.ts";
import { Project } from "./project.ts";

const NODES = {
  get: {
    call: "GET /?key={{key}}",
    inputs: { key: { default: "{{uuid}}" } },
    outputs: { state: { rule: { path: "state", default: "" } } },
    errorDetection: [{ path: "bad", rule: "exists" }],
  },
  page: {
    call: "GET /{{?after}}?after={{after}}{{/after}}",
    inputs: { after: { optional: true } },
    outputs: {
      next: { rule: { path: "next", default: "" } },
      items: "item[]",
      count: { type: "integer", rule: "items.#" },
    },
  },
};

/** Runs one step against a server that gives these answers in turn, and then the last again. */
async function run(step, answers, settings) {
  await using server = serve((_, count) => {
    const answer = answers[Math.min(count, answers.length) - 1];
    return typeof answer === "number" ? reply(answer, {}) : Array.isArray(answer) ? reply(...answer) : answer;
  });
  using project = new Project(server, { nodes: NODES, plans: { p: [{ node: "get", ...step }] } });
  const report = await project.runInstantly("p", settings);
  return { ...report, step: report.steps.at(-1), calls: server.calls };
}

Deno.test("a retry backs off, resends the same request, and keeps every try", async () => {
  const { step, sleeps, calls } = await run({ retry: { max: 9 } }, [503, 500, 429, 502, 504, 503, 503, 200]);
  assert.equal(step.passed, true);
  assert.equal(step.retryCount, 7);
  assert.equal(step.attempts.length, 7);
  assert.equal(new Set(calls).size, 1);
  assert.deepEqual(step.retriedOn.slice(0, 3), ["transient", "server", "transient"]);
  [500, 1000, 2000, 4000, 8000, 10_000, 10_000].forEach((base, index) =>
    assert.ok(Math.abs(sleeps[index] - base) <= base / 4, `${sleeps}`)
  );
});

Deno.test("retry rules name categories and statuses, and failOn wins", async () => {
  for (
    const [retry, answer, tries, category, action] of [
      [{ max: 2 }, 400, 1, "client", "failed"],
      [{ max: 2 }, 401, 1, "auth", "failed"],
      [{ max: 2, on: ["AUTH"] }, 403, 3, "auth", "failed"],
      [{ max: 2, on: [429] }, 429, 3, "transient", "failed"],
      [{ max: 2, on: [429] }, 503, 1, "transient", "failed"],
      [{ max: 2, failOn: [503] }, 503, 1, "transient", "failed_fast"],
      [{ max: 1, on: ["response_error"] }, { bad: 1 }, 2, "response_error", "failed"],
      [{ max: 1, on: ["adapter"] }, [200, "<p>"], 2, "adapter", "failed"],
      [{ max: 2 }, [503, {}, { "Retry-After": "61" }], 1, "transient", "failed_fast"],
    ]
  ) {
    const { step, calls } = await run({ retry }, [answer]);
    assert.deepEqual(calls.length, tries, JSON.stringify(retry));
    assert.deepEqual(step.errorClassification?.category, category, JSON.stringify(retry));
    assert.deepEqual(step.errorClassification?.action, action, JSON.stringify(retry));
  }
  assert.equal(
    (await run({ retry: { max: 2 }, assertions: [{ type: "status", expect: 201 }] }, [200])).calls.length,
    1,
  );
  using project = new Project(deadUrl(), { nodes: NODES, plans: { p: [{ node: "get", retry: { max: 2 } }] } });
  assert.deepEqual((await project.runInstantly("p")).steps[0].retriedOn, ["transient", "transient"]);
});

Deno.test("a server's request to wait is honoured", async () => {
  const date = new Date(Date.now() + 59_000).toUTCString();
  const { sleeps } = await run({ retry: { max: 3 } }, [
    [503, {}, { "Retry-After": date }],
    [429, {}, { "RateLimit-Reset": "20" }],
    [503, {}, { "Retry-After": "30" }],
    200,
  ]);
  assert.equal(sleeps[0] > 40_000, true);
  assert.equal(sleeps[1], 20_000);
  assert.equal(sleeps[2], 30_000);
});

Deno.test("polling repeats until its predicate holds, or says why it stopped", async () => {
  const until = 'state == "done"';
  const busy = { state: "busy" };
  const done = { state: "done" };
  const polled = await run({ repeat: { until }, retry: { max: 1 } }, [
    busy,
    503,
    [200, busy, { "Retry-After": "5" }],
    done,
  ]);
  assert.equal(polled.step.repeatStop, "until");
  assert.deepEqual(polled.step.iterations.map(({ untilMet }) => untilMet), [false, false, true]);
  assert.equal(polled.step.outputs.state, "done");
  assert.equal(polled.sleeps[0], 1000);
  assert.equal(polled.sleeps[2], 5000);
  assert.equal(polled.step.iterations[1].attempts.length, 1);
  for (
    const [repeat, answers, stop, requests, message] of [
      [{ until }, [busy], "max", 50, /never held \(state = "busy"\)/],
      [{ until, interval: "2s", timeout: "5s" }, [busy], "timeout", 3, /timeout of 5s/],
      [{ until: "state > 1" }, [busy], "error", 1, /cannot compare/],
    ]
  ) {
    const { step, calls } = await run({ repeat }, answers);
    assert.equal(step.passed, false);
    assert.deepEqual(step.repeatStop, stop);
    assert.deepEqual(calls.length, requests);
    assert.equal(step.validation.results[0].type, "repeat");
    assert.match(step.validation.results[0].message, message);
  }
  const refused = await run({ repeat: { until } }, [busy, 404]);
  assert.equal(refused.step.repeatStop, "error");
  assert.equal(refused.result.error, 'step "get" returned status 404');
});

Deno.test("paging follows the cursor and collects, and never passes on half a listing", async () => {
  const paging = (rest) => ({
    node: "page",
    repeat: { next: { after: "next" }, collect: ["items", "count"], ...rest },
    assertions: [{ type: "predicate", expr: "count == 3" }],
  });
  const pages = [{ items: [1, 2], next: "a b" }, { items: [3], next: null }];
  const { step, calls, sleeps } = await run(paging(), pages);
  assert.equal(step.passed, true);
  assert.equal(step.repeatStop, "exhausted");
  assert.deepEqual(step.outputs.items, [1, 2, 3]);
  assert.deepEqual(calls, [
    "GET /",
    "GET /?after=a+b",
  ]);
  assert.deepEqual(sleeps, []);
  assert.equal(step.iterations[1].inputs.after, "a b");
  for (
    const [stop, report] of [["max", await run(paging({ max: 1 }), pages)], ["loop", await run(paging(), [pages[0]])]]
  ) {
    assert.equal(report.result.outcome, "failed");
    assert.deepEqual(report.step.repeatStop, stop);
  }
});

Deno.test("--retries runs the whole plan again, and keeps each attempt", async () => {
  const { summary, sleeps } = await run({}, [500, 400, 200], { retries: 5 });
  assert.equal(summary.outcome, "passed");
  assert.equal(summary.attempt, 3);
  assert.deepEqual(sleeps, [2000, 2000]);
  await using server = serve((_, count) => reply(count === 1 ? 500 : 200, {}));
  using project = new Project(server, { nodes: NODES, plans: { p: [{ node: "get" }] } });
  const { json } = await project.expect(0, "run plan p --retries 1 --json");
  assert.equal(json.attempts, 2);
  assert.equal(json.retried, true);
  assert.equal(json.steps.length, 1);
  assert.deepEqual(project.list("runs", /\.json$/).map((path) => path.split("/").at(-1)), [
    "archive.json",
    "attempt-01.json",
    "summary.json",
  ]);
});
