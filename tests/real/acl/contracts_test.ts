// verify_contract, agent ground and agent audit, on a page in Chromium.
import assert from "node:assert/strict";
import { digestOf } from "../../../lib/core/digest.ts";
import { OUTPUTS } from "../../../lib/serve/schemas/outputs.ts";
import { PROTOCOLS, providerSchema } from "../../../lib/suites/acl/provider/schema.ts";
import { audited, contractOf, CREDENTIAL, grounded, PRD, provider, providerBlock } from "../../acl/provider.ts";
import { HANG, reply } from "../../support/mod.ts";
import { fits } from "../../support/schema.ts";
import { Bench, errorsOf, site, suite } from "./support.ts";

const PAGE = `<main style="height: 700px"><button data-testid=pay onclick="disabled = true"
  style="position: fixed; left: 100px; top: 100px; width: 200px; height: 50px"><span>Pay</span></button></main>`;

Deno.test("a contract holds, is broken by a change, and is inconclusive with no kit", async () => {
  // More elements than the kit tells of at once.
  await using server = site({ "/": "<p>Line</p>".repeat(600) + PAGE });
  const elements = `element "pay" { test_id = "pay" name = "Pay" enabled = true severity = "blocking" }
    element "help" { role = "link" name = "Help" severity = "suggestion" }`;
  using bench = new Bench({ "c.acl": contractOf(elements), "prd.md": PRD });
  const verify = 'verify_contract { contract = "c.acl" variant = "wide" state = "ready" }';
  const text = suite({
    one: `navigate { url = "${server.url}" }\n${verify}\nclick { target = testid("pay") }\n${verify}`,
  });
  const { code, json } = await bench.run(text, ["--kit=bridge"]);
  const [, held, , broken] = json.scenarios[0].steps;
  assert.equal(code, 1);
  assert.equal(held.status, "passed");
  assert.deepEqual(held.output.data.findings.map(({ element_id }) => element_id), ["help"]);
  assert.equal(broken.error.code, "test.contract.mismatch");
  assert.match(broken.error.message, /blocking: "pay" should have enabled true, and has false/);
  assert.equal(broken.output.data.outcome, "failed");
  assert.equal(errorsOf((await bench.run(text)).json).one.code, "test.contract.inconclusive");
});

Deno.test("ground and audit advise on the observed page, and a wrong answer voids the observation", async () => {
  let answer;
  const change = Promise.withResolvers();
  const changed = Promise.withResolvers();
  await using server = site({
    "/":
      `${PAGE}<script>fetch("/change").then(() => document.body.append("new")).then(() => fetch("/changed"))</script>`,
    "/change": () => change.promise,
    "/changed": () => changed.resolve() ?? reply(204),
  });
  await using model = provider((request) => answer(request));
  const limits = `max_cost_microusd = 5 timeout_ms = 3000 ${providerBlock(model.url)}`;
  using bench = new Bench({
    "ground.acl": `visual_grounding { ${limits} }`,
    "audit.acl": `design_audit { ${limits} }`,
  });
  async function agent(words, env) {
    const result = await bench.aat(`acl agent ${words} --session s --json`, { env });
    if (result.stdout) fits(OUTPUTS[`acl agent ${words.split(" ")[0]}`], result.json, words);
    return result;
  }
  await using stack = new AsyncDisposableStack();
  stack.defer(() => change.resolve(reply(204)) ?? agent("abort"));
  await agent(`start ${server.url} --goal pay --success paid --kit review`);
  await agent('act --action-json {"type":"viewport","width":640,"height":480,"scale":2}');
  let observation = (await agent("observe")).json.observation_id;
  const ground = () =>
    agent(`ground button --reason image-only --config ground.acl --observation ${observation}`, CREDENTIAL);
  const audit = () => agent(`audit --dimension color-use --config audit.acl --observation ${observation}`, CREDENTIAL);

  answer = grounded;
  const found = await ground();
  assert.equal(found.code, 0, found.output);
  const { matches: [match], image_bound_candidates } = found.json.output.data.result;
  assert.deepEqual(match.viewport_point, { x: 200, y: 125 });
  assert.deepEqual(match.target, { type: "test_id", value: "pay" });
  assert.match(match.reference, /^@c\d+$/);
  assert.equal(image_bound_candidates.length, 1);

  answer = audited;
  const advised = await audit();
  assert.equal(advised.json.projected_to_review, true, advised.output);
  const [{ json: first }, { json: second }] = model.requests;
  fits(providerSchema(PROTOCOLS["visual-grounding"]).http.request_envelope_schema, first, "the grounding request");
  fits(providerSchema(PROTOCOLS["design-audit"]).http.request_envelope_schema, second, "the audit request");
  assert.equal(digestOf(Uint8Array.fromBase64(first.image.bytes_base64)), first.request.screenshot_sha256);
  assert.equal(digestOf(JSON.stringify(second.request.page_context)), second.request.page_context_sha256);

  const faults = [
    ["grounding.response_mismatch", ground, (request) => ({ ...grounded(request), observation_id: 99 })],
    ["grounding.response_invalid", ground, (request) => ({ ...grounded(request), coordinate_space: "normalized" })],
    ["grounding.http.transport_failed", ground, () => reply(401, "no such key: k3y-of-the-provider")],
    ["design_audit.response_invalid", audit, (request) => audited(request, { kind: "node", node_id: "n999" })],
    ["design_audit.timeout", audit, () => HANG],
    ["page_context_changed", audit, async (request) => {
      change.resolve(reply(204));
      await changed.promise;
      return audited(request);
    }],
  ];
  for (const [at, [code, ask, spoilt]] of faults.entries()) {
    answer = spoilt;
    const failed = await ask();
    assert.equal(failed.code, 1, failed.output);
    assert.ok(failed.json.error.code.endsWith(code), failed.output);
    if (at === 0) assert.match((await ask()).stderr, /not the latest observation/);
    observation = (await agent("observe")).json.observation_id;
  }
  for (const file of bench.list("", /\.jsonl?$/)) assert.doesNotMatch(bench.read(file), /k3y/, file);
});
