import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { startSandbox } from "../../lib/sandbox/mod.ts";
import { deadUrl, Folder, HANG, reply, resultOf, ROOT, serve, spawnAat } from "../support/mod.ts";

const HEAD = "version: 1\ninput: openapi\nservers: [s]\napis: []\n";

Deno.test("examples/spectest passes against the sandbox, and a scenario replays offline", async () => {
  const shop = await startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: false, latency: 0 });
  using folder = new Folder().copy(`${ROOT}/examples/spectest`);
  const { code, output } = await folder.aat(`spectest run -t shop=${shop.shopUrl} -t pay=${shop.paymentsUrl}`);
  await shop.close();
  assert.equal(code, 0, output);
  assert.match(output, /wish-list: SKIPPED \(the shop has no wish lists\)/);
  const summary = JSON.parse(folder.read("reports/summary.json"));
  assert.equal(summary.passed_scenarios, 3);
  assert.equal(summary.skipped_scenarios, 1);
  assert.equal(summary.passed_checks, 12);
  assert.match(folder.read("reports/junit.xml"), /<skipped message="the shop has no wish lists"/);
  for (const path of folder.list("reports")) {
    assert.doesNotMatch(folder.read(path), /aat-shop-secret|pay-demo-key|shop_[0-9a-f]{32}/, path);
  }
  const replay = await folder.aat(`run replay reports/runs/${summary.batch_id}`);
  assert.equal(replay.code, 0, replay.output);
});

Deno.test("a failure stops only its scenario, and every report has it, triaged and redacted", async () => {
  await using server = serve(({ path }) =>
    path === "/big"
      ? reply(200, "x".repeat(1_100_000))
      : path === "/login"
      ? { jwt: "j1x9k2m7" }
      : reply(path === "/" ? 200 : 500, {})
  );
  using folder = new Folder({
    "tests/spectest.yaml": `${HEAD}setup:
  login: {steps: [{call: POST /login, expect: 200, save: {t: body.jwt}}]}
scenarios:
  - {id: broken, name: B, setup: [login], steps: [{call: "POST /x?api_key=k9", body: {password: pw7}, expect: 201}]}
  - {id: lost, name: L, setup: [nope], steps: [{call: /, expect: 200}]}
  - {id: big, name: Big, steps: [{call: /big, expect: 200}]}
`,
  });
  const { code, json, output } = await folder.aat(`spectest run -t ${server.url} --triage --sarif out.sarif --json`);
  assert.equal(code, 1);
  assert.ok(new Ajv2020({ strict: false }).validate(OUTPUTS["spectest run"], json));
  assert.deepEqual(JSON.parse(folder.read("reports/report.json")), json);
  assert.deepEqual(json.scenarios.map(({ outcome }) => outcome), ["failed", "error", "passed"]);
  const [login, broken, big] = json.records;
  assert.equal(login.setup_name, "login");
  assert.deepEqual(login.extracted, { t: "[REDACTED]" });
  assert.equal(broken.status_code, 500);
  assert.equal(broken.expected_code, 201);
  assert.match(broken.ai_diagnosis, /^Root cause: The server failed with 500\. \| Fix: /);
  assert.equal(big.response_body, `${"x".repeat(1 << 20)}\n[TRUNCATED: response body exceeded 1MB limit]`);
  assert.equal(JSON.parse(folder.read("out.sarif")).runs[0].results[0].ruleId, "SPECTEST-001");
  for (const path of ["out.sarif", ...folder.list("reports", /\.(?:json|xml)$/)]) {
    assert.doesNotMatch(output + folder.read(path), /pw7|=k9|"j1/, path);
  }
});

Deno.test({
  name: "--compose always takes the services down, and no stale report outlives a run that could not start",
  ignore: Deno.build.os === "windows",
}, async () => {
  await using server = serve(({ path }) => path === "/" ? {} : HANG);
  using folder = new Folder({
    "tests/spectest.yaml": `${HEAD}scenarios: [{id: a, name: A, steps: [{call: /slow, expect: 200}]}]`,
    "compose.yaml": "services: {}",
    "bin/docker": '#!/bin/sh\necho "$1 $2 $4 $5" >> calls\n',
  });
  Deno.chmodSync(folder.at("bin/docker"), 0o755);
  const env = { PATH: folder.at("bin") };
  const child = spawnAat(`spectest run -c compose.yaml -t ${server.url}`, { cwd: folder.path, env });
  await server.received(2);
  child.kill("SIGTERM");
  assert.equal((await resultOf(child)).code, 130);
  assert.equal(folder.list("reports", /^report\.json/).length, 1);
  const { code, stderr } = await folder.aat(`spectest run -c compose.yaml -t ${deadUrl()} --timeout 0`, { env });
  assert.equal(code, 1);
  assert.match(stderr, /was not ready/);
  assert.equal(folder.read("calls"), "compose -f ps -a\ncompose -f up -d\ncompose -f down -v\n".repeat(2));
  assert.deepEqual(folder.list("reports", /^report\.json/), []);
  assert.match(folder.read("reports/junit.xml"), /was not ready/);
});

Deno.test({
  name: "--compose fails the run if the services may remain, and leaves alone those that were there before",
  ignore: Deno.build.os === "windows",
}, async () => {
  await using server = serve();
  using folder = new Folder({
    "tests/spectest.yaml": `${HEAD}scenarios: [{id: a, name: A, steps: [{call: /, expect: 200}]}]`,
    "compose.yaml": "services: {}",
    "bin/docker": '#!/bin/sh\n[ "$4" = ps ] && echo "$CONTAINERS"\n[ "$4" != down ]\n',
  });
  Deno.chmodSync(folder.at("bin/docker"), 0o755);
  const run = (more, CONTAINERS = "") =>
    folder.aat(`spectest run -c compose.yaml -t ${server.url}${more}`, { env: { PATH: folder.at("bin"), CONTAINERS } });
  const failed = await run("");
  assert.equal(failed.code, 1);
  assert.match(failed.stderr, /services may remain: .* down -v exited with 1/);
  assert.equal((await run(" --allow-leftovers")).code, 0);
  assert.equal((await run("", "c1")).code, 0);
});
