// Each folder here is a release: the names that its user docs show, and a project with the files that it stored.
import assert from "node:assert/strict";
import { listFolder } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { ROUTES } from "../../lib/serve/web/routes.ts";
import { serveWeb } from "../../lib/serve/web/server.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { Folder, reply, serve } from "../support/mod.ts";
import { surfaceNow } from "./surface.ts";

const HERE = import.meta.dirname;
/** The stored files name this server, and the folder `/project`, which has since moved. */
const SERVER = "http://127.0.0.1:8080";
const env = { BILLING_TOKEN: "tok-0123456789abcdef" };

async function passing(project, line) {
  const result = await project.aat(line, { env });
  assert.equal(result.code, 0, `aat ${line}\n${result.output}`);
  return result;
}

for (const { name: release } of listFolder(HERE).filter(({ isDirectory }) => isDirectory)) {
  const stored = () => new Folder().copy(join(HERE, release, "stored"));

  Deno.test(`no export, command, flag, key, tool or limit that the docs of ${release} show is gone`, async () => {
    const now = await surfaceNow();
    const lines = Deno.readTextFileSync(join(HERE, release, "surface.txt")).trim().split(/\r?\n/);
    const gone = lines.flatMap((line) => {
      const [, name, parts = ""] = /^(.*?):(?: (.*))?$/.exec(line);
      if (!now[name]) return name;
      return parts.split(" ").filter((part) => part && !now[name].includes(part)).map((part) => `${name}: ${part}`);
    });
    assert.ok(lines.length > 100);
    assert.deepEqual(gone, []);
  });

  Deno.test(`the web UI has every route that the docs of ${release} show`, () => {
    const routes = Deno.readTextFileSync(join(HERE, release, "routes.txt")).trim().split(/\r?\n/);
    const patterns = Object.keys(ROUTES).map((pattern) => new RegExp(`^${pattern}$`));
    assert.deepEqual(routes.filter((route) => !patterns.some((pattern) => pattern.test(route))), []);
  });

  Deno.test(`a batch that ${release} exported is imported, shown, reported and replayed`, async () => {
    using project = stored();
    await passing(project, "import batch.aab --name old");
    const [batch, response, junit, replay] = await Promise.all([
      passing(project, "run show old --json"),
      passing(project, "run show old/pay --step charge --response"),
      passing(project, "report old --format junit"),
      project.aat("run replay old --json"),
    ]);
    assert.deepEqual(batch.json.runs.map(({ plan, outcome }) => `${plan} ${outcome}`), ["pay passed", "wrong failed"]);
    assert.deepEqual(response.json, { id: "c1", note: "fine" });
    assert.match(junit.stdout, /tests="2" failures="1"[^]*note: expected/);
    assert.deepEqual(
      replay.json.runs.map(({ outcome, matched_requests, differences }) => [outcome, matched_requests, differences]),
      [["passed", 5, []], ["failed", 1, []]],
    );
  });

  Deno.test(`an Arazzo run and a trace of ${release} are replayed`, async () => {
    using project = stored();
    const [run, trace] = await Promise.all([
      passing(project, "run replay arazzo.aar --file open.arazzo.yaml --json"),
      passing(project, "arazzo replay trace.json --json"),
    ]);
    assert.equal(run.json.runs[0].matched_requests, 1);
    assert.deepEqual(trace.json, { kind: "success", outputs: { id: "a1" }, requestsChecked: 1 });
  });

  Deno.test(`a run of ${release} that was killed is shown, and its journal is recovered`, async () => {
    await using server = serve(() => reply(204));
    using project = stored();
    for (const file of ["env.yaml", ...project.list("journals")]) {
      const target = file.replace("journals/", "runs/.journals/");
      project.write({ [target]: project.read(file).replaceAll(SERVER, server.url) });
    }
    const { json } = await passing(project, "run show latest --output runs --json");
    assert.equal(json.unfinished, true);
    assert.deepEqual(json.steps.map(({ step_id }) => step_id), ["open", "charge"]);
    await passing(project, "recover --output runs");
    assert.deepEqual(server.calls, ["POST /charges/c1/refund", "DELETE /accounts/a1"]);
  });

  Deno.test(`an agent session and a drafting trace of ${release} are shown`, async () => {
    using project = stored();
    Deno.mkdirSync(project.at(".a3s-test"));
    Deno.renameSync(project.at("sessions"), project.at(".a3s-test/agent-sessions"));
    const { json } = await passing(project, "acl agent show --session buy --json");
    assert.equal(json.status, "passed");
    assert.deepEqual(json.success_criteria, ["Paid"]);
    const shelf = new Shelf(project.at("runs"));
    const traces = project.at("traces");
    await using web = serveWeb({ host: "127.0.0.1", port: 0, shelf, traces, extras: () => ({ visualizers: [] }) });
    const ask = async (path) => (await fetch(web.address(`/api${path}`))).json();
    const { prompt, calls } = await ask(`/traces/${(await ask("/traces"))[0].id}`);
    assert.equal(prompt, "pay");
    assert.equal(calls.length, 3);
  });
}
