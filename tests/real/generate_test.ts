import assert from "node:assert/strict";
import { Folder } from "../support/mod.ts";
import { startGitea } from "./servers/gitea.ts";

/** Everything that a plan could leave behind belongs to one of these. */
const LISTINGS = [
  "admin/users",
  "admin/orgs",
  "repos/search",
  "admin/hooks",
  "user/keys",
  "user/gpg_keys",
  "user/applications/oauth2",
  "user/actions/variables",
];

/** It creates, reads back a field that it sent, deletes, and confirms the absence. */
function isWholeLife({ steps }) {
  const step = (id) => steps.find(({ stepId }) => stepId === id);
  const compared = step("read")?.validation.results.some(({ type, passed }) => type === "fieldEquals" && passed);
  return compared && step("delete")?.request.method === "DELETE" && step("confirmGone")?.response.status === 404;
}

Deno.test("lifecycle plans generated from Gitea's Swagger file pass against it, unedited", async () => {
  await using gitea = await startGitea();
  const headers = { authorization: `Basic ${btoa(`${gitea.user}:${gitea.password}`)}` };
  const get = async (path) => await (await fetch(`${gitea.url}/${path}`, { headers })).json();
  const everything = async () =>
    (await Promise.all(LISTINGS.map((path) => get(`api/v1/${path}`)))).map((list) => (list.data ?? list).length);
  using folder = new Folder({ "swagger.json": JSON.stringify(await get("swagger.v1.json")) });
  for (const args of [`generate --oas swagger.json --project . --server ${gitea.url}`, "validate --strict"]) {
    const { code, output } = await folder.aat(args);
    assert.equal(code, 0, output);
  }
  const before = await everything();
  assert.ok(before.every(Number.isInteger), `${before}`);
  // measure_learn.ts runs the plans in the subfolders too, which takes minutes.
  const lifecycles = folder.list("plans").filter((path) => path.split("/").length === 2);
  const { json } = await folder.aat(["run", "batch", ...lifecycles, "--json"], {
    env: { GITEA_USERNAME: gitea.user, GITEA_PASSWORD: gitea.password },
  });
  const whole = json.runs.filter((run) =>
    run.outcome === "passed" && isWholeLife(JSON.parse(folder.read(run.archive_path)))
  );
  const names = whole.map((run) => run.plan_name);
  console.log(
    `${json.summary.passed_plans} of ${json.runs.length} plans pass; ${names.length} are whole: ${names.join(", ")}`,
  );
  assert.ok(names.length >= 10);
  assert.deepEqual(await everything(), before);
});
