import assert from "node:assert/strict";
import { discover } from "../../lib/suites/acl/project/discover.ts";
import { Folder, serve } from "../support/mod.ts";

function discovered(metadata, files = {}, chosen = {}) {
  using folder = new Folder({ "package.json": JSON.stringify({ name: "@a/shop", ...metadata }), ...files });
  return Object.values(discover(folder.path, chosen)).join(" ");
}

Deno.test("init finds the package manager, the script and the port", () => {
  assert.equal(discovered({ scripts: { dev: "vite" } }), "a-shop npm dev http://127.0.0.1:5173/");
  assert.equal(
    discovered({ scripts: { start: "next -p 81" } }, { "yarn.lock": "" }),
    "a-shop yarn start http://127.0.0.1:81/",
  );
  const scripts = { dev: "x", web: "vite --port=82" };
  const locks = { "yarn.lock": "", "bun.lock": "" };
  assert.equal(
    discovered({ scripts, packageManager: "pnpm@9" }, locks, { script: "web" }),
    "a-shop pnpm web http://127.0.0.1:82/",
  );
  assert.throws(() => discovered({ scripts }, locks), /lockfiles of yarn and bun/);
  assert.throws(() => discovered({}), /no script "dev"/);
  assert.throws(() => discovered({ scripts }, {}, { url: "file:///" }), /not an http or https URL/);
});

Deno.test("doctor reads what init writes, and init replaces nothing unasked", async () => {
  await using server = serve();
  using folder = new Folder({ "package.json": '{"scripts": {"dev": "vite"}}', "bin/npm": "", "bin/npm.cmd": "" });
  if (Deno.build.os !== "windows") Deno.chmodSync(folder.at("bin/npm"), 0o755);
  const doctor = (flags) =>
    folder.aat(`acl doctor --json ${flags}`, { env: { PATH: folder.at("bin"), AAT_BROWSER: "npm" } });
  assert.equal((await folder.aat(`acl init --url ${server.url}`)).code, 0);
  const healthy = await doctor("--connect --strict");
  assert.equal(healthy.code, 0, healthy.output);
  assert.equal(healthy.json.passed, 6, healthy.output);
  assert.deepEqual(server.calls, ["GET /"], healthy.output);
  assert.match((await folder.aat("acl init")).stderr, /already exists/);
  assert.match((await folder.aat("acl init --config ../x.acl")).stderr, /outside the project/);
  await folder.aat(`acl init --force --testkit required --url ${server.url}`);
  const { code, json } = await doctor("--strict");
  const warned = json.checks.filter(({ status }) => status === "warning").map(({ id }) => id);
  assert.equal(code, 2);
  assert.deepEqual(warned, ["dev.url", "testkit.dependency"]);
});
