// Contracts from a provider's draft and a person's review, and providers that misbehave.
import assert from "node:assert/strict";
import { digestOf } from "../../lib/core/digest.ts";
import { readSource } from "../../lib/core/files.ts";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { loadContract } from "../../lib/suites/acl/contract/load.ts";
import { readReview } from "../../lib/suites/acl/drafting/choices.ts";
import { readGenerationConfig } from "../../lib/suites/acl/drafting/config.ts";
import { readDraft } from "../../lib/suites/acl/drafting/draft.ts";
import { generateDraft } from "../../lib/suites/acl/drafting/generate.ts";
import { publishReview } from "../../lib/suites/acl/drafting/review.ts";
import { PROTOCOLS, providerSchema } from "../../lib/suites/acl/provider/schema.ts";
import { deadUrl, Folder, HANG, reply, serve } from "../support/mod.ts";
import { fits } from "../support/schema.ts";
import { CREDENTIAL, drafted, generationConfig, PRD, provider } from "./provider.ts";

const PREFIX = "test.agent.contract_generation.";
const PROTOCOL = "a3s.test.contract-generation-provider/1";
const project = (url, more) => new Folder({ "g.acl": generationConfig(url, more), "prd.md": PRD, "art.png": "pixels" });

/** In this process, and so with no credential. */
function generate(folder) {
  const config = readGenerationConfig(readSource(folder.at("g.acl")));
  const open = { ...config, provider: { ...config.provider, authorization_env: undefined } };
  return generateDraft(open, { path: folder.at("draft.json") }, new AbortController().signal);
}

Deno.test("a draft is generated, reviewed into a contract that loads, and never holds the credential", async () => {
  await using server = provider((request) => ({ ...drafted(request), request_id: "for k3y-of-the-provider" }));
  await using proxy = serve();
  using folder = project(server.url);
  const env = { ...CREDENTIAL, HTTP_PROXY: proxy.url, NO_PROXY: "" };
  const generated = await folder.aat("acl contract generate --config g.acl --output draft.json --json", { env });
  fits(OUTPUTS["acl contract generate"], generated.json, generated.output);
  assert.equal(generated.json.conflicts, 1);
  const [{ headers, json: sent }] = server.requests;
  assert.equal(headers.get("authorization"), "Bearer k3y-of-the-provider");
  fits(providerSchema(PROTOCOLS["contract-generation"]).http.request_envelope_schema, sent, "the request");
  assert.deepEqual(proxy.calls, []);
  assert.doesNotMatch(folder.read("draft.json"), /k3y/);

  const [{ id }] = JSON.parse(folder.read("draft.json")).generated.conflicts;
  folder.write({
    "r.acl": `contract_review { reviewer = "me" candidate "prd:wide:pay" { action = "approve" }
      conflict "${id}" { select = "prd:wide:pay" rationale = "The PRD has the wording" } }`,
  });
  const reviewed = await folder.aat(
    "acl contract review --draft draft.json --review r.acl --output c.acl --audit a.json --json",
  );
  fits(OUTPUTS["acl contract review"], reviewed.json, reviewed.output);
  const { contract } = loadContract(folder.at("c.acl"));
  const [element] = contract.variants[0].elements;
  assert.equal(element.name, "Pay");
  assert.equal(element.citations[0].quote, "Customers can pay");
  assert.deepEqual(contract.provenance.map(({ id }) => id), ["prd"]);
  assert.equal(JSON.parse(folder.read("a.json")).generated.conflicts[0].status, "resolved");
});

const first = (response) => response.candidates[0].variants[0].elements[0];
const second = (response) => response.candidates[1].variants[0].elements[0];
const failure = { status: "failure", protocol: PROTOCOL, error: { code: "busy", message: "later", retryable: true } };

