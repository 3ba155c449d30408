// What is shown of a run is what was on the wire, and a report opens on what went wrong.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { lineOf, parseStep } from "../../lib/run/archive/line.ts";
import { Body } from "../../lib/transport/body.ts";
import { deadUrl } from "../support/server.ts";
import { Folder, reply, serve, spawnAat } from "../support/mod.ts";
import { billing, billingServer, env } from "./project.ts";
import { site } from "./site.ts";
import { BODIES, TOKEN, WIRE_PLAN, wireServer } from "./wire.ts";

Deno.test("a body comes back from its line with the bytes that it had", () => {
  const spacing = fc.string({ unit: fc.constantFrom(" ", "\t", "\n", "\r"), maxLength: 5 });
  const spaced = fc.tuple(fc.json(), spacing, spacing).map(([json, a, b]) => `${a}[${b}${json}${a},${b}1]${b}`);
  const texts = fc.oneof(spaced, fc.json(), fc.string({ unit: "binary" }), spaced.map((text) => `\ufeff${text}`));
  const contents = fc.oneof(texts.map((text) => new TextEncoder().encode(text)), fc.uint8Array());
  const keepsBytes = (bytes) => {
    const response = { status: 200, headers: { body: "a header" }, body: new Body(bytes) };
    const outputs = { response: { body: 1, bodyBytes: 1 } };
    const step = { stepId: "s", durationMs: 0, outputs, response, iterations: [{ attempts: [{ response }] }] };
    const line = lineOf(step).join("");
    const revived = parseStep(line);
    assert.doesNotMatch(line, /[\n\r]/);
    assert.equal(JSON.parse(line).stepId, "s");
    assert.deepEqual(revived.outputs, outputs);
    assert.deepEqual(revived.response.body.bytes, bytes);
    assert.deepEqual(revived.iterations[0].attempts[0].response.body.bytes, bytes);
  };
  fc.assert(fc.property(contents, keepsBytes), { seed: 1, numRuns: 400 });
});

Deno.test("downloads, run show and HAR give the bytes that came, and every try is shown with its reason", async () => {
  await using server = wireServer();
  using folder = new Folder({ "wire.yaml": WIRE_PLAN });
  const ran = await folder.aat(`run plan wire.yaml --base-url ${server.url} --output runs --report har=h.har`);
  assert.equal(ran.code, 0, ran.output);
  await using web = site(folder.at("runs"));
  const { entries } = JSON.parse(folder.read("h.har")).log;
  for (const [id, [, bytes, extension]] of Object.entries(BODIES)) {
    const download = await web.fetch(`/runs/latest/steps/${id}/body`);
    assert.deepEqual(await download.bytes(), bytes, id);
    assert.ok(download.headers.get("Content-Disposition").endsWith(`${id}-response.${extension}`), id);
    const { text, encoding } = entries.find(({ comment }) => comment === id).response.content;
    assert.deepEqual(encoding ? Uint8Array.fromBase64(text) : new TextEncoder().encode(text), bytes, id);
  }
  const show = (words) => spawnAat(`run show latest --output runs --step ${words}`, { cwd: folder.path }).output();
  const [lines, image, tries] = await Promise.all(["lines --response", "image --response", "flaky"].map(show));
  assert.deepEqual(lines.stdout, BODIES.lines[1]);
  assert.deepEqual(image.stdout, BODIES.image[1]);
  assert.match(new TextDecoder().decode(tries.stdout), /tries:\n +1 +503 .*tried again: status 503\n +2 +200 /);

  const step = (id) => web.ask(`/runs/latest/steps/${id}`);
  const bytesOf = async (path) => String.fromCharCode(...await (await web.fetch(`/runs/latest/steps/${path}`)).bytes());
  assert.equal(await bytesOf("secret/body"), '{ "né" : 1, "password" : "[REDACTED]" }');
  assert.equal(await bytesOf("moved/body?side=request"), "café");
  assert.equal((await step("log")).response.body.kind, "text");
  assert.equal((await step("declared")).response.body.text, "café crème");
  assert.equal((await step("undeclared")).response.body.text, "café crème");
  const { attempts } = await step("flaky");
  assert.deepEqual(attempts.map(({ response }) => response.status), [503, 200]);
  assert.equal(attempts[0].reason, "status 503");
  assert.match((await step("moved")).curl, / -L .*'Authorization: Bearer \[REDACTED\]'/);
  assert.ok(!folder.read(folder.list("runs", /^archive/)[0]).includes(TOKEN));
});

