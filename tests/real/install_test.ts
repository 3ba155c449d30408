// The ways to install: dist/, a bare root that stands in for the image, npm, and the release build.
import assert from "node:assert/strict";
import { readSource } from "../../lib/core/files.ts";
import { dirname, join } from "../../lib/core/path.ts";
import { toJson } from "../../lib/core/yaml/node.ts";
import { parseYaml } from "../../lib/core/yaml/parse.ts";
import { api, document, step } from "../suites/arazzo/project.ts";
import { Folder, ROOT, serve } from "../support/mod.ts";
import { findProgram, runProgram } from "./servers/programs.ts";

const task = (name, args, options) =>
  runProgram([Deno.execPath(), "task", "-q", name, ...args], { cwd: ROOT, ...options });

const healthPlan = ({ url }) => `steps:\n  - request: GET ${url}/healthz\n    check: body.status == "ok"\n`;

Deno.test("dist/ works from any folder with an empty cache, and in a root that holds nothing else", async () => {
  using root = new Folder({ "tmp/.keep": "", "dev/.keep": "" });
  await task("build", [root.at("dist")]);
  await Deno.symlink(root.at("dist/aat"), root.at("tmp/linked aat"));
  const env = { DENO_DIR: root.at("tmp/empty"), TMPDIR: root.at("tmp") };
  assert.match(await runProgram([root.at("tmp/linked aat"), "demo"], { cwd: root.at("tmp"), env }), /PASSED \(6\/6/);

  for (const [library] of (await runProgram(["ldd", Deno.execPath()])).matchAll(/\/\S+/g)) {
    await Deno.mkdir(dirname(join(root.path, library)), { recursive: true });
    await Deno.copyFile(library, join(root.path, library));
  }
  // A container has /proc and /dev. Deno reads its own path from the first, and entropy from the second.
  await Deno.mkdir(root.at("proc/self"), { recursive: true });
  await Deno.symlink("/dist/deno", root.at("proc/self/exe"));
  root.write({ "dev/urandom": crypto.getRandomValues(new Uint8Array(65536)) });
  for (const plan of ["checkout", "cart", "grpc-payment"]) {
    const command = [findProgram("chroot"), root.path, "/dist/deno", "run", "-q", "-A", "/dist/main.js", "demo", plan];
    assert.match(await runProgram(command, { clearEnv: true, env: { DENO_DIR: "/tmp/cache" } }), /PASSED/);
  }
});

Deno.test("the launcher keeps a cache of its own, and what it sets for Deno goes no further", async () => {
  const parameters = ["dir", "flag"].map((name) => ({ name, in: "query", value: `$inputs.${name}` }));
  using home = new Folder({
    "package.json": '{ "type": "commonjs", "dependencies": { "absent": "1" } }',
    "api.yaml": api("http://127.0.0.1:1"),
    "flow.arazzo.yaml": document({ main: [step("a", { parameters })] }),
  });
  await task("build", [home.at("dist")]);
  // An input that names a variable is refused if that is not set.
  for (const name of ["DENO_DIR", "DENO_NO_PACKAGE_JSON"]) {
    const words = `arazzo run flow.arazzo.yaml main --dry-run -i dir=x -i flag=$${name}`.split(" ");
    const options = { cwd: home.path, clearEnv: true, env: { HOME: home.path } };
    await assert.rejects(runProgram([home.at("dist/aat"), ...words], options), new RegExp(`${name}, which is not set`));
  }
  assert.deepEqual([...Deno.readDirSync(home.at(".cache"))].map(({ name }) => name), ["aat"]);
});

Deno.test("installed by npm, from a tarball and from a git URL, the demo and a three-line test pass", async () => {
  await using server = serve(() => ({ status: "ok" }));
  using home = new Folder({ "health.yaml": healthPlan(server) });
  await task("pack", [home.path]);
  const sources = { packed: home.at(home.list("", /\.tgz$/)[0]), cloned: `git+file://${ROOT}` };
  for (const [name, source] of Object.entries(sources)) {
    await runProgram(["npm", "install", "--global", "--silent", "--allow-git=all", "--prefix", home.at(name), source], {
      cwd: home.path,
    });
    const options = {
      cwd: home.path,
      env: { TMPDIR: home.path, ...name === "packed" && { DENO_DIR: home.at("cache") } },
    };
    assert.match(await runProgram([home.at(`${name}/bin/aat`), "demo"], options), /PASSED \(6\/6/);
    assert.match(
      await runProgram([home.at(`${name}/bin/aat`), "run", "plan", "health.yaml"], options),
      /PASSED \(1\/1/,
    );
  }
  assert.deepEqual(home.list("cache/npm"), [], "the package downloads nothing");
});

Deno.test("the compile task embeds the program and writes a checksum, and the release workflow passes actionlint", async () => {
  using folder = new Folder();
  // With Deno itself in place of the runtime that it would download, the file is complete but does not start aat.
  await task("compile", [folder.path, "linux-x64"], { env: { DENORT_BIN: Deno.execPath() } });
  assert.match(await runProgram(["sha256sum", "--check", "aat-linux-x64.sha256"], { cwd: folder.path }), /OK/);
  assert.ok(Deno.statSync(folder.at("aat-linux-x64")).size > Deno.statSync(Deno.execPath()).size + 1_000_000);
  await runProgram([findProgram("actionlint"), join(ROOT, ".github/workflows/release.yml")]);
});

Deno.test("the GitHub Action's steps build aat, run a suite and write its reports", async () => {
  await using server = serve(() => ({ status: "ok" }));
  using runner = new Folder({ "work/health.yaml": healthPlan(server), "summary.md": "" });
  const { steps } = toJson(parseYaml(readSource(join(ROOT, "action.yml")))).runs;
  const env = {
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_STEP_SUMMARY: runner.at("summary.md"),
    RUNNER_TEMP: runner.path,
    AAT_ARGUMENTS: "run batch *.yaml",
  };
  for (const { run } of steps.filter((one) => one.run)) {
    await runProgram(["bash", "-ec", run], { cwd: runner.at("work"), env });
  }
  assert.match(runner.read("summary.md"), /health/);
  assert.deepEqual(runner.list("aat-report"), ["aat-report/junit.xml", "aat-report/report.html"]);
});
