// agent run, with a scripted model: what it may do, what it may spend, and who decides.
import assert from "node:assert/strict";
import { OUTPUTS } from "../../../lib/serve/schemas/outputs.ts";
import { PROTOCOLS, providerSchema } from "../../../lib/suites/acl/provider/schema.ts";
import { CREDENTIAL, provider, providerBlock } from "../../acl/provider.ts";
import { HANG, reply, resultOf, spawnAat } from "../../support/mod.ts";
import { fits } from "../../support/schema.ts";
import { Bench, site } from "./support.ts";

const USAGE = { input_tokens: 30, output_tokens: 10, cost_microusd: 7 };
const FINISH = { type: "finish", summary: "Paid" };
const act = (action) => ({ type: "act", action });
const css = (selector) => ({ type: "css", selector });
const PAY = act({ type: "click", target: css("button") });

const pageOf = (elsewhere) =>
  `<input id=note><input id=pin type=password><a href="${elsewhere}">Away</a>
   <button onclick="document.body.append('Paid ' + note.value)">Pay</button>`;

/** Starts a run whose model gives `decisions` in turn. */
function started(stack, decisions, settings = "") {
  const elsewhere = stack.use(site({ "/": "Paid" }));
  const server = stack.use(site({ "/": pageOf(elsewhere.url) }));
  const script = [...decisions];
  const model = stack.use(provider(() => {
    const decision = script.shift();
    return decision instanceof Response || decision === HANG ? decision : { decision, usage: USAGE };
  }));
  const bench = stack.use(
    new Bench({
      "a.acl": `agent_run "pay" { url = "${server.url}" goal = "Pay" success_criteria = ["It says Paid"]
      allow_actions = ["click", "fill", "navigate", "upload"] ${settings}
      ${settings.includes("max_cost") ? "" : "max_cost_microusd = 100"} ${providerBlock(model.url)}
      verification { expect "paid" { visible = text("Paid") } } }`,
    }),
  );
  const env = { ...bench.env, ...CREDENTIAL, SECRET_TOKEN: "not-for-the-page" };
  const child = spawnAat("acl agent run a.acl --json", { cwd: bench.path, env });
  async function ended() {
    const result = await resultOf(child);
    fits(OUTPUTS["acl agent run"], result.json, result.output);
    assert.deepEqual(elsewhere.calls, []);
    bench.assertClean();
    return result;
  }
  return { bench, model, child, ended };
}

Deno.test("a model's actions are carried out as text, and its success is verified", async () => {
  await using stack = new AsyncDisposableStack();
  const fill = (selector, value) => act({ type: "fill", target: css(selector), value });
  const click = act({ type: "click", target: { type: "ref", value: "@e4" } });
  const { bench, model, ended } = started(stack, [
    fill("#note", "{{env.SECRET_TOKEN}}"),
    fill("#pin", "correct horse"),
    click,
    FINISH,
  ]);
  const { code, json, output } = await ended();
  assert.equal(code, 0, output);
  assert.deepEqual(json.report.result.usage, { input_tokens: 120, output_tokens: 40, cost_microusd: 28 });
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(json.report_path)), json.report);
  const { json: last, body } = model.requests[3];
  fits(providerSchema(PROTOCOLS.llm).http.request_envelope_schema, last, "the request");
  fits(last.request.response_schema, click, "a decision");
  assert.match(last.request.context.observation.data.data.snapshot, /Paid \{\{env.SECRET_TOKEN\}\}/);
  assert.equal(last.request.context.remaining.cost_microusd, 79);
  assert.doesNotMatch(body, /horse/);
  for (const file of bench.list("", /\.jsonl?$/)) assert.doesNotMatch(bench.read(file), /horse|k3y|not-for/, file);
});

/** The code after `test.agent.`, the status, the decisions, and the settings. */
const ENDINGS = [
  ["verification_failed", "failed", [FINISH]],
  ["model_failed", "failed", [{ type: "fail", reason: "No button" }]],
  ["decision_invalid", "failed", [act({ type: "shell", command: "ls" })]],
  ["llm.http.protocol_invalid", "failed", [reply(200, "Sure! Here is my answer")]],
  ["policy.action_denied", "policy_denied", [act({ type: "press", key: "Enter" })]],
  ["policy.action_denied", "policy_denied", [act({ type: "upload", target: css("input"), paths: ["../a.acl"] })]],
  ["policy.navigation_origin_denied", "policy_denied", [act({ type: "navigate", url: "data:text/html,Paid" })]],
  ["policy.navigation_origin_denied", "policy_denied", [act({ type: "click", target: css("a") })]],
  ["budget.turns_exceeded", "budget_exceeded", [PAY], "max_turns = 1"],
  ["budget.tokens_exceeded", "budget_exceeded", [PAY, FINISH], "max_total_tokens = 79"],
  ["budget.cost_exceeded", "budget_exceeded", [PAY], "max_cost_microusd = 7"],
  ["budget.context_exceeded", "budget_exceeded", [], "max_context_bytes = 100"],
];

Deno.test("every limit ends the run, and the model is asked no more", async () => {
  const waiting = [...ENDINGS];
  async function lane() {
    for (let next; (next = waiting.shift());) {
      const [ending, status, decisions, settings] = next;
      await using stack = new AsyncDisposableStack();
      const { model, ended } = started(stack, decisions, settings);
      const { code, json } = await ended();
      assert.equal(json.report.result.error.code, `test.agent.${ending}`, json.report.result.error.message);
      assert.equal(json.status, status, ending);
      assert.equal(code, 1, ending);
      assert.equal(model.requests.length, decisions.length, ending);
    }
  }
  await Promise.all([lane(), lane()]);
});

Deno.test("a model that does not answer meets the deadline, or Ctrl-C", async () => {
  await using stack = new AsyncDisposableStack();
  const slow = started(stack, [HANG], "timeout_ms = 3000");
  const interrupted = started(stack, [HANG]);
  await interrupted.model.received(1);
  interrupted.child.kill("SIGINT");
  assert.equal((await interrupted.ended()).code, 130);
  assert.equal((await slow.ended()).code, 124);
});
