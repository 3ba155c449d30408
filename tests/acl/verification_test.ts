// The parts of a verification that need no browser: what is taken from a page, which checks run, and what a proof may do.
import assert from "node:assert/strict";
import { Secrets } from "../../lib/core/secrets.ts";
import { Redactor } from "../../lib/run/redaction.ts";
import { newRecord } from "../../lib/suites/acl/ledger/record.ts";
import { readProfile } from "../../lib/suites/acl/project/profile.ts";
import { runCheck } from "../../lib/suites/acl/repair/checks.ts";
import { sliceOf } from "../../lib/suites/acl/repair/slice.ts";
import { quotedIn, readCandidate, writeCandidate } from "../../lib/suites/acl/review/candidate.ts";
import { checkedFinding, store } from "../../lib/suites/acl/review/intake.ts";
import { pageLookOf } from "../../lib/suites/acl/review/look.ts";
import { counterparts } from "../../lib/suites/acl/review/targets.ts";
import { Artifacts } from "../../lib/suites/acl/surface/artifacts.ts";
import { Folder } from "../support/mod.ts";
import { finding, node, refusal, sessionWith } from "./findings.ts";

function checksOf(text) {
  const parts = 'dev_server { executable = "x" args = [] url = "http://127.0.0.1:1/" } browser {}';
  using folder = new Folder({ "p.acl": `project "p" { root = "." ${parts} verification { ${text} } }` });
  return readProfile(folder.at("p.acl"), []).checks;
}

Deno.test("a finding is checked before it is believed, and stored without its secrets", () => {
  const admits = ({ origin }) => origin === "http://127.0.0.1:1";
  const faults = [{ id: ".." }, { id: "--force" }, { url: "file:///etc/passwd" }, { instruction: " " }, { target: 1 }, {
    intent: "run",
  }];
  for (const fault of faults) assert.throws(() => checkedFinding(finding("a", fault), admits), refusal("invalid"));
  assert.throws(() => checkedFinding(null, admits), refusal("invalid"));

  using folder = new Folder();
  const ledger = sessionWith(folder, "s");
  const artifacts = new Artifacts(folder.at("artifacts"), "web", new Redactor(new Secrets()));
  const keep = (given) => ledger.update(() => store(ledger, checkedFinding(given, admits), artifacts));
  const sketch = (dataUrl) => ({ kind: "sketch", width: 1, height: 1, image: { kind: "inline", dataUrl } });
  const given = finding("a", {
    url: "http://127.0.0.1:1/?access_token=abcdef123456",
    designReference: sketch(`data:image/png;base64,${btoa("\x89PNG....")}`),
  });
  given.context.facts = { password: "hunter2hunter2" };
  keep(given);
  assert.doesNotMatch(Deno.readTextFileSync(ledger.path), /abcdef123456|hunter2|base64/);
  assert.deepEqual(folder.list("artifacts"), ["artifacts/repairs/a/design-reference.png"]);
  const script = sketch(`data:image/png;base64,${btoa("<script>")}`);
  assert.throws(() => keep(finding("b", { designReference: script })), refusal("invalid"));
});

Deno.test("the fewest focused checks run, and in any doubt the regression checks", () => {
  const check = (id, prefixes) =>
    `check "${id}" { tier = "focused" executable = "x" args = [] file_prefixes = ${prefixes} }`;
  const checks = checksOf(`${check("cart", '["src/cart"]')} ${check("src", '["src/"]')}
    check "all" { tier = "regression" executable = "x" args = [] }`);
  const files = ["src/cart/a.ts", "src/cartoon.ts", "lib/b.ts", "../outside.ts"];
  const sourceMapping = { candidates: files.map((file) => ({ span: { file } })) };
  const record = newRecord(
    finding("a", { nodes: [node("n1", { sourceMapping, locators: [{ type: "test_id", value: "x" }] })] }),
    0,
  );
  const slice = (changed, hasErrors = false) => sliceOf(record, changed, checks, hasErrors).slice;
  assert.deepEqual(slice(["./src/cart/a.ts"]).selectedChecks, ["cart"]);
  assert.deepEqual(slice(["src/cart/a.ts", "src/cartoon.ts"]).selectedChecks, ["src"]);
  assert.deepEqual(slice(["lib/b.ts"]).expansionReasons, ["project_check_coverage_missing"]);
  assert.deepEqual(slice(["src/other.ts"]).expansionReasons, ["changed_file_outside_source_mapping"]);
  assert.deepEqual(slice(["src/cart/a.ts"], true).selectedChecks, ["all"]);
  assert.deepEqual(slice([]).sourceFiles, ["lib/b.ts", "src/cart/a.ts", "src/cartoon.ts"]);
  assert.throws(() => checksOf(check("a", "[]")), /a focused check has file prefixes/);
  assert.throws(() => checksOf(check("a", '["../x"]')), /without "\.\."/);
  assert.throws(() => checksOf(check("a", '["x"]').repeat(2)), /already called "a"/);
});

