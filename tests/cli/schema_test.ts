// Schemas against real files. tests/real/outputs_test.ts holds them to real output.
import assert from "node:assert/strict";
import { everyEntry } from "../../cmd/frame/every.ts";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { COMMANDS } from "../../cmd/table.ts";
import { withDoubles } from "../../lib/core/json.ts";
import { dirname, join } from "../../lib/core/path.ts";
import { parseYaml, toJson } from "../../lib/core/yaml/mod.ts";
import { fileSchema, KIND_NAMES, kindAt } from "../../lib/suites/graph/format/schemas.ts";
import { aat, Folder, ROOT } from "../support/mod.ts";
import { ajv, fits } from "../support/schema.ts";

const load = (text) => withDoubles(toJson(parseYaml({ path: "", text })));

Deno.test("every command that takes --json has a schema", async () => {
  const names = (await everyEntry(COMMANDS)).filter(({ command }) => command?.flags.json).map(({ words }) =>
    words.join(" ")
  );
  assert.deepEqual(names.filter((name) => !OUTPUTS[name]), []);
  const files = ["arazzo trace", "arazzo export-run", "arazzo document"];
  assert.deepEqual(Object.keys(OUTPUTS).filter((name) => !names.includes(name)), files);
});

Deno.test("what a command prints with --json when it cannot start fits its schema", async () => {
  const answering = (await everyEntry(COMMANDS)).filter(({ command }) => command?.flags.json && command.onProblem);
  using folder = new Folder();
  assert.ok(answering.length > 20);
  for (const { words } of answering) {
    const name = words.join(" ");
    const ran = await folder.aat([...words, "--json", "--no-such-flag"]);
    // A3S Test's repair commands give every error as text on standard error.
    if (name.startsWith("acl agent repair-")) assert.equal(ran.stdout, "", name);
    else fits(OUTPUTS[name], ran.json, name);
  }
});

Deno.test("aat schema prints valid schemas, which for outputs allow later keys", async () => {
  const [plan, output, wrong] = await Promise.all(
    ["schema plan", "schema env list", "schema plna"].map((line) => aat(line)),
  );
  assert.deepEqual(plan.json, fileSchema("plan"));
  fits(output.json, [{ name: "local", later: 1 }], "env list");
  assert.ok(!ajv.validate(output.json, [{ name: 1 }]));
  assert.equal(wrong.code, 2);
  assert.equal(/did you mean "plan"/.test(wrong.stderr), true);
  for (const schema of [...KIND_NAMES.map(fileSchema), ...Object.values(OUTPUTS)]) {
    assert.ok(ajv.validateSchema(schema));
  }
});

Deno.test("every file of the examples fits its schema, and a misspelt key does not", () => {
  const schemas = Object.fromEntries(KIND_NAMES.map((kind) => [kind, fileSchema(kind)]));
  const seen = new Set();
  for (const example of ["shop", "gitea", "etcd", "starter"]) {
    using folder = new Folder().copy(`${ROOT}/examples/${example}`);
    for (const path of folder.list("", /\.yaml$/).filter(kindAt)) {
      fits(schemas[kindAt(path)], load(folder.read(path)), `${example}/${path}`);
      seen.add(kindAt(path));
    }
  }
  assert.deepEqual(KIND_NAMES.filter((kind) => !seen.has(kind)), ["recipe"]);
  assert.ok(!ajv.validate(schemas.plan, { execution: { steps: [{ node: "a", dependOn: [] }] } }));
});

Deno.test("the other languages' files fit their schemas, and a misspelt key does not", async () => {
  const files = { "spectest suite": "spectest/tests/spectest.yaml", "arazzo document": "arazzo/cart.arazzo.yaml" };
  const listed = (await aat("schema")).stdout.split("\n\n")[0];
  for (const [name, path] of Object.entries(files)) {
    const { json } = await aat(`schema ${name}`);
    const text = Deno.readTextFileSync(`${ROOT}/examples/${path}`);
    fits(json, load(text), path);
    assert.ok(!ajv.validate(json, load(text.replace("steps:", "stesp:"))));
    assert.ok(listed.includes(name));
  }
});

Deno.test("init and generate point each file at a schema that it fits", async () => {
  using folder = new Folder();
  await Promise.all([
    folder.aat("init a"),
    folder.aat(["generate", "--oas", `${ROOT}/examples/shop/openapi.yaml`, "--project", "b"]),
  ]);
  const paths = folder.list("", /\.yaml$/);
  const schemas = new Map();
  assert.ok(paths.length > 20);
  for (const path of paths) {
    const pointed = join(dirname(path), /^# yaml-language-server: \$schema=(\..*)/.exec(folder.read(path))[1]);
    if (!schemas.has(pointed)) schemas.set(pointed, JSON.parse(folder.read(pointed)));
    fits(schemas.get(pointed), load(folder.read(path)), path);
  }
  folder.write({ "a/.aat-schemas/plan.json": "stale" });
  await folder.aat("schema --write --manifest a");
  assert.deepEqual(JSON.parse(folder.read("a/.aat-schemas/plan.json")), fileSchema("plan"));
});
