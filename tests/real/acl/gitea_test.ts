import assert from "node:assert/strict";
import { ROOT } from "../../support/mod.ts";
import { startGitea } from "../servers/gitea.ts";
import { Bench } from "./support.ts";

const REPEATS = Number(Deno.env.get("AAT_GITEA_REPEATS") ?? 2);

Deno.test("examples/gitea in a real browser", async (t) => {
  await using gitea = await startGitea();
  using bench = new Bench().copy(`${ROOT}/examples/gitea`);
  const headers = { authorization: `Basic ${btoa(`${gitea.user}:${gitea.password}`)}` };

  async function run(file, ...flags) {
    const env = { GITEA_USER: gitea.user, GITEA_PASSWORD: gitea.password };
    const result = await bench.aat(["acl", "run", file, `--var=url=${gitea.url}`, ...flags], { env });
    assert.deepEqual(await (await fetch(`${gitea.url}/api/v1/user/repos`, { headers })).json(), []);
    const stored = bench.list("_output", /\.json$/).map((path) => bench.read(path)).join("");
    assert.ok(!(result.output + stored).includes(gitea.password));
    bench.assertClean();
    return result;
  }

  await t.step(`it passes ${REPEATS} times in a row, and leaves no repository`, async () => {
    for (let round = 0; round < REPEATS; round++) {
      const { code, output } = await run("browser/issue.acl");
      assert.equal(code, 0, output);
      assert.match(output, /deleteRepo +204/);
    }
  });

  await t.step("a step that fails in the browser leaves no repository either", async () => {
    bench.write({
      "browser/wrong.acl": bench.read("browser/issue.acl").replace('rendered_text = "naïve"', 'rendered_text = "no"'),
    });
    const { code, json } = await run("browser/wrong.acl", "--json");
    assert.equal(code, 1);
    assert.equal(json.scenarios[0].steps.at(-1).error.code, "test.assert.rendered_text");
  });
});
