import assert from "node:assert/strict";
import { Model, objectIn } from "../../lib/assist/model/client.ts";
import { instantClock } from "../../lib/core/clock.ts";
import { deadUrl, reply } from "../support/mod.ts";
import { KEY, standIn } from "./stand_in.ts";

const QUESTION = { system: "Be brief.", messages: [{ role: "user", content: "Hello" }] };
const modelAt = (endpoint, provider = "openai") =>
  new Model({ endpoint, provider, model: "m", apiKey: KEY }, instantClock(0));

Deno.test("an endpoint may hold any part of the path, and both styles of reply are read", async () => {
  await using server = standIn("hi");
  const ends = { openai: ["/v1", "/v1/", "/v1/chat/completions"], anthropic: ["", "/v1", "/v1/messages"] };
  for (const [provider, paths] of Object.entries(ends)) {
    for (const path of paths) {
      const answer = await modelAt(server.url + path, provider).ask(QUESTION);
      assert.deepEqual(answer, { text: "hi", inputTokens: 11, outputTokens: 7 });
    }
  }
  assert.deepEqual([...new Set(server.calls)], ["POST /v1/chat/completions", "POST /v1/messages"]);
});

Deno.test("a busy model is asked again, after the wait that it names", async () => {
  await using server = standIn(() => reply(429, {}, { "retry-after": "7" }), () => reply(529, {}), "hi");
  const model = modelAt(server.url);
  assert.equal((await model.ask(QUESTION)).text, "hi");
  assert.equal(model.clock.now(), 7000 + 1000);
});

Deno.test("a failure names its cause, never the key, and is retried only if it may pass", async () => {
  const cases = [
    [() => reply(401, { error: { message: `bad key ${KEY}` } }), /answered 401: bad key \[REDACTED\]$/, 1],
    [() => reply(500, "oops"), /answered 500: oops/, 3],
    [() => reply(307, "", { location: "/elsewhere" }), /answered 307/, 1],
    [() => reply(200, "<html>"), /holds no text in the openai format/, 1],
    [() => ({ choices: [{ message: { content: "{" }, finish_reason: "length" }] }), /cut short/, 1],
    [() => ({ choices: [{ message: { content: null, refusal: "No." } }] }), /refused to answer: No\.$/, 1],
    [() => ({ choices: [{ message: { content: "" }, finish_reason: "content_filter" }] }), /content filter/, 1],
    [() => ({ error: { message: "no credit" } }), /answered 200: no credit/, 1],
    [() => reply(429, {}, { "x-should-retry": "false" }), /answered 429/, 1],
    [() => ({ stop_reason: "refusal", stop_details: { explanation: "No." } }), /refused to answer: No/, 1, "anthropic"],
    [() => ({ content: [{ type: "thinking" }], stop_reason: "max_tokens" }), /AAT_LIMIT_MODEL_TOKENS/, 1, "anthropic"],
    [() => ({ stop_reason: "model_context_window_exceeded" }), /context window/, 1, "anthropic"],
  ];
  for (const [answer, message, count, provider] of cases) {
    await using server = standIn(answer);
    await assert.rejects(modelAt(server.url, provider).ask(QUESTION), message);
    assert.equal(server.requests.length, count);
  }
  await assert.rejects(modelAt(deadUrl()).ask(QUESTION), /connection refused/);
});

Deno.test("the object in an answer is found under its wrapping", () => {
  for (const text of ['{"a":1}', 'Sure:\n```json\n{"a":1}\n```\nUse {it}.', '<think>{"b"}</think> It is {"a":1}.']) {
    assert.deepEqual(objectIn(text), { a: 1 });
  }
  for (const text of ["", "no", "[1]", '{"a":']) assert.equal(objectIn(text), undefined);
});
