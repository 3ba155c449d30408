// No secret reaches an output, wherever it entered. tests/real/credentials_test.ts adds ACL, which needs a browser.
import assert from "node:assert/strict";
import { Project } from "../suites/graph/project.ts";
import { HANG, serve, spawnAat } from "../support/mod.ts";
import { echoingServer, PlantedProject, secretsOf } from "./planted.ts";

for (const [seed, language] of ["aat", "arazzo", "spectest"].entries()) {
  Deno.test(`${language}: a secret planted in any place is in no output or file, and the archive still replays`, async () => {
    const secrets = secretsOf(seed);
    await using server = echoingServer(secrets);
    using project = new PlantedProject(server, secrets);
    assert.deepEqual(await project.leaks(language), []);
    const [archive] = project.list("out", /^archive\.json$/);
    const [replayed] = (await project.expect(1, ["run", "replay", archive, "--json"])).json.runs;
    assert.deepEqual(replayed.differences, []);
    assert.equal(replayed.matched_requests, 2);
  });
}

Deno.test("a secret is hidden in steps stored before it was known, even if the run is then killed", async () => {
  const ticket = "early-5c1e77a90b";
  let hangs = false;
  await using server = serve(({ path }) => {
    if (path === "/early") return { motto: `ask for ${ticket}` };
    if (path === "/login") return { token: ticket };
    return hangs ? HANG : {};
  });
  const nodes = { early: { call: "GET /early" }, login: { call: "POST /login" }, last: { call: "GET /last" } };
  const check = { type: "fieldEquals", path: "token", value: ticket, raw: true };
  const steps = [{ node: "early" }, { node: "login", assertions: [check] }, { node: "last" }];
  using project = new Project(server, { nodes, plans: { p: steps } });
  await project.expect(0, "run plan p");
  await project.expect(0, "run replay latest");
  hangs = true;
  const child = spawnAat("run plan p", { cwd: project.path });
  await server.received(6);
  child.kill("SIGKILL");
  await child.output();
  const stored = project.list("runs", /^archive/).map((name) => project.read(name));
  assert.equal(stored.filter((text) => text.includes("ask for [REDACTED]")).length, 2);
  assert.doesNotMatch(stored.join(), /5c1e77a90b/);
});
