import assert from "node:assert/strict";
import { zip } from "../../lib/run/archive/zip.ts";
import { BUNDLES, stamp } from "../../scripts/pages.ts";
import { Folder, ROOT } from "../support/mod.ts";
import { billing, billingServer, env, failing, plan, TOKEN } from "./project.ts";

const knownIssue = { until: "2999-01-01", reason: "filed" };
const PLANS = {
  "plans/bad.yaml": plan(failing()),
  "plans/known.yaml": plan(failing({ knownIssue })),
  "plans/broken.yaml": "x: 1",
};
const FORMATS = ["junit", "html", "har", "markdown", "tap", "sarif"];

Deno.test("reports go by outcome, hide credentials and keep markup as text", async () => {
  await using server = billingServer({ "GET /accounts/a1": { note: `</script><b>]]>\`\`\`\nok 9 ${TOKEN}` } });
  using project = billing(server.url, PLANS);
  const { code, stdout } = await project.aat(
    `run batch --events ${FORMATS.map((name) => `--report ${name}=${name}`).join(" ")}`,
    { env },
  );
  assert.equal(code, 2);
  assert.equal(stdout.trim().split("\n").map((line) => JSON.parse(line).type).at(-1), "batch-end");
  for (const text of [stdout, ...FORMATS.map((name) => project.read(name))]) assert.ok(!text.includes(TOKEN));
  assert.match(project.read("junit"), /tests="4" failures="1" errors="1"[^]*&lt;\/script&gt;/);
  assert.deepEqual(project.read("tap").match(/^(not )?ok.*/gm), [
    "not ok 1 - bad",
    "not ok 2 - broken",
    "ok 3 - known",
    "ok 4 - pay",
  ]);
  assert.deepEqual(JSON.parse(project.read("sarif")).runs[0].results.map(({ ruleId }) => ruleId), [
    "step-failed",
    "run-error",
    "known-issue",
  ]);
  assert.match(project.read("sarif"), /"uri": "plans\/broken.yaml"/);
  assert.match(JSON.parse(project.read("sarif")).runs[0].results[0].message.text, /response: 200 \{\{"note":.*\}\}$/m);
  assert.equal(JSON.parse(project.read("har")).log.entries.length, server.calls.length);
  assert.match(project.read("markdown"), /^````text$/m);
  assert.doesNotMatch(project.read("html"), /<\/script><b>/);
  assert.equal((await project.aat("report latest --format junit")).stdout, project.read("junit"));

  await project.aat("run plan missing --report junit=junit");
  assert.match(project.read("junit"), /errors="1"[^]*\(setup\)/);
  const unwritable = await project.aat("run plan pay --report tap=junit/under-a-file", { env });
  assert.equal(unwritable.code, 2);
  assert.equal(server.calls.at(-1), "DELETE /accounts/a1");
  assert.match(unwritable.stderr, /cannot write junit\/under-a-file/);
});

Deno.test("three shards, merged, are the whole batch, which survives export and import", async () => {
  await using server = billingServer({ "GET /accounts/a1": { note: "odd" } });
  using project = billing(server.url, PLANS);
  const totals = ({ json: { summary }, code }) => ({ ...summary, duration_ms: 0, code });
  const whole = await project.aat("run batch --json --output whole", { env });
  for (const index of [1, 2, 3]) await project.aat(`run batch --shard ${index}/3 --output parts/${index}`, { env });
  assert.deepEqual(totals(await project.aat("run merge parts --json")), totals(whole));
  assert.match((await project.aat("run merge parts/1 parts/3")).stderr, /shard 2\/3 is missing/);
  assert.match((await project.aat("run merge parts parts/1")).stderr, /shard 1\/3 is repeated/);

  const partly = await project.aat("run merge parts --output other --report tap=env.yaml/no --report junit=junit");
  assert.equal(partly.code, 2);
  assert.equal(/cannot write env.yaml\/no/.test(partly.stderr), true);
  assert.match(project.read("junit"), /tests="4" failures="1"/);

  await project.aat("export latest -o nightly.aab");
  assert.match((await project.aat("run show nightly.aab")).stderr, /exported batch/);
  assert.match((await project.aat("import nightly.aab")).stdout, /Imported batch "nightly"/);
  assert.equal((await project.aat("run show nightly/bad --json")).json.outcome, "failed");
  assert.equal((await project.aat("import nightly.aab")).code, 2);
  project.write({ "stray.aar": zip([["archive.json", new Uint8Array(1)], ["../stray.txt", new Uint8Array(1)]]) });
  assert.match((await project.aat("import stray.aar")).stderr, /not a path inside it/);
  assert.deepEqual(project.list("", /stray\.txt/), []);
});

Deno.test("the pages' bundles are current (deno task pages)", async () => {
  for (const bundle of BUNDLES) {
    assert.equal(Deno.readTextFileSync(`${ROOT}/${bundle.built}`).split(/\r?\n/)[0], await stamp(bundle));
  }
});

Deno.test("SARIF names files from the repository's root, also for a plan that does not load", async () => {
  await using server = billingServer({ "GET /accounts/a1": { note: "other" } });
  using inner = billing(server.url, { "plans/pay.yaml": plan(failing()), "plans/broken one.yaml": "execution: 1" });
  using repository = new Folder({ ".git/HEAD": "" });
  for (const name of inner.list()) repository.write({ [`checks/${name}`]: inner.read(name) });
  const { stdout } = await repository.aat("run batch --report sarif=out", { cwd: repository.at("checks"), env });
  const { results } = JSON.parse(repository.read("checks/out")).runs[0];
  const uris = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri);
  assert.deepEqual(uris, ["checks/plans/broken%20one.yaml", "checks/plans/pay.yaml"], stdout);
});
