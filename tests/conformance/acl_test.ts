// A3S Test's own suites. Those with a loopback address are pointed at pages of ours; public hosts are never opened.
import assert from "node:assert/strict";
import { digestOf } from "../../lib/core/digest.ts";
import { listFiles } from "../../lib/core/files.ts";
import { readGuiHost } from "../../lib/suites/acl/gui/host.ts";
import { IMAGE, SECRET, Worker } from "../acl/workers.ts";
import { Bench, site } from "../real/acl/support.ts";
import { aat, Folder, SHARED } from "../support/mod.ts";

const CORPUS = `${SHARED}/corpora/acl`;
const read = (name) => Deno.readTextFileSync(`${CORPUS}/${name}`);

const ADVANCED = `<input id=title value=Launch><input id=comments type=checkbox>
<select id=status multiple><option>draft<option>review<option>done</select>
<p id=double-target ondblclick="tell('double', title.value == 'Launch plan' && !comments.checked && list.selectedOptions.length == 2)">Item</p>
<p id=context-target oncontextmenu="tell('context', event.button == 2); return false">Menu</p>
<p id=drag-source draggable=true ondragstart="event.dataTransfer.setData('text', 'it')">From</p>
<p id=drop-target ondragover="return false" ondrop="tell('drag', event.dataTransfer.getData('text') == 'it'); return false">To</p>
<p id=wheel-target onwheel="tell('wheel', event.ctrlKey && event.deltaY == -120); return false">Zoom</p><p id=size></p>
<script>
  const list = document.querySelector("select");
  const tell = (what, good) => document.body.append(what + (good && event.isTrusted ? ": passed " : ": failed "));
  onresize = () => size.textContent = "viewport: " + innerWidth + "x" + innerHeight;
</script>`.replace("title.value", "window.title.value");

Deno.test("every suite passes check, strictly", async () => {
  const names = listFiles(CORPUS, /\.acl$/, false);
  assert.equal(names.length, 8);
  for (const name of names) {
    const { code, json, output } = await aat(["acl", "check", `${CORPUS}/${name}`, "--json", "--strict"]);
    assert.equal(code, 0, output);
    assert.equal(json.scenarios.flatMap(({ steps }) => steps).length, read(name).match(/^ {8}\w+ "/gm).length, name);
  }
});

Deno.test("every configuration, contract and review passes check, strictly", async () => {
  // The samples name documents that are not published, so we write one that has the quote at its place.
  const document = `${" ".repeat(128)}Customers can place an order.`;
  using folder = new Folder({ "checkout.md": document, "checkout.png": "pixels" });
  const names = ["config", "contracts"].flatMap((room) =>
    listFiles(`${CORPUS}/${room}`, /\.acl$/, false).map((name) => `${room}/${name}`)
  );
  assert.equal(names.length, 7);
  for (const name of names) {
    folder.write({ "sample.acl": read(name).replace(/sha256:\w+/, digestOf(document)) });
    const { code, json, output } = await folder.aat("acl check sample.acl --strict --json");
    assert.equal(code, 0, output);
    assert.ok(read(name).startsWith(json.kind), name);
  }
});

Deno.test("the profile of a macOS worker is refused by the names of its attributes", () => {
  assert.throws(
    () => readGuiHost(`${CORPUS}/gui/gui-host.acl`, 1000),
    /macOS desktop is not supported.*macos_bundle_id/,
  );
});

Deno.test("the loopback suites give their intended results", async () => {
  await using server = site({ "/": "<h1>Hermetic runner ready</h1><p>A3S Test is ready", "/advanced.html": ADVANCED });
  using bench = new Bench();
  const local = (name) => read(name).replace(/http:\/\/127\.0\.0\.1:\d+|https:\/\/example\.com/g, server.url);
  for (const name of ["runner-web-smoke", "web-local-smoke", "web-advanced", "web-depth"]) {
    await bench.passes(local(`${name}.acl`));
  }
  const { code, json } = await bench.run(local("web-timeout.acl"));
  assert.equal(code, 124);
  assert.equal(json.status, "timed_out");
});

Deno.test("the terminal suite passes", async () => {
  using bench = new Bench({ "echo.sh": 'echo runner-ready; read -r line; echo "input:$line"' });
  const { run_id } = await bench.passes(read("runner-tui-smoke.acl"), ["--tui-executable=sh", "--tui-arg=echo.sh"]);
  assert.match(bench.read(`.a3s-test/runs/${run_id}/terminal/evidence/terminal.vt`), /runner-ready\r\n.*input:hello/s);
});

Deno.test("the distributed configuration runs, once it is pointed at a worker on loopback", async () => {
  const config = read("distributed/ci.acl");
  using bench = new Bench({
    "ci.acl": config,
    "tests/fixtures/account.json": "{}",
    "tests/e2e/smoke.acl": `suite "smoke" {
      scenario "fixture" { surface = "tui" wait "read" { text = "{}" } }
      scenario "known-checkout-race" { surface = "tui" expect "paid" { text = "Paid" } }
    }`,
  });
  assert.equal((await bench.aat("acl check ci.acl --strict")).code, 0);
  const flags = [
    "--tui-executable",
    "cat",
    "--tui-arg",
    "tests/fixtures/account.json",
    "--max-parallel-scenarios",
    "4",
  ];
  await using worker = await Worker.start(bench, "runner-west", flags);
  assert.ok(config.includes(IMAGE));
  const here = config.replace(/https:\/\/runner[^"]+/, worker.url).replace(
    /sha256:b+/,
    worker.ready.worker.inventory_digest,
  );
  bench.write({ "ci.acl": here });
  const env = { A3S_TEST_WORKER_AUTHORIZATION_WEST: `Bearer ${SECRET}` };
  const { code, json, output } = await bench.aat("acl distributed run ci.acl --json", { env });
  assert.equal(code, 0, output);
  assert.deepEqual(json.scenarios.map(({ disposition }) => disposition), ["required", "quarantined_failure"]);
});
