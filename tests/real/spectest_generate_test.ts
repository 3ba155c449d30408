import assert from "node:assert/strict";
import { Folder } from "../support/mod.ts";
import { startGitea } from "./servers/gitea.ts";

Deno.test("a SpecTest suite generated from Gitea's description passes on it, and follows one change", async () => {
  await using gitea = await startGitea();
  const description = await (await fetch(`${gitea.url}/swagger.v1.json`)).json();
  using folder = new Folder({ "swagger.json": JSON.stringify(description) });
  const generate = async (mode) => {
    const { code, output } = await folder.aat(`spectest generate -a git=swagger.json --mode ${mode}`);
    assert.equal(code, 0, output);
  };
  const run = async (...flags) => {
    const env = { SPECTEST_VAR_BASIC_AUTH: btoa(`${gitea.user}:${gitea.password}`) };
    const { json, output } = await folder.aat(["spectest", "run", "-t", `${gitea.url}/api/v1`, "--json", ...flags], {
      env,
    });
    assert.deepEqual(json.scenarios?.filter(({ error }) => error) ?? output, []);
    return json.scenarios.map(({ id }) => id);
  };
  await generate("init");
  const all = await run();
  console.log(`${all.length} scenarios pass`);
  assert.ok(all.length >= 30);

  const before = folder.read("tests/spectest.yaml");
  description.paths["/version"].get.parameters = [{ name: "style", in: "query", type: "string", required: true }];
  folder.write({ "swagger.json": JSON.stringify(description) });
  await generate("update");
  assert.equal(folder.read("tests/spectest.yaml").replace(/\?style=\w+/, ""), before);
  assert.deepEqual(await run("--only-changed"), ["read-version"]);
});
