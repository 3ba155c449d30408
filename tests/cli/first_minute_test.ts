// What a new user meets first: help, mistakes, demo, init, the sandbox and generated docs.
import assert from "node:assert/strict";
import { itemStore, Project } from "../suites/graph/project.ts";
import { aat, Folder, resultOf, ROOT, serve, spawnAat } from "../support/mod.ts";

Deno.test("help exits 0, and a mistake on the command line exits 2 with the nearest name", async () => {
  const cases = [
    ["--version", 0, /^aat version \d+\.\d+\.\d+ \(commit: .*, built: .*\)\n$/],
    ["run", 0, /Commands:\n +plan +Run one plan/],
    ["help run plan", 0, /aat run plan <plan> \[flags\][^]*--stop-after STEP/],
    ["run bach", 2, /^aat: unknown command "bach" for "aat run" \(did you mean "batch"\?\)/],
    ["run plan p --sed 1", 2, /^aat: unknown flag: --sed \(did you mean --seed\?\)/],
    ["run plan", 2, /needs <plan>/],
    ["run plan p q", 2, /unexpected argument "q"/],
    ["run batch --parallel 0", 2, /invalid value "0" for --parallel/],
    ["run plan p --env", 2, /flag needs an argument: --env/],
    ["run plan p --nope --json", 2, /"outcome": "error",\n.*\n +"steps": null/],
  ];
  await Promise.all(cases.map(async ([args, code, pattern]) => {
    const result = await aat(args);
    assert.equal(result.code, code, result.output);
    assert.match(result.output, pattern);
  }));
});

Deno.test("the demo retries, cleans up and says what to try next, in plain lines", async () => {
  using folder = new Folder();
  const { code, stdout, output } = await folder.aat("demo", { env: { TMPDIR: folder.path } });
  assert.equal(code, 0, output);
  assert.match(stdout, /retried 1x[^]*cleanup:[^]*deleteCart +204[^]*PASSED \(6\/6 steps[^]*Try next:/);
  assert.ok(!stdout.includes("\x1b"));
  assert.match((await folder.aat(/aat (run show .*)/.exec(stdout)[1])).stdout, /status: 201/);
});

Deno.test("init writes a project that validates and runs, and overwrites nothing", async () => {
  const store = itemStore();
  await using server = serve(store);
  using folder = new Folder();
  assert.equal((await folder.aat("init")).code, 0);
  assert.match((await folder.aat("validate --strict")).stdout, /Project validation: PASSED\n$/);
  assert.match((await folder.aat(`run plan smoke --var url=${server.url}`)).stdout, /PASSED \(2\/2 steps/);
  assert.equal(store.items.size, 0);
  const again = await folder.write({ "graph.yaml": "mine" }).aat("init");
  assert.equal(again.code, 2);
  assert.equal(folder.read("graph.yaml"), "mine");
});

Deno.test("each way to start a project keeps its archives out of git, and adds to a .gitignore that is there", async () => {
  using folder = new Folder({ "d/.gitignore": "mine" });
  const generate = ["generate", "--oas", `${ROOT}/examples/shop/openapi.yaml`, "--project"];
  await Promise.all(["init a", "sandbox init b", [...generate, "c"], "init d --force"].map((args) => folder.aat(args)));
  for (const name of "abc") assert.match(folder.read(`${name}/.gitignore`), /^_output\/$/m);
  assert.match(folder.read("d/.gitignore"), /^mine\n_output\/$/m);
});

Deno.test("sandbox serve answers the project that sandbox init writes", async () => {
  using folder = new Folder();
  const child = spawnAat("sandbox serve --port 0 --payments-port 0 --grpc-port 0 --latency 0 --json");
  try {
    const reader = child.stdout.getReader();
    const { shop_url } = JSON.parse(new TextDecoder().decode((await reader.read()).value));
    reader.releaseLock();
    assert.equal((await folder.aat("sandbox init .")).code, 0);
    assert.match((await folder.aat(`run plan paging --quiet --var shopUrl=${shop_url}`)).stdout, /^PASSED/);
  } finally {
    child.kill("SIGINT");
  }
  assert.equal((await resultOf(child)).code, 0);
});

Deno.test("docs generate keeps a project's text as text, in a stable order", async () => {
  const nodes = {
    'pay "now"]': {
      call: "POST /",
      requires: ["cart"],
      inputs: { id: { default: { from: "zCart.id" }, description: "a | b\n<script>" } },
    },
    zCart: {
      call: "POST /",
      satisfies: ["cart"],
      outputs: { id: "string" },
      cleanup: "drop",
      inputs: { size: { default: ["s", "m"] } },
    },
    drop: { call: "DELETE /" },
  };
  using project = new Project("http://127.0.0.1", {
    nodes,
    graph: { title: "# Shop" },
    files: { "docs/nodes/drop.md": "**Own** notes." },
  });
  const { stdout } = await project.expect(0, "docs generate --output -");
  for (
    const text of [
      "# \\# Shop\n",
      'n1["pay #34;now#34;#93;"]',
      'n2 -->|"cart"| n1',
      "n2 -.->|cleanup| n0",
      "| a \\| b \\<script\\> |",
      "| s, m |",
      "**Own** notes.",
    ]
  ) {
    assert.ok(stdout.includes(text), `${text} in ${stdout}`);
  }
  assert.deepEqual(stdout.match(/^### .*/gm), ["### drop", "### zCart", '### pay "now"\\]']);
  await project.expect(0, "docs generate --split");
  assert.deepEqual(project.list("docs/api"), [
    "docs/api/index.md",
    "docs/api/nodes/drop.md",
    "docs/api/nodes/pay~20~22now~22~5d.md",
    "docs/api/nodes/zCart.md",
  ]);
  assert.match(project.read("docs/api/index.md"), /^\| \[zCart\]\(nodes\/zCart.md\) \| +\| 1 \| 1 \|$/m);
  assert.match((await project.expect(0, "docs generate --split")).stdout, /docs\/api\/ \(4 files\)/);
  project.write({ "workflow.md": "My own notes." });
  assert.match((await project.expect(2, "docs generate")).stderr, /workflow.md already exists/);
  await project.expect(2, "docs generate --output graph.yaml --force");
  assert.equal(project.read("workflow.md"), "My own notes.");
});
