// Fuzzing, against small APIs with one behaviour each.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Random } from "../../lib/core/random.ts";
import { allCases, chooseCases } from "../../lib/explore/fuzz/cases.ts";
import { coveringRows } from "../../lib/explore/fuzz/pairs.ts";
import { shrink } from "../../lib/explore/fuzz/shrink.ts";
import { runs } from "../query/generators.ts";
import { HANG, reply, resultOf, serve, spawnAat } from "../support/mod.ts";
import { ITEM_NODES, itemStore, Project } from "../suites/graph/project.ts";

const quantity = { type: "integer", default: 2, constraints: { min: 1, max: 10 } };
const NODES = {
  ...ITEM_NODES,
  add: {
    call: "PUT /items/{{id}}?v=1",
    body: '{"quantity": {{quantity}}, "meta": {"by": "aat"}}',
    inputs: { ...ITEM_NODES.read.inputs, quantity },
  },
};
const PLAN = [{ node: "create" }, { node: "read" }, { node: "add", dependsOn: ["read"] }];
const isValid = ({ quantity }) => Number.isInteger(quantity) && quantity >= 1 && quantity <= 10;
const casesOf = ({ steps }) => steps.filter(({ fuzz }) => fuzz && !fuzz.shrinks);
const ids = (archive) => casesOf(archive).map(({ fuzz }) => fuzz.id);

/** A store whose PUT is answered by `put`, else validated properly. */
function api(put = () => undefined) {
  const store = itemStore();
  const server = serve((request) =>
    request.method !== "PUT" ? store(request) : put(request) ?? reply(isValid(request.json) ? 200 : 422, {})
  );
  return Object.assign(server, {
    items: store.items,
    puts: () => server.requests.filter(({ method }) => method === "PUT"),
  });
}

Deno.test("cases have stable ids, are sent as they are, and leave nothing behind", async () => {
  await using server = api();
  using project = new Project(server, { nodes: NODES, plans: { p: PLAN } });
  const { archive, stdout } = await project.runPlan(0, "p --fuzz add --dump-state state.json");
  assert.deepEqual(JSON.parse(project.read("state.json")).steps.map(({ stepId }) => stepId), ["create", "read", "add"]);
  const kinds = ["at-min", "at-max", "below-min", "above-max", "fraction", "overflow", "wrong-type", "missing", "null"];
  const own = [
    "body.meta.remove",
    "body.meta.empty",
    "body.meta.by.remove",
    "body.meta.by.null",
    "body.meta.by.wrong-type",
    "query.v.remove",
    "body.extra-property",
  ];
  assert.deepEqual(ids(archive), [...kinds.map((kind) => `quantity.${kind}`), ...own]);
  assert.deepEqual(server.puts().slice(1, 10).map(({ body }) => /"quantity":([^,]*)/.exec(body)?.[1]), [
    "1",
    "10",
    "0",
    "11",
    "1.5",
    "18446744073709551615",
    '"not-a-number"',
    undefined,
    "null",
  ]);
  assert.equal(server.puts().at(-2).url.search, "");
  assert.equal(server.puts().at(-1).json.aatFuzzExtra, "x");
  assert.equal(server.items.size, 0);
  assert.match(
    stdout,
    /add__fuzz_quantity_below_min +422.*fuzz quantity.below-min \(negative\)\n[^]*Fuzz: 16 cases: 16 as expected · setup: 9 fresh, 7 reused/,
  );
  assert.equal(server.puts().filter(({ path }) => path.startsWith("/items/i1?")).length, 1);
});

Deno.test("under json, a case's value keeps its type, and may be empty", async () => {
  await using server = api();
  using project = new Project(server, { nodes: NODES });
  const step = { id: "put", request: { method: "PUT", path: "/items/1", json: { quantity: 2, note: "hi" } } };
  project.write({ "p.yaml": { execution: { steps: [step] } } });
  const cases = "quantity.zero,quantity.wrong-type,quantity.missing,note.empty,note.null";
  await project.expect(0, `run plan p.yaml --fuzz put --fuzz-case ${cases} --fuzz-shrink 0`);
  assert.deepEqual(server.puts().slice(1).map(({ body }) => body).sort(), [
    '{"note":"hi"}',
    '{"quantity":"not-a-number","note":"hi"}',
    '{"quantity":0,"note":"hi"}',
    '{"quantity":2,"note":""}',
    '{"quantity":2,"note":null}',
  ]);
});

