// Contracts: what is refused when one loads, and how a page is held to one.
import assert from "node:assert/strict";
import { digestOf } from "../../lib/core/digest.ts";
import { compare } from "../../lib/suites/acl/contract/compare.ts";
import { contractFilesOf } from "../../lib/suites/acl/contract/load.ts";
import { stableId } from "../../lib/suites/acl/contract/model.ts";
import { readContract } from "../../lib/suites/acl/contract/read.ts";
import { contractText } from "../../lib/suites/acl/contract/write.ts";
import { readSuite } from "../../lib/suites/acl/suite/read.ts";
import { Folder } from "../support/mod.ts";
import { contractOf, PRD } from "./provider.ts";

const PAY = `element "pay" { test_id = "pay" severity = "blocking"
  citation "c" { provenance = "prd" quote = "Customers can pay" start = 8 end = 25 } }`;

function filesFor(folder, contract, warnings) {
  const step = `verify_contract "v" { contract = "${contract}" variant = "wide" state = "ready" }`;
  const text = `suite "s" { scenario "a" { surface = "web" ${step} } }`;
  return contractFilesOf(readSuite({ path: folder.at("s.acl"), text }), warnings);
}

Deno.test("a contract loads only if its documents are as it says", () => {
  const sound = contractOf(PAY);
  using folder = new Folder({ "c/c.acl": sound, "c/prd.md": PRD, "outside.md": PRD });
  assert.deepEqual(filesFor(folder, "./c/c.acl"), [folder.at("c/c.acl"), folder.at("c/prd.md")]);
  assert.throws(() => filesFor(folder, "c/../c/c.acl"), { code: "test.contract.path_invalid" });
  const faults = {
    provenance_digest_mismatch: [digestOf(PRD), digestOf("other")],
    provenance_digest_invalid: ["sha256:", "SHA256:"],
    provenance_path_invalid: ["prd.md", "../outside.md"],
    provenance_unreviewed: ["confidence = 100", "confidence = 99"],
    citation_span_mismatch: ["start = 8 end = 25", "start = 7 end = 24"],
    citation_span_invalid: ["end = 25", "end = 8"],
    element_identity_required: ['test_id = "pay"', ""],
    element_reference_unknown: ["severity", 'parent = "form" severity'],
    element_reference_cycle: ["severity", 'parent = "pay" severity'],
    element_duplicate: [PAY, PAY + PAY],
    attribute_unknown: ["severity", "enabeld = true severity"],
    block_unknown: ["citation", "citations"],
  };
  for (const [code, [from, to]] of Object.entries(faults)) {
    folder.write({ "c/c.acl": sound.replace(from, to) });
    assert.throws(() => filesFor(folder, "c/c.acl"), { code: `test.contract.${code}` });
  }
});

Deno.test("a step that no finding can fail gets a warning", () => {
  using folder = new Folder({ "c.acl": contractOf('element "pay" { test_id = "pay" }'), "prd.md": PRD });
  const warnings = [];
  filesFor(folder, "c.acl", warnings);
  assert.deepEqual(warnings.map(({ code }) => code), ["test.contract.advisory"]);
});

Deno.test("a contract that is written reads back the same", () => {
  const text = contractOf(
    `${PAY} element "tip" { role = "note" name = "a \\"b\\" \\\\d" parent = "pay" visible = false }`,
  );
  const contract = readContract({ path: "c.acl", text });
  assert.deepEqual(readContract({ path: "c.acl", text: contractText(contract) }), contract);
});

const node = (id, facts) => ({ id, tag: "div", locators: [], ...facts, state: { visible: true, ...facts.state } });
const SNAPSHOT = {
  revision: 4,
  page: { viewport: { width: 800 }, theme: "light", language: "en" },
  nodes: [
    node("n1", { role: "form", componentId: "cart" }),
    node("n2", { role: "button", name: "Pay", testId: "pay", parentId: "n1", componentId: "cart" }),
    node("n3", { role: "button", name: "Help", parentId: "n9", state: { disabled: true, visible: false } }),
  ],
};

function judged(elements, snapshot = SNAPSHOT) {
  const contract = readContract({ path: "c.acl", text: contractOf(elements) });
  return compare(contract, contract.variants[0], snapshot);
}

Deno.test("each difference between a page and a variant is a finding under its rule", () => {
  const form = 'element "form" { component_id = "cart" role = "form" }';
  const cases = {
    'test_id = "pay" name = "Pay" enabled = true parent = "form"': [],
    'test_id = "gone" role = "button" name = "Pay"': ["required"],
    'test_id = "gone" required = false': [],
    'role = "button"': ["ambiguous"],
    'test_id = "pay" name = "pay" checked = false': ["checked", "name"],
    'role = "button" name = "Help" enabled = true visible = true parent = "form"': ["enabled", "parent", "visible"],
  };
  for (const [attributes, rules] of Object.entries(cases)) {
    const { findings, outcome } = judged(`${form} element "it" { ${attributes} severity = "blocking" }`);
    assert.deepEqual(findings.map(({ rule_id }) => rule_id.replace("contract.element.", "")), rules, attributes);
    assert.equal(outcome, rules.length > 0 ? "failed" : "passed", attributes);
  }
});

Deno.test("only a blocking finding fails, and a page that cannot be seen whole never passes", () => {
  const { outcome, findings } = judged('min_width = 1024 theme = "dark" element "it" { test_id = "gone" }');
  assert.equal(outcome, "passed");
  assert.equal(findings.length, 3);
  assert.equal(judged(PAY, { ...SNAPSHOT, truncated: true }).outcome, "inconclusive");
  assert.equal(judged(PAY, null).outcome, "inconclusive");
});

Deno.test("an id hashes each part after its length in bytes", () => {
  const bytes = Uint8Array.fromHex("0000000000000002c3a9" + "0000000000000000");
  assert.equal(stableId("finding", "é", ""), digestOf(bytes).replace("sha256", "finding"));
});