/** Each spoils a right response, or gives another answer in its place. */
const MISBEHAVIOUR = [
  ["timeout", () => HANG],
  ["http.transport_failed", () => reply(200, " ".repeat(5 * 2 ** 20))],
  ["http.transport_failed", () => reply(307, "", { location: "/elsewhere" })],
  ["http.transport_failed", () => reply(500, "down")],
  ["http.protocol_invalid", () => reply(200, '{"status":')],
  ["http.protocol_invalid", (response) => reply(200, { status: "success", protocol: "other/1", response })],
  ["http.remote.busy", () => reply(200, failure)],
  ["response_mismatch", (response) => void (response.identity.model = "large")],
  ["response_mismatch", (response) => void (response.source_digests[0].sha256 = `sha256:${"0".repeat(64)}`)],
  ["cost_budget_exceeded", (response) => void response.usage.cost_microusd++],
  ["response_invalid", (response) => void (response.usage.cost_microusd = -1)],
  ["response_invalid", (response) => void (response.verdict = "passed")],
  ["response_invalid", (response) => void first(response).source_spans[0].start--],
  ["response_invalid", (response) => void (first(response).source_spans = [])],
  ["response_invalid", (response) => void (first(response).element.parent = "pay")],
  ["response_invalid", (response) => void (first(response).element.id = 'a" {')],
  ["response_invalid", (response) => void (first(response).element.name = "x".repeat(20_000))],
  ["response_invalid", (response) => void (first(response).unresolved_decision_ids = ["unheard"])],
  ["response_invalid", (response) => void (second(response).design_region.x = 790)],
  ["response_invalid", (response) => void (response.candidates[0].context.mode = "read")],
  ["response_invalid", (response) => void response.candidates.push(response.candidates[0])],
];

Deno.test("a provider that misbehaves is asked once, is refused with the cause, and leaves no draft", async () => {
  for (const [code, spoil] of MISBEHAVIOUR) {
    await using server = provider((request) => {
      const response = drafted(request);
      return spoil(response) ?? response;
    });
    using folder = project(server.url, code === "timeout" ? "timeout_ms = 200" : "");
    await assert.rejects(generate(folder), { code: PREFIX + code }, String(spoil));
    assert.ok(server.requests.length <= 1, String(spoil));
    assert.deepEqual(folder.list("", /draft/), []);
  }
});

Deno.test("a review is refused where it does not settle the draft, or where the draft or a source has changed", async () => {
  await using server = provider(drafted);
  using folder = project(server.url);
  const { conflicts: [{ id }] } = await generate(folder);
  const approve = (source) => `candidate "${source}:wide:pay" { action = "approve" }`;
  const select = (source) => `conflict "${id}" { select = "${source}:wide:pay" rationale = "why" }`;
  const review = (choices) => () => {
    const written = readReview({ path: "r.acl", text: `contract_review { reviewer = "me" ${choices} }` });
    const files = { output: { path: folder.at("c.acl") }, audit: { path: folder.at("a.json") } };
    publishReview(readDraft(readSource(folder.at("draft.json"))), written, files, []);
  };
  assert.throws(review(approve("prd")), { code: `${PREFIX}conflict_unresolved` });
  assert.throws(review(approve("prd") + select("art")), { code: `${PREFIX}conflict_unresolved` });
  assert.throws(review(approve("prd") + approve("art") + select("prd")), /only one can be approved/);
  assert.throws(review(approve("prb")), /did you mean "prd:wide:pay"/);
  const sound = review(approve("art") + select("art"));
  folder.write({ "c.acl": "mine" });
  assert.throws(sound, { code: "file-exists" });
  assert.deepEqual(folder.list("", /^a\.json$/), []);
  folder.write({ "art.png": "other pixels" });
  assert.throws(sound, { code: `${PREFIX}source_mismatch` });
  folder.write({ "draft.json": folder.read("draft.json").replace('"Buy"', '"Sell"') });
  assert.throws(sound, /has been edited/);
});

Deno.test("a draft whose coordinates are written as 10.0, as A3S Test writes them, keeps its digest", async () => {
  await using server = provider(drafted);
  using folder = project(server.url);
  await generate(folder);
  const { protocol, stage, admission, generated } = JSON.parse(folder.read("draft.json"));
  const written = (more) =>
    JSON.stringify({ protocol, stage, admission, generated, ...more }).replace('"x":10', "$&.0");
  const text = written({ integrity_sha256: digestOf(written({ review: null, contract_acl: null })) });
  assert.equal(second(readDraft({ path: "draft.json", text }).generated).design_region.x, 10);
});

Deno.test("a configuration can reach no open endpoint, no other variable, and no file outside its folder", () => {
  using folder = project(deadUrl());
  const written = folder.read("g.acl");
  const read = (from, to) => () => readGenerationConfig({ path: folder.at("g.acl"), text: written.replace(from, to) });
  assert.throws(read("127.0.0.1", "models.example.test"), { code: "test.spec.endpoint_invalid" });
  assert.throws(
    read("/v1", "/v1?key=1"),
    ({ diagnostics: [{ code, span }] }) => code.endsWith("endpoint_invalid") && !span,
  );
  assert.throws(read(/A3S_\w+/, "HOME"), { code: "test.spec.authorization_env_invalid" });
  assert.throws(read("prd.md", "../prd.md"), { code: "test.spec.source_invalid" });
  assert.throws(read("max_cost_microusd = 100", ""), { code: "test.spec.attribute_required" });
});
