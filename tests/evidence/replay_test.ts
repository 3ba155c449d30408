import assert from "node:assert/strict";
import * as fc from "fast-check";
import { diffLines } from "../../lib/report/diff/lines.ts";
import { fitsLine } from "../../lib/transport/replay.ts";
import { openShop } from "../sandbox/client.ts";
import { aat, Folder, reply, ROOT } from "../support/mod.ts";
import { billing, billingServer, env, failing, plan, STEPS } from "./project.ts";

Deno.test("every shop plan and Arazzo example replays with the server off", async () => {
  using project = new Folder().copy(`${ROOT}/examples/shop`);
  const recorded = {};
  {
    await using shop = await openShop({ grpcPort: 0 });
    const vars = ["shopUrl", "paymentsUrl", "grpcUrl"].map((name) => `--var ${name}=${shop[name]}`).join(" ");
    recorded.shop =
      (await project.aat(`run batch --parallel 6 --output shop --json ${vars}`)).json.summary.passed_plans;
    const servers = `--server http://127.0.0.1:8765=${shop.shopUrl} --server http://127.0.0.1:8766=${shop.paymentsUrl}`;
    const command = `arazzo test examples/arazzo --oas-validate --json --output ${project.at("arazzo")} ${servers}`;
    recorded.arazzo = (await aat(command, { cwd: ROOT })).json.summary.passed;
  }
  for (const [name, count] of Object.entries(recorded)) {
    const [batch] = project.list(name, /^batch\.json$/);
    const { code, json, output } = await project.aat(`run replay ${batch} --json`);
    assert.equal(code, 0, output);
    assert.deepEqual(json.runs.length, count, output);
    assert.equal(count >= 3, true, output);
    assert.ok(json.runs.every((run) => run.matched_requests > 0 && run.outcome === "passed"), output);
  }
});

Deno.test("a replay needs no secret, repeats generated values, and shows a changed request", async () => {
  await using server = billingServer();
  const steps = [{ ...STEPS[0], values: { name: "{{uuid}} {{env.WHO}} {{env.DB_PASSWORD}}" } }, ...STEPS.slice(1)];
  using project = billing(server.url, { "plans/pay.yaml": plan(steps) });
  const given = { ...env, WHO: "ada", DB_PASSWORD: "correct-horse" };
  await project.aat("run plan pay --var apiKey=0123456789", { env: given });
  await project.aat("export latest -o old.aar");
  const sent = server.calls.length;
  assert.match((await project.aat("run replay latest")).stdout, /PASSED[^]*Replay: 5 requests as recorded\n$/);

  using copy = new Folder().copy(project.path);
  copy.write({ "templates/open.yaml": copy.read("templates/open.yaml").replace('{"name"', '{"plan": "gold", "name"') });
  const changed = await copy.aat("run replay old.aar --report tap=out.tap");
  assert.equal(changed.code, 1, changed.output);
  assert.match(changed.stdout, /open: the request has changed[^]*\n {2}\+ {3}"plan": "gold"\n/);
  assert.match(copy.read("out.tap"), /^not ok 1/m);

  project.write({ "plans/pay.yaml": plan([steps[0], { ...steps[2], id: "again" }]) });
  const { differences } = (await project.aat("run replay latest --json")).json.runs[0];
  assert.deepEqual(differences.map(({ step_id, change }) => `${step_id} ${change}`), [
    "again added",
    "charge removed",
    "read removed",
    "refund removed",
  ]);
  assert.equal(server.calls.length, sent);
});

Deno.test("a replay judges the recorded responses by today's checks", async () => {
  await using server = billingServer({ "GET /accounts/a1": { note: "odd" } });
  using project = billing(server.url, { "plans/pay.yaml": plan(failing()) });
  await project.aat("run plan pay", { env });
  assert.equal((await project.aat("run replay latest")).code, 1);
  project.write({ "plans/pay.yaml": plan() });
  assert.equal((await project.aat("run replay latest")).code, 0);
});

Deno.test("diff tells outcomes, statuses and shapes, and values only on request", async () => {
  const account = { note: "fine", balance: 5, tags: [], owner: { name: "ada" }, cards: [{ last: 1 }] };
  await using server = billingServer({ "GET /accounts/a1": account });
  using project = billing(server.url, { "plans/pay.yaml": plan(failing()) });
  const record = async () => (await project.aat("run plan pay --json", { env })).json.archive_path;
  const before = await record();
  const changes = {
    note: "odd",
    balance: "5",
    tags: [{ a: 1 }],
    owner: undefined,
    cards: [{ last: 1, new: { x: 1 } }],
  };
  server.answers = {
    "GET /accounts/a1": { ...account, ...changes },
    "DELETE /accounts/a1": () => reply(409, { a: 1 }),
  };
  const after = await record();
  const { code, json } = await project.aat(`run diff ${before} ${after} --json --exit-code`);
  const told = json.tests[0].changes.filter(({ kind }) => kind !== "timing")
    .map(({ step, kind, path, before, after }) => [step, kind, path, before, after].map((one) => one ?? "-").join(" "));
  assert.equal(code, 1);
  assert.deepEqual(told, [
    "- outcome - passed failed",
    "read result - passed failed",
    "read shape balance number string",
    "read shape owner object -",
    "read shape cards.#.new - object",
    "closeAccount result - passed failed",
    "closeAccount status - 204 409",
  ]);
  assert.match((await project.aat(`run diff ${before} ${after} --values`)).stdout, /value +note: "fine" → "odd"/);
  assert.match((await project.aat(`run diff ${after} ${after} --exit-code`)).stdout, /No change/);
});

Deno.test("a line diff holds both sides, and a hidden value fits only its own place", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c"));
  const side = (diff, other) => diff.filter(({ sign }) => sign !== other).map(({ text }) => text);
  fc.assert(
    fc.property(
      lines,
      lines,
      (a, b) => assert.deepEqual(["+", "-"].map((other) => side(diffLines(a, b), other)), [a, b]),
    ),
    { seed: 7, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 200) },
  );
  const fits = ["GET /a?k=1&p=2", "GET /b?k=1&p=2", "GET /a?k=1&p=3"].map((now) =>
    fitsLine("GET /a?k=[REDACTED]&p=2", now)
  );
  assert.deepEqual(fits, [true, false, false]);
});
