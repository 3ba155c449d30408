import assert from "node:assert/strict";
import { kindOf } from "../../lib/core/files.ts";
import { HANG, reply, resultOf, spawnAat } from "../support/mod.ts";
import { billing, billingServer, env, plan, STEPS, TOKEN } from "./project.ts";

const JOURNALS = "_output/runs/.journals";
const READ = "GET /accounts/a1";
const REFUND = "POST /charges/c1/refund";
const CLOSE = "DELETE /accounts/a1";

/** Runs a command until it makes `call`, then kills it. The server forgets all that came before. */
async function killAt(project, server, call, command = "run plan pay", { meanwhile, ...options } = {}) {
  const arrived = Promise.withResolvers();
  server.answers[call] = () => {
    arrived.resolve();
    return HANG;
  };
  const child = spawnAat(command, { cwd: project.path, env, ...options });
  const ended = resultOf(child);
  assert.equal((await Promise.race([arrived.promise, ended]))?.output, undefined);
  await meanwhile?.();
  child.kill("SIGKILL");
  await ended;
  delete server.answers[call];
  server.requests.length = 0;
}

const states = ({ json }) => json.runs.flatMap(({ items }) => items.map(({ state, node }) => `${state} ${node}`));

Deno.test("recover finishes a killed run's cleanup in order, once, and leaves a live run alone", async () => {
  await using server = billingServer();
  using project = billing("http://unused.invalid");
  const meanwhile = async () => assert.equal((await project.aat("recover --json")).json.runs[0].state, "live");
  await killAt(project, server, READ, `run batch --var url=${server.url}`, { meanwhile });
  const [journal] = project.list(JOURNALS);
  assert.ok(!project.read(journal).includes(TOKEN));
  if (Deno.build.os !== "windows") assert.equal(Deno.statSync(project.at(journal)).mode & 0o777, 0o600);

  assert.deepEqual(states(await project.aat("recover --dry-run --json")), ["owed refund", "owed closeAccount"]);
  assert.match((await project.aat("run clean --days 0")).output, /deleted 0[^]*kept batch-.*unfinished/);
  assert.deepEqual(server.calls, []);
  Deno.removeSync(project.at("plans/pay.yaml"));
  const done = await project.aat("recover", { env });
  assert.equal(done.code, 0, done.output);
  assert.deepEqual(server.calls, [REFUND, CLOSE], done.output);
  assert.equal(server.requests[0].headers.get("authorization"), `Bearer ${TOKEN}`);
  assert.match((await project.aat("recover", { env })).stdout, /nothing to recover/);
  assert.equal(server.calls.length, 2);
  assert.equal(kindOf(project.at(JOURNALS)), undefined);
});

Deno.test("a refund that was in flight is sent again only with --force", async () => {
  await using server = billingServer();
  using project = billing(server.url);
  await killAt(project, server, REFUND);
  const held = await project.aat("recover --json", { env });
  assert.equal(held.code, 1);
  assert.deepEqual(states(held), ["held refund", "cleaned closeAccount"]);
  assert.deepEqual(server.calls, [CLOSE]);
  assert.deepEqual(states(await project.aat("recover --force --json", { env })), ["cleaned refund"]);
  assert.deepEqual(server.calls, [CLOSE, REFUND]);
});

Deno.test("a refund that the plan itself had in flight holds the cleanup's too", async () => {
  await using server = billingServer();
  const steps = [...STEPS, { node: "refund", values: { chargeId: { from: "charge.chargeId" } } }];
  using project = billing(server.url, { "plans/pay.yaml": plan(steps) });
  await killAt(project, server, REFUND);
  const { json } = await project.aat("recover --json", { env });
  assert.deepEqual(server.calls, [CLOSE]);
  await project.aat(`recover --forget ${json.runs[0].run}`);
  assert.deepEqual(server.calls, [CLOSE]);
  assert.deepEqual(project.list(JOURNALS), []);
});