Deno.test("scopes, modes, counts and stale setups", async () => {
  let staleOnce = true;
  await using server = api(({ json }) =>
    json.quantity === 11 && staleOnce ? (staleOnce = false, reply(410, {})) : undefined
  );
  using project = new Project(server, { nodes: NODES, plans: { p: PLAN } });
  const setups = async (flags) =>
    casesOf(
      (await project.runPlan(0, `p --fuzz add --fuzz-case quantity.below-min,quantity.above-max ${flags}`)).archive,
    ).map(({ fuzz }) => fuzz.setup);
  assert.deepEqual(await setups(""), ["fresh", "rebuilt"]);
  assert.deepEqual(await setups("--fuzz-scope isolated"), ["fresh", "fresh"]);
  assert.deepEqual(await setups("--fuzz-scope shared"), ["shared", "shared"]);
  const capped = async () =>
    ids((await project.runPlan(0, "p --fuzz add --fuzz-mode negative --fuzz-cases 3 --seed 5")).archive);
  const first = await capped();
  assert.equal(first.length, 3);
  assert.deepEqual(await capped(), first);
  assert.equal(server.items.size, 0);
  const refusals = {
    "plan p --fuzz ad": /did you mean "add"/,
    "batch --fuzz nope": /no step or node "nope"/,
    "plan p --fuzz add --fuzz-case x.y": /no case "x.y"/,
    "plan p --fuzz-mode edge": /needs --fuzz/,
    "plan p --fuzz add --fuzz-fail oops": /unknown finding/,
  };
  await Promise.all(
    Object.entries(refusals).map(async ([args, message]) =>
      assert.match((await project.expect(2, `run ${args}`)).stderr, message)
    ),
  );
});

Deno.test("findings are judged, grouped, shrunk, repeated and saved", async () => {
  let isFixed = false;
  await using server = api(({ json: { quantity } }) =>
    isFixed
      ? undefined
      : quantity >= 7
      ? reply(500, { error: "boom" })
      : quantity === 0
      ? {}
      : quantity === 1
      ? reply(409, {})
      : quantity === null
      ? reply(429, {})
      : undefined
  );
  using project = new Project(server, { nodes: NODES, plans: { "us/p": PLAN } });
  const { archive, stdout } = await project.runPlan(1, "us/p --fuzz add --fuzz-input quantity --fuzz-save saved");
  assert.deepEqual(archive.result.findings.map(({ finding, sent, cases }) => [finding, sent, cases.length]), [
    ["server-error", "quantity=7", 3],
    ["rejected-valid", "quantity=1", 1],
    ["accepted-invalid", "quantity=0", 1],
    ["throttled", "quantity=null", 1],
  ]);
  assert.match(stdout, /FAILED: fuzzing found 3 server-error\n[^]*curl: +curl -X PUT .*"quantity":7/);
  assert.deepEqual(project.list("saved"), ["saved/us-p--add--quantity.at-max.yaml"]);
  await project.expect(1, archive.result.findings[0].repeat.replace(/^aat /, ""));
  await project.expect(1, "run plan us/p --fuzz add --fuzz-case quantity.below-min --fuzz-fail accepted-invalid");
  const saved = project.list("saved")[0];
  const saveAgain = "run plan us/p --fuzz add --fuzz-case quantity.at-max --fuzz-shrink 0 --fuzz-save saved";
  await project.expect(1, saveAgain);
  assert.deepEqual(project.list("saved"), [saved]);
  const edited = `${project.read(saved)}# Ticket 12\n`;
  project.write({ [saved]: edited });
  assert.match((await project.expect(1, saveAgain)).stdout, /at-max--2\.yaml/);
  assert.equal(project.read(saved), edited);
  assert.deepEqual(ids((await project.runPlan(1, saved)).archive), ["quantity.at-max"]);
  await project.expect(0, `run plan ${saved} --no-fuzz`);
  isFixed = true;
  await project.expect(0, `run plan ${saved}`);
  assert.equal(server.items.size, 0);
});

