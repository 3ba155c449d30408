// Every --json output against its schema. It starts dozens of commands, which is too slow for the quick suite.
import assert from "node:assert/strict";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { openShop } from "../sandbox/client.ts";
import { Folder, ROOT, spawnAat } from "../support/mod.ts";
import { fits } from "../support/schema.ts";

/** The tests of Arazzo, SpecTest, triage, workers and browser sessions hold their own outputs to these schemas. */
const ELSEWHERE =
  /^learn|^explore|^fuzz|^spectest|^triage|^arazzo (?!generate|serve|schema)|^acl (?:contract|dev|distributed|agent (?!list|schema))/;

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
  const check = (name, value, what) => {
    fits(OUTPUTS[name], value, what);
    unchecked.delete(name);
    return value;
  };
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
  const good = passed.archive_path;
  const bad = failed.archive_path;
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
    ["run history", "history --pin"],
    ["recover", "latest --dry-run"],
    ["triage", `${bad} --no-model`],
    ["coverage", good],
    ["coverage", "nothing"],
    ["arazzo generate"],
    ["arazzo serve", "missing.yaml"],
    "arazzo schema",
    ["acl check", "suite.acl"],
    ["acl run", "suite.acl"],
    "acl capabilities",
    "acl gui-certification",
    ["acl gui-certify", "--gui-executable zenity --gui-arg=--info"],
    "acl agent list",
    "acl agent schema",
    ["acl init", "--root app"],
  );
  await all(["acl doctor", "--root app"]);
  await json("import", `${(await json("export", good)).path} --name kept`);

  const sandbox = spawnAat("sandbox serve --json --port 0 --payments-port 0 --grpc-port 0");
  const reader = sandbox.stdout.getReader();
  const { value } = await reader.read();
  reader.releaseLock();
  sandbox.kill();
  await sandbox.output();
  check("sandbox serve", JSON.parse(new TextDecoder().decode(value)), "sandbox serve");
  assert.deepEqual([...unchecked], []);
});