Deno.test("a DELETE in flight is resent, and a create in flight is listed", async () => {
  await using server = billingServer();
  using project = billing(server.url);
  await killAt(project, server, CLOSE);
  await killAt(project, server, "POST /accounts");
  server.answers[CLOSE] = () => reply(404);
  const { code, stdout } = await project.aat("recover", { env });
  assert.equal(code, 1);
  assert.deepEqual(server.calls, [CLOSE]);
  assert.match(stdout, /MAY EXIST +openAccount \(step open\) +POST http.*\/accounts with \{"name":"user-\w{8}"\}/);
  assert.match(stdout, /already gone +closeAccount/);
});

Deno.test("a secret var is asked for again, and a changed server is refused", async () => {
  await using server = billingServer();
  using project = billing(server.url);
  await killAt(project, server, READ, "run plan pay --var apiKey=hunter2");
  assert.doesNotMatch(project.read(project.list(JOURNALS)[0]), /hunter2/);
  const asked = await project.aat("recover", { env });
  assert.equal(asked.code, 2);
  assert.equal(/--var apiKey=/.test(asked.stderr), true);
  const written = project.read("env.yaml");
  project.write({ "env.yaml": written.replace("${url}", "${url}/other") });
  assert.match((await project.aat("recover --var apiKey=hunter2", { env })).stderr, /would now go to .*\/other/);
  project.write({ "env.yaml": written });
  assert.deepEqual(server.calls, []);
  assert.equal((await project.aat("recover --var apiKey=hunter2", { env })).code, 0);
  assert.equal(server.requests[0].headers.get("x-tenant-key"), "khunter2");
});

Deno.test("a token that only a cleanup sends stays out of the journal", async () => {
  await using server = billingServer({ "POST /accounts/a1/charges": { id: "c1", pass: "from-the-api" } });
  using project = billing(server.url);
  const graph = (await import("js-yaml")).load(project.read("graph.yaml"));
  graph.nodes.charge.outputs.push({ name: "grant", type: "string" });
  graph.nodes.refund.inputs.push({ name: "grant", type: "string" });
  project.write({
    "graph.yaml": graph,
    "templates/charge.yaml": project.read("templates/charge.yaml").replace(
      "chargeId: id",
      "chargeId: id\n    grant: pass",
    ),
    "templates/refund.yaml": `${project.read("templates/refund.yaml")}  headers: { X-Auth-Token: "{{grant}}" }\n`,
  });
  await killAt(project, server, READ);
  assert.doesNotMatch(project.read(project.list(JOURNALS)[0]), /from-the-api/);
  assert.match((await project.aat("recover", { env })).stdout, /HELD +refund[^]*--input grant=VALUE/);
  await project.aat("recover --input grant=again", { env });
  assert.equal(server.requests.at(-1).headers.get("x-auth-token"), "again");
});

Deno.test("a checkpoint is released only by name, and a cleanup that the API could not do stays owed", async () => {
  await using server = billingServer({ [CLOSE]: () => reply(503) });
  using project = billing(server.url);
  assert.doesNotMatch((await project.aat("run plan pay --stop-after charge", { env })).stderr, /unfinished/);
  assert.match((await project.aat("run plan pay", { env })).stderr, /1 run has unfinished cleanup[^]*aat recover/);
  server.answers = {};
  server.requests.length = 0;
  const { runs } = (await project.aat("recover --json", { env })).json;
  assert.deepEqual(server.calls, [CLOSE]);
  await project.aat(`recover ${runs.find(({ state }) => state === "checkpoint").run}`, { env });
  assert.deepEqual(server.calls, [CLOSE, REFUND, CLOSE]);
  assert.deepEqual(project.list(JOURNALS), []);
});

Deno.test("a plan that creates nothing keeps no journal, and one that cleans up leaves none", async () => {
  const seen = [];
  await using server = billingServer({
    [READ]: () => {
      seen.push(kindOf(project.at(JOURNALS)));
      return {};
    },
  });
  using project = billing(server.url, {
    "plans/look.yaml": plan([{ node: "readAccount", values: { accountId: "a1" } }]),
  });
  assert.equal((await project.aat("run batch", { env })).code, 0);
  assert.deepEqual(seen, [undefined, "folder"]);
  assert.equal(kindOf(project.at(JOURNALS)), undefined);
});
