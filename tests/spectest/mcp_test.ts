import assert from "node:assert/strict";
import { connect } from "../serve/client.ts";
import { HANG, serve } from "../support/mod.ts";
import { description, generated, notesServer } from "./notes.ts";

Deno.test("the official MCP client drives every tool and resource", async () => {
  await using server = notesServer();
  await using silent = serve(({ path }) => (path === "/" ? {} : HANG));
  using folder = await generated();
  await using mcp = await connect(folder, "spectest mcp serve");
  const called = new Set();
  const call = async (name, args = {}) => {
    called.add(name);
    return JSON.parse(await mcp.call(name, args));
  };
  const wait = { wait_timeout_seconds: 50 };
  assert.match(JSON.stringify(await call("spectest_status")), /spectest\.yaml/);
  assert.match(JSON.stringify(await call("inspect_suite")), /note-lifecycle/);
  assert.equal((await call("validate_suite")).valid, true);

  folder.write({ "api.yaml": description("colour") });
  const apis = [{ server: "notes", path: "api.yaml" }];
  assert.match(JSON.stringify(await call("plan_update", { apis })), /note-lifecycle/);
  assert.equal((await call("start_update", { apis, ...wait })).status, "succeeded");

  const { job_id } = await call("start_run", { targets: { notes: server.url }, ...wait });
  assert.equal((await call("get_job", { job_id })).status, "succeeded");
  const { report } = await call("read_report", { job_id });
  assert.deepEqual(report.scenarios.map(({ id }) => id), ["note-lifecycle"]);
  for (const name of ["suite", "history/latest", `jobs/${job_id}`, `reports/${job_id}`]) {
    const { contents } = await mcp.client.readResource({ uri: `spectest://${name}` });
    assert.match(contents[0].text, /note-lifecycle/);
  }

  const stuck = await call("start_run", { targets: { notes: silent.url } });
  assert.equal((await call("cancel_job", { job_id: stuck.job_id })).cancelled, true);
  await mcp.refused("inspect_suite", { suite_path: "../elsewhere.yaml" });
  assert.deepEqual([...called].sort(), await mcp.names());
  assert.deepEqual(mcp.errors, []);
});
