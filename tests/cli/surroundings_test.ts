// Awkward surroundings: a closed pipe, a folder that cannot be written, no HOME, and two runs at once.
import assert from "node:assert/strict";
import { ITEM_NODES, itemStore, Project } from "../suites/graph/project.ts";
import { serve, spawnAat } from "../support/mod.ts";

const DESCRIPTION = { nodes: ITEM_NODES, plans: { p: [{ node: "create" }, { node: "read" }] } };

Deno.test("when the reader of its output leaves, a run still finishes and cleans up", async () => {
  const store = itemStore();
  await using server = serve(store);
  using project = new Project(server, DESCRIPTION);
  const child = spawnAat("run plan p", { cwd: project.path });
  await child.stdout.cancel();
  const [stderr, { code }] = await Promise.all([new Response(child.stderr).text(), child.status]);
  assert.equal(code, 0);
  assert.equal(stderr, "");
  assert.equal(server.requests.length, 3);
  assert.equal(store.items.size, 0);
});

Deno.test("if the archive cannot be written, nothing is sent", async () => {
  await using server = serve(itemStore());
  using project = new Project(server, {
    ...DESCRIPTION,
    files: { runs: "a file, so that no folder can be made here" },
  });
  for (const command of ["run plan p", "run batch"]) {
    const { output } = await project.expect(2, command);
    assert.match(output, /cannot (?:write the archive in|create) runs\/.*: not a directory/);
    assert.doesNotMatch(output, /^Archive:/m);
  }
  assert.deepEqual(server.calls, []);
});

Deno.test("runs in one folder at once, and with no HOME, keep apart", async () => {
  const store = itemStore();
  await using server = serve(store);
  using project = new Project(server, DESCRIPTION);
  const { denoDir } = JSON.parse(
    new TextDecoder().decode(new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout),
  );
  const homeless = {
    env: {
      HOME: "",
      XDG_CONFIG_HOME: "",
      DENO_DIR: denoDir,
      ...Deno.env.has("HOME") && { NPM_CONFIG_USERCONFIG: `${Deno.env.get("HOME")}/.npmrc` },
    },
  };
  const results = await Promise.all([
    project.runPlan(0, "p"),
    project.runPlan(0, "p"),
    project.runPlan(0, "p", homeless),
  ]);
  assert.equal(new Set(results.map(({ archive }) => archive.steps[0].outputs.id)).size, 3);
  assert.equal(project.list("runs", /^archive\.json$/).length, 3);
  assert.equal(store.items.size, 0);
});