Deno.test("a large comparison is cut to its difference, and a plan that passes on a retry does not say FAILED", async () => {
  const items = (last) => Array.from({ length: 20_000 }, (_, id) => ({ id, state: id === 19_999 ? last : "open" }));
  const text = (word) => `${"lorem ipsum ".repeat(20_000)}${word} the end`;
  await using server = billingServer({
    "GET /large": { items: items("shut"), text: text("wrong") },
    "GET /same": { items: items("open"), text: text("right") },
    "GET /once": () => (server.calls.filter((call) => call === "GET /once").length > 1 ? {} : reply(500)),
  });
  const assertions = [{ type: "fieldEquals", path: "items", value: "{{same.items}}", raw: true }];
  using project = billing(server.url, {
    "plans/large.yaml": {
      steps: [
        { id: "same", request: "GET /same", save: { items: "body.items", text: "body.text" } },
        { id: "large", request: "GET /large", assertions, check: "body.text == same.text" },
      ],
    },
    "plans/once.yaml": { steps: [{ id: "once", request: "GET /{{item}}", each: ["once"] }] },
    "plans/broken.yaml": { steps: [{ request: "GET /", chek: "true" }] },
  });
  const [large, once] = await Promise.all([
    project.aat("run plan large --report html=r.html --report junit=j.xml", { env }),
    project.aat("run plan once --retries 1", { env }),
  ]);
  assert.match(large.stdout, /at \[19999\]\.state: expected "open", got "shut"/);
  assert.match(large.stdout, /at character 240001: expected ".* right the end", got ".* wrong the end"/);
  assert.ok(project.read("r.html").length < 400_000);
  assert.ok(project.read("j.xml").length < 10_000);
  assert.match(once.stdout, /Attempt 1 of 2 did not pass: [^]*PASSED \([^]*it passed only on attempt 2 of 2/);
  assert.match(once.stdout, /once\[0\] \(GET \/\{\{item\}\}\)/);
  assert.doesNotMatch(once.stdout, /^FAILED/m);

  await using web = site(project.at("_output/runs"));
  const [{ ref }] = await web.ask("/runs?q=large");
  assert.match((await web.ask(`/runs/${ref}/steps/large`)).curl, /'Authorization: Bearer \[REDACTED\]'/);
  assert.equal((await project.aat("run plan broken", { env })).code, 2);
  const { metadata, result } = await web.ask("/runs/latest");
  assert.equal(metadata.planName, "broken");
  assert.match(result.error, /unknown key "chek"/);
});

Deno.test("an Arazzo run in a project is archived, and blames the failure that ended it", async () => {
  await using server = serve(() => reply(500));
  const get = (stepId, operationId, more) => ({ stepId, operationId, ...more });
  const operation = (operationId, more) => ({ get: { operationId, responses: { 200: { description: "" } }, ...more } });
  const info = { title: "t", version: "1" };
  using project = billing(server.url, {
    "api.yaml": {
      openapi: "3.1.0",
      info,
      servers: [{ url: server.url }],
      paths: { "/bad": operation("bad"), "/dead": operation("dead", { servers: [{ url: deadUrl() }] }) },
    },
    "flow.arazzo.yaml": {
      arazzo: "1.0.1",
      info,
      sourceDescriptions: [{ name: "api", url: "api.yaml", type: "openapi" }],
      workflows: [{
        workflowId: "main",
        steps: [
          { stepId: "call", workflowId: "inner", onFailure: [{ name: "on", type: "goto", stepId: "last" }] },
          get("last", "bad", { onFailure: [{ name: "again", type: "retry", retryLimit: 2, workflowId: "inner" }] }),
        ],
      }, { workflowId: "inner", steps: [get("inside", "dead")] }],
    },
  });
  const ran = await project.aat("arazzo run flow.arazzo.yaml main --trace t.json --report junit=j.xml");
  assert.match(ran.stderr, /Inspect: .* --step (?!call)/);
  assert.doesNotMatch(/<(failure|error)[^]*<\/\1>/.exec(project.read("j.xml"))[0], /call\/inside/);
  const { steps } = JSON.parse(project.read("t.json"));
  for (const { stepId, error } of steps) assert.match(error, /connection refused/, stepId);
  await using web = site(project.at("_output/runs"));
  const run = await web.ask("/runs/latest");
  const states = Object.fromEntries(run.steps.map(({ stepId, state }) => [stepId, state]));
  assert.equal(states["call/inside"], "forgiven");
  assert.equal(states.call, "forgiven");
  assert.equal(run.opensOn, "last");
  assert.deepEqual(run.steps.at(-1).notes, []);
});