Deno.test("a check fails by its exit code, by its time, and when it cannot start", async () => {
  const base = { id: "c", executable: Deno.execPath(), folder: ".", timeoutMs: 20_000, cleanupMs: 5000 };
  const run = (more) => runCheck({ ...base, ...more }, new AbortController().signal);
  const [failed, slow, missing] = await Promise.all([
    run({ args: ["eval", "console.log('password=' + 'hunter2'.repeat(2)); Deno.exit(3)"] }),
    run({ args: ["eval", "setInterval(() => {}, 1000)"], timeoutMs: 50 }),
    run({ executable: "no-such-program", args: [] }),
  ]);
  assert.equal(failed.summary, "c: it exited with 3\npassword=[REDACTED]");
  assert.equal(slow.summary, "c: it ran for over 50 ms");
  assert.equal(missing.status, "failed");
});

Deno.test("a proof opens one page of the finding's origin, and only looks", () => {
  const open = 'navigate "o" { url = "http://127.0.0.1:1/x" }';
  const look = 'expect "e" { text = "x" }';
  const read = (steps) => readCandidate(`suite "s" { scenario "a" { surface = "web" ${steps} } }`, finding("a"));
  assert.equal(read(open + look).steps.length, 2);
  const bad = [
    open,
    look,
    look + open,
    `${open} wait "w" { load = "networkidle" }`,
    open.replace(":1/", ":2/") + look,
    `${open + look} click "c" { target = css("a") }`,
    `setup = "p" ${open + look}`,
  ];
  for (const steps of bad) assert.throws(() => read(steps), refusal("acl_invalid"), steps);
});

Deno.test("a generated proof takes quoted words as text, and no placeholder from the page", () => {
  const successCriteria = 'It says “Pay now”, not "Pay nwo", and never "{{env.HOME}}".';
  const given = finding("a", { successCriteria, nodes: [node("n1", { text: "Pay nwo" })] });
  assert.deepEqual(quotedIn(given), ["Pay now"]);
  const expected = {
    url: `${given.url}?q={{env.HOME}}`,
    viewport: { width: 8, height: 6 },
    targets: [],
    texts: ['a" } click "x'],
  };
  const text = writeCandidate("a", expected);
  assert.doesNotMatch(text, /\{\{/);
  assert.deepEqual(readCandidate(text, given).steps.map(({ name }) => name), [
    "viewport",
    "navigate",
    "wait",
    "expect",
  ]);
});

Deno.test("a target is found again under new words, but its neighbour is not taken for it", () => {
  const geometry = { document: { x: 0, y: 0, width: 9, height: 9 } };
  const button = (id, name, place) =>
    node(id, {
      geometry,
      locators: [{ type: "role", role: "button", name }, { type: "css", value: `button:nth-of-type(${place})` }],
    });
  const given = finding("a", { nodes: [button("n1", "Pya", 1)] });
  given.context.nearbyNodes = [button("n2", "Cancel", 2)];
  const found = (...nodes) => counterparts(given.context.nodes, given, { nodes }).map(({ id }) => id);
  assert.deepEqual(found(button("x", "Pay", 1), button("y", "Cancel", 2)), ["x"]);
  assert.deepEqual(found(button("y", "Cancel", 1), button("x", "Pya", 2)), ["x"]);
  assert.deepEqual(found(button("y", "Cancel", 1)), []);
});

Deno.test("a clock is no change of the page, unless it is in what was marked", () => {
  const card = node("n1");
  const look = (inCard, outside) =>
    pageLookOf([card, node("n2", { parentId: "n1", text: inCard }), node("n3", { text: outside })], [card]);
  const before = look("Opens 8:00", "It is 9:59:59");
  assert.equal(look("Opens 8:00", "It is 10:00:07"), before);
  assert.notEqual(look("Opens 8:30", "It is 9:59:59"), before);
  assert.notEqual(look("Opens 8:00", "Now 9:59:59"), before);
});
