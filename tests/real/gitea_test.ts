import assert from "node:assert/strict";
import { Folder, ROOT } from "../support/mod.ts";
import { startGitea } from "./servers/gitea.ts";

Deno.test("examples/gitea against a real Gitea", async (t) => {
  await using gitea = await startGitea();
  const basic = btoa(`${gitea.user}:${gitea.password}`);
  const repositories = async () =>
    await (await fetch(`${gitea.url}/api/v1/user/repos`, { headers: { authorization: `Basic ${basic}` } })).json();

  using project = new Folder().copy(`${ROOT}/examples/gitea`);

  async function run(plan, password = gitea.password) {
    const env = { GITEA_USER: gitea.user, GITEA_PASSWORD: password };
    const { code, stdout, output } = await project.aat(`run plan ${plan} --json --var url=${gitea.url}`, { env });
    assert.match(stdout, /"archive_path"/, output);
    const result = JSON.parse(stdout);
    const stored = project.read(result.archive_path);
    for (const secret of [gitea.password, basic]) assert.ok(!(output + stored).includes(secret));
    return { code, result, archive: JSON.parse(stored), shown: output };
  }

  await t.step("the plan passes, reads two pages, and leaves no repository", async () => {
    const { code, result, archive, shown } = await run("issues");
    assert.equal(code, 0, shown);
    const step = (id) => archive.steps.find(({ stepId }) => stepId === id);
    assert.equal(step("list").iterations.length, 2);
    assert.deepEqual(step("list").outputs.issues.map(({ number }) => number).sort(), [1, 2, 3]);
    assert.equal(step("readBack").outputs.state, "closed");
    assert.deepEqual(result.cleanup.map(({ node, status }) => [node, status]), [["deleteRepo", 204]]);
    assert.deepEqual(await repositories(), []);
  });

  await t.step("an assertion that fails midway leaves no repository", async () => {
    const { code, result, shown } = await run("failing/midway.yaml");
    assert.equal(code, 1, shown);
    const steps = result.steps.map(({ name, passed }) => [name, passed]);
    assert.deepEqual(steps, [["repository", true], ["open", true], ["wrong", false]]);
    assert.deepEqual(result.cleanup.map(({ node, status }) => [node, status]), [["deleteRepo", 204]]);
    assert.deepEqual(await repositories(), []);
  });

  await t.step("one file tests it as an admin, a user and a stranger, leaves nothing, and replays", async () => {
    using alone = new Folder({ "access.yaml": Deno.readTextFileSync(`${ROOT}/examples/gitea-access.yaml`) });
    const env = { GITEA_USER: gitea.user, GITEA_PASSWORD: gitea.password };
    const { code, output } = await alone.aat(`run plan access.yaml --base-url ${gitea.url}/api/v1 --output runs`, {
      env,
    });
    assert.equal(code, 0, output);
    assert.match(output, /PASSED \(9\/9 steps/);
    assert.ok(alone.read("access.yaml").trimEnd().split("\n").length <= 80);
    const stored = alone.list("runs").map((name) => alone.read(name)).join();
    for (const secret of [gitea.password, basic]) assert.equal(stored.includes(secret), false);
    const users = await fetch(`${gitea.url}/api/v1/admin/users`, { headers: { authorization: `Basic ${basic}` } });
    assert.deepEqual((await users.json()).map(({ login }) => login), [gitea.user]);
    const replayed = await alone.aat("run replay latest --output runs");
    assert.equal(replayed.code, 0, replayed.output);
  });

  await t.step("a wrong password stops at the first step", async () => {
    const { code, result } = await run("issues", "not-the-password");
    assert.notEqual(code, 0);
    assert.deepEqual(result.steps.map(({ status }) => status), [401]);
  });
});
