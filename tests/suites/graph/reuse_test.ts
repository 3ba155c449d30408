// use, each, data rows, and choosing the plans of a batch.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { assertOutcomes, ITEM_NODES, Project } from "./project.ts";
import { NEW_PET, petStore, Plans } from "./standalone.ts";

Deno.test("a used plan takes params, gives outputs, and is cleaned up with its caller", async () => {
  const store = petStore();
  await using server = serve(store);
  const request = { ...NEW_PET.request, json: { name: "{{params.name}}", kind: "{{params.kind}}" } };
  using plans = new Plans(server, {
    "parts/pet": {
      params: { name: null, kind: "dog" },
      outputs: { link: "pet.link" },
      steps: [{ ...NEW_PET, request }],
    },
    main: [
      { id: "pets", use: "parts/pet.yaml", each: ["Rex", "Tom"], values: { name: "{{item}}" } },
      { request: "GET {{item}}", each: "pets.link", parallel: true, check: 'body.kind == "dog"' },
    ],
  });
  const { stdout } = await plans.expect(0, "run batch plans");
  assert.match(stdout, /PASSED \(2\/2 steps[^]*parts\/pet: SKIPPED \(it needs params/);
  assert.deepEqual(server.calls.toSpliced(2, 2), ["POST /pets", "POST /pets", "DELETE /pets/p2", "DELETE /pets/p1"]);
  plans.write({
    "wrong/circle.yaml": { steps: [{ use: "circle.yaml" }] },
    "wrong/typo.yaml": { steps: [{ use: "../plans/parts/pet.yaml", values: { nme: "Rex" } }] },
  });
  assert.match((await plans.expect(2, "run batch wrong")).stdout, /use each other in a circle[^]*did you mean "name"/);
});

const SAVED_SHEETS = {
  clean: 'name,age\nRex,3\n"Tom, Jr.",007\n',
  semicolons: "\ufeffname;age\r\nRex;3\r\n;\r\nTom, Jr.;007\r\n\r\n",
  tabs: "name\tage\nRex\t3\nTom, Jr.\t007",
  titled: 'Pets of 2031,\n,\nName, Age \nRex,3\n"Tom, Jr.",007\n',
  spaced: 'name, age\nRex, 3\n"Tom, Jr.", 007\n',
  hinted: "sep=;\nname;age\nRex;3\nTom, Jr.;007\n",
};

Deno.test("a sheet gives the same runs however it was saved", async () => {
  await using server = serve();
  const planFor = (name) => ({
    each: `../${name}.csv`,
    steps: [{ request: { method: "POST", path: `/${name}`, json: ["{{row.name}}", "{{row.age}}"] } }],
  });
  const names = Object.keys(SAVED_SHEETS);
  const sheets = Object.fromEntries(names.map((name) => [`${name}.csv`, SAVED_SHEETS[name]]));
  using plans = new Plans(server, Object.fromEntries(names.map((name) => [name, planFor(name)])), sheets);
  const { stdout } = await plans.expect(0, "run batch plans --quiet");
  assert.match(stdout, /^clean \[Rex\]: PASSED\nclean \[Tom, Jr.\]: PASSED\n/);
  for (const name of names) {
    const sent = server.requests.filter(({ path }) => path === `/${name}`).map(({ json }) => json);
    assert.deepEqual(sent, [["Rex", "3"], ["Tom, Jr.", "007"]], name);
  }
});

Deno.test("--data replaces the rows, a row replays, and rows that cannot serve are refused", async () => {
  await using server = serve();
  const rowsIn = (each) => ({ each, steps: [{ request: "GET /{{row.age}}" }] });
  using plans = new Plans(server, {
    p: rowsIn([{ age: 1 }]),
    "wrong/empty": rowsIn("empty.csv"),
    "wrong/column": rowsIn([{ aeg: 1 }]),
    "wrong/ragged": rowsIn("ragged.csv"),
  }, {
    "rows.json": '[{"age": 8}, {"age": 9}]',
    "plans/wrong/empty.csv": "age\n",
    "plans/wrong/ragged.csv": "name,age\nTom,Jr.,3\n",
  });
  const { json } = await plans.expect(0, "run plan plans/p.yaml --data rows.json --json --output runs");
  assert.equal(json.runs.length, 2);
  await plans.expect(0, "run replay latest --output runs");
  assertOutcomes(await plans.runAll("--exclude-tag none"), {
    "wrong/empty": /no rows/,
    "wrong/column": /no column "age"/,
    "wrong/ragged": /ragged.csv:2/,
  });
  assert.deepEqual(server.calls, ["GET /8", "GET /9", "GET /1"]);
});

Deno.test("a batch takes names, globs and tags, stops with --bail, and goes on with --last-failed", async () => {
  await using server = serve(({ path }) => reply(path === "/b" ? 500 : 200, {}));
  const tagged = (name, tags) => ({ tags, steps: [{ request: `GET /${name}` }] });
  using project = new Project(server, {
    nodes: ITEM_NODES,
    plans: { a: tagged("a", ["smoke"]), b: tagged("b", ["smoke", "slow"]), "more/c": tagged("c", []) },
  });
  async function pathsCalled(code, args) {
    server.requests.length = 0;
    await project.expect(code, `run batch ${args}`);
    return server.requests.map(({ path }) => path).join(" ");
  }
  assert.equal(await pathsCalled(0, "a more/*"), "/a /c");
  assert.equal(await pathsCalled(0, "--tag smoke --exclude-tag slow"), "/a");
  assert.equal(await pathsCalled(1, "--bail"), "/a /b");
  assert.equal(await pathsCalled(1, "--last-failed"), "/b /c");
  assert.equal(await pathsCalled(2, "--tag smok"), "");
  assert.equal(await pathsCalled(2, "a nothing*"), "");
});
