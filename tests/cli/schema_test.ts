// Schemas against real files and real output, judged by ajv.
import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { everyEntry } from "../../cmd/frame/every.ts";
import { OUTPUTS } from "../../cmd/schema/outputs.ts";
import { COMMANDS } from "../../cmd/table.ts";
import { withDoubles } from "../../lib/core/json.ts";
import { dirname, join } from "../../lib/core/path.ts";
import { parseYaml, toJson } from "../../lib/core/yaml/mod.ts";
import { fileSchema, KIND_NAMES, kindAt } from "../../lib/suites/graph/format/schemas.ts";
import { openShop } from "../sandbox/client.ts";
import { aat, Folder, ROOT, spawnAat } from "../support/mod.ts";

const ajv = new Ajv2020({ strict: false });

const load = (text) => withDoubles(toJson(parseYaml({ path: "", text })));

function fits(schema, value, what) {
  assert.ok(
    ajv.validate(schema, value),
    `${what}: ${JSON.stringify(ajv.errors?.map(({ instancePath, params }) => [instancePath, params]))}`,
  );
}

Deno.test("every command that takes --json has a schema", async () => {
  const names = (await everyEntry(COMMANDS)).filter(({ command }) => command?.flags.json).map(({ words }) =>
    words.join(" ")
  );
  assert.deepEqual(names.filter((name) => !OUTPUTS[name]), []);
  const files = ["arazzo trace", "arazzo export-run", "arazzo document"];
  assert.deepEqual(Object.keys(OUTPUTS).filter((name) => !names.includes(name)), files);
});

Deno.test("aat schema prints valid schemas, which for outputs allow later keys", async () => {
  const [plan, output, wrong] = await Promise.all(
    ["schema plan", "schema env list", "schema plna"].map((line) => aat(line)),
  );
  assert.deepEqual(plan.json, fileSchema("plan"));
  fits(output.json, [{ name: "local", later: 1 }], "env list");
  assert.ok(!ajv.validate(output.json, [{ name: 1 }]));
  assert.deepEqual([wrong.code, /did you mean "plan"/.test(wrong.stderr)], [2, true]);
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

Deno.test("init and generate point each file at a schema that it fits", async () => {
  using folder = new Folder();
  await Promise.all([
    folder.aat("init a"),
    folder.aat(["generate", "--oas", `${ROOT}/examples/shop/openapi.yaml`, "--project", "b"]),
  ]);
  const [paths, schemas] = [folder.list("", /\.yaml$/), new Map()];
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

/** Others hold Arazzo's outputs to their schemas, and tests/real those that need a browser. */
const ELSEWHERE = /^arazzo (?!generate|serve|schema)|^acl (?:dev|agent (?!list|schema))/;

Deno.test("each command's real output fits its schema, with no key left out", async () => {
  await using shop = await openShop({ bugs: true });
  using project = new Folder().copy(`${ROOT}/examples/shop`).write({
    "plans/broken.yaml": "execution: { steps: [{ node: nothing }] }",
    "plans/wrong.yaml": "execution: { steps: [{ node: createCart, assertions: [{ type: status, expect: 200 }] }] }",
    "app/package.json": '{"name": "app", "scripts": {"dev": "vite"}}',
    "suite.acl": 'suite "s" {\n version = 1\n scenario "a" {\n surface = "web"\n navigate "go" { url = "' +
      shop.shopUrl + '" }\n }\n}\n',
  });
  const vars = `--var shopUrl=${shop.shopUrl} --var paymentsUrl=${shop.paymentsUrl}`;
  const unchecked = new Set(Object.keys(OUTPUTS).filter((name) => !ELSEWHERE.test(name)));
  const check = (name, value, what) => (fits(OUTPUTS[name], value, what), unchecked.delete(name), value);
  const json = async (name, rest = "") => {
    const { stdout, output } = await project.aat(`${name} ${rest} --json`);
    assert.ok(stdout, `${name} ${rest}: ${output}`);
    return check(name, JSON.parse(stdout), `${name} ${rest}`);
  };
  const all = (...calls) => Promise.all(calls.map((call) => json(...[call].flat())));

  const [passed, failed, first, second] = await all(
    ["run plan", `checkout ${vars} --dump-state -`],
    ["run plan", `wrong ${vars}`],
    ["run batch", `negative ${vars} --shard 1/2`],
    ["run batch", `negative ${vars} --shard 2/2`],
    ["run plan", `cart ${vars} --fuzz addCheapest --fuzz-input quantity --fuzz-mode negative`],
    ["run plan", "broken"],
    ["run batch", "nothing"],
  );
  const [good, bad] = [passed.archive_path, failed.archive_path];
  await json("run plan", `wrong ${vars} --stop-after nothing`);
  await json("run plan", `cart ${vars} --stop-after cart`);
  await all(
    "validate",
    "validate graph",
    "validate workflow",
    ["validate plan", "--plan plans/broken.yaml"],
    "plan list",
    "env list",
    ["run merge", `${first.archive_path} ${second.archive_path}`],
    ["run show", good],
    ["run show", `${bad} --step createCart`],
    ["run show", `${bad} --step createCart --curl`],
    ["run show", `${bad} --step createCart --response --shape`],
    ["run show", `${good} --outputs`],
    ["run show", first.batch_id],
    ["run replay", good],
    ["run diff", `${good} ${bad}`],
    ["run clean", "--dry-run"],
    "run rebuild-summaries",
    ["recover", "latest --dry-run"],
    ["coverage", good],
    ["coverage", "nothing"],
    ["arazzo generate"],
    ["arazzo serve", "missing.yaml"],
    "arazzo schema",
    ["acl check", "suite.acl"],
    ["acl run", "suite.acl --browser-executable no-such-browser"],
    "acl capabilities",
    "acl agent list",
    "acl agent schema",
    ["acl init", "--root app"],
  );
  await all(["acl doctor", "--root app"]);
  await json("import", `${(await json("export", good)).path} --name kept`);

  const sandbox = spawnAat("sandbox serve --json --port 0 --payments-port 0 --grpc-port 0");
  const reader = sandbox.stdout.getReader();
  const { value } = await reader.read();
  reader.releaseLock(), sandbox.kill(), await sandbox.output();
  check("sandbox serve", JSON.parse(new TextDecoder().decode(value)), "sandbox serve");
  assert.deepEqual([...unchecked], []);
});
