import assert from "node:assert/strict";
import Anthropic from "npm:@anthropic-ai/sdk@1.25.0";
import OpenAI from "npm:openai@7.79.0";
import { Model } from "../../../lib/assist/model/client.ts";
import { KEY, standIn } from "../../assist/stand_in.ts";

const system = 'Be "brief". é';
const messages = [{ role: "user", content: "a\nb" }, { role: "assistant", content: "{}" }, {
  role: "user",
  content: "c",
}];

/** All but the headers that only name the client, and the length, which follows the body's spacing. */
function essence({ method, path, headers, json }) {
  const kept = [...headers].filter(([name]) => !/^(?:user-agent|x-stainless-.*|content-length)$/.test(name));
  return { method, path, headers: Object.fromEntries(kept), json };
}

const SDKS = {
  openai: ["/v1", async (baseURL) => {
    const request = { model: "m", messages: [{ role: "system", content: system }, ...messages] };
    return (await new OpenAI({ baseURL, apiKey: KEY }).chat.completions.create(request)).choices[0].message.content;
  }],
  anthropic: ["", async (baseURL) => {
    const request = { model: "m", max_tokens: 16_000, system, messages };
    return (await new Anthropic({ baseURL, apiKey: KEY }).messages.create(request)).content.at(-1).text;
  }],
};

for (const [provider, [base, ask]] of Object.entries(SDKS)) {
  Deno.test(`our request is the one that the ${provider} SDK sends`, async () => {
    await using server = standIn("hi");
    const endpoint = server.url + base;
    const { text } = await new Model({ endpoint, provider, model: "m", apiKey: KEY }).ask({ system, messages });
    assert.equal(text, await ask(endpoint));
    const [ours, theirs] = server.requests.map(essence);
    // A server that is not Anthropic's own, as this one is not, also gets the key where imitations look for it.
    assert.equal(ours.headers["x-api-key"], provider === "anthropic" ? KEY : undefined);
    delete ours.headers["x-api-key"];
    assert.deepEqual(ours, theirs);
    assert.equal(ours.headers.authorization, `Bearer ${KEY}`);
    delete ours.headers.authorization;
    assert.ok(!JSON.stringify(ours).includes(KEY));
  });
}