Deno.test("a fuzzed path value never changes which path is called, and what a case creates is removed", async () => {
  await using server = api();
  const block = {
    only: ["name.empty", "name.unicode"],
    accept: [409],
    pinned: [{ id: "header", mode: "edge", patch: [{ where: "header", path: "X-A", op: "set", value: "a\nb" }] }],
  };
  using project = new Project(server, {
    nodes: NODES,
    plans: { p: [{ node: "create", fuzz: block }, { node: "read" }] },
  });
  const { archive } = await project.runPlan(0, "p --fuzz read --fuzz-input id");
  assert.deepEqual(
    casesOf(archive).filter(({ fuzz }) => fuzz.finding).map(({ fuzz }) => `${fuzz.id} ${fuzz.finding}`),
    ["header not-sent", "id.empty not-sent", "id.path-traversal not-sent"],
  );
  for (const { method, path } of server.requests) {
    assert.match(`${method} ${path}`, /^POST \/items$|^(?:GET|DELETE) \/items\/[^/?#]+$/);
  }
  assert.ok(server.requests.some(({ json }) => /[\u{10000}-\u{10ffff}]/u.test(json?.name)));
  assert.equal(server.items.size, 0);
});

Deno.test("a cleanup that only the plan lists also removes the copies and what the cases made", async () => {
  await using server = api();
  using project = new Project(server, {
    nodes: { ...NODES, create: { ...NODES.create, cleanup: undefined } },
    plans: { p: { execution: { steps: PLAN, cleanup: [{ node: "remove" }] } } },
  });
  for (const fuzz of [{ steps: ["add"] }, { steps: ["create"] }, { steps: ["create"], scope: "shared" }]) {
    const { steps } = await project.runInstantly("p", { fuzz: { ...fuzz, cases: 3 } });
    assert.deepEqual(steps.filter(({ passed }) => !passed), [], JSON.stringify(fuzz));
    assert.equal(server.items.size, 0, JSON.stringify(fuzz));
  }
  project.write({ "refusing.yaml": { overrides: [{ match: "add", expectFailure: { status: [422] } }] } });
  await assert.rejects(
    project.runInstantly("p", { fuzz: { steps: ["add"] }, overlay: project.at("refusing.yaml") }),
    /no step or node "add" to fuzz/,
  );
});

Deno.test("fuzzing that tested nothing fails, and says why", async () => {
  /** `later` answers a request, given how many of its method came before it. */
  async function errorOf(later, fuzz) {
    const store = itemStore();
    await using server = serve((request) => {
      const before = server.requests.filter(({ method }) => method === request.method).length - 1;
      const usual = () => request.method === "PUT" ? reply(isValid(request.json) ? 200 : 422, {}) : store(request);
      return (before > 0 ? later(request, before) : undefined) ?? usual();
    });
    using project = new Project(server, { nodes: NODES, plans: { p: PLAN } });
    const { result } = await project.runInstantly("p", { fuzz: { steps: ["add"], inputs: ["quantity"], ...fuzz } });
    assert.equal(store.items.size, 0);
    assert.equal(result.outcome, result.error ? "failed" : "passed");
    return result.error;
  }
  const always = (method, status) => (request) => request.method === method ? reply(status, {}) : undefined;
  assert.match(await errorOf(always("POST", 409)), /9 of 9 cases could not be sent: the setup failed 3 times.*409/);
  assert.match(await errorOf(always("PUT", 429)), /"add" was not fuzzed: no case was answered/);
  assert.match(await errorOf(always("PUT", 401)), /every case got 401, and the step's unchanged request then got 401/);
  assert.match(await errorOf(always("PUT", 400)), /every case got 400/);
  assert.match(await errorOf(always("PUT", 503), { fail: ["accepted-invalid"] }), /every case got 503/);
  assert.match(await errorOf(() => undefined, { steps: ["read"], inputs: undefined }), /it has no cases/);

  const failsOnce = ({ method }, before) => method === "POST" && before === 1 ? reply(409, {}) : undefined;
  assert.equal(await errorOf(failsOnce), undefined);
  const hidesBadValues = ({ method, json }) => method === "PUT" && !isValid(json) ? reply(404, {}) : undefined;
  assert.equal(await errorOf(hidesBadValues, { mode: ["negative"] }), undefined);
});

Deno.test("Ctrl-C while fuzzing cleans up the copies", async () => {
  const waiting = Promise.withResolvers();
  await using server = api(({ json }) => json.quantity === 0 ? (waiting.resolve(), HANG) : undefined);
  using project = new Project(server, { nodes: NODES, plans: { p: PLAN } });
  const child = spawnAat("run plan p --fuzz add", { cwd: project.path });
  await waiting.promise;
  child.kill("SIGINT");
  assert.equal((await resultOf(child)).code, 130);
  assert.equal(server.items.size, 0);
  assert.equal(server.puts().length, 4);
});

Deno.test("the same seed gives the same cases", () => {
  const bound = fc.option(fc.nat(50), { nil: undefined });
  const field = fc.record({
    kind: fc.constantFrom("integer", "decimal", "string", "enum", "boolean", "date", "datetime", "list"),
    min: bound,
    max: bound,
    maxLength: bound,
    members: fc.constant(["a", "b"]),
  });
  fc.assert(
    fc.property(fc.array(field, { maxLength: 4 }), fc.integer(), fc.nat(12), (facts, seed, cases) => {
      const make = () => {
        const fields = facts.map((one, index) => ({ ...one, name: `f${index}`, at: { input: `f${index}` } }));
        return chooseCases(
          allCases({ fields, written: [], hasObjectBody: true, isGrpc: false }, "2031-05-06T07:00:00Z", true),
          { cases },
          () => new Random(seed),
        );
      };
      const made = make();
      assert.deepEqual(make(), made);
      assert.equal(new Set(made.map(({ id }) => id)).size, made.length);
      assert.ok(cases === 0 || made.length <= cases);
    }),
    runs,
  );
});

Deno.test("the pairs cover every two values of every two inputs", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 6 }), (sizes) => {
      const met = new Set(
        coveringRows(sizes).flatMap((row) =>
          row.flatMap((i, a) =>
            row.flatMap((j, b) => a < b && i !== undefined && j !== undefined ? `${a} ${i} ${b} ${j}` : [])
          )
        ),
      );
      return met.size === sizes.reduce((sum, size, a) => sum + size * sizes.slice(a + 1).reduce((x, y) => x + y, 0), 0);
    }),
    runs,
  );
});

Deno.test("shrinking finds where a fault starts, within its budget", async () => {
  const smallest = (changes, shows, budget = 80) =>
    shrink(
      changes,
      budget,
      (tried) => Promise.resolve(shows(Object.fromEntries(tried.map(({ input, value }) => [input, value])))),
      () => true,
    );
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 2 ** 31 }), fc.integer({ min: 1, max: 500 }), async (limit, length) => {
      const changes = [{ input: "n", value: -(2 ** 31) }, { input: "other", value: 1 }, {
        input: "text",
        value: "a".repeat(500),
      }];
      const found = await smallest(changes, ({ n, text }) => n <= -limit && text?.length >= length);
      assert.deepEqual(found.changes, [{ input: "n", value: -limit }, { input: "text", value: "a".repeat(length) }]);
    }),
    runs,
  );
  assert.equal(
    (await smallest([{ input: "t", value: "Zoë 🙂 x" }], ({ t }) => t.includes("🙂"))).changes[0].value,
    "🙂",
  );
  const { tries, cutShort } = await smallest([{ input: "n", value: 1e9 }], ({ n }) => n > 12345, 5);
  assert.equal(tries, 5);
  assert.equal(cutShort, true);
});
