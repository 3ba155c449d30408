/**
 * For each limit, ways past it, at its default unless one sets the variable. Each gives the command's result, whose
 * output must name the variable. One that cuts in place of refusing checks the cut itself, and gives nothing.
 */
import assert from "node:assert/strict";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { LIMITS } from "../../../lib/core/limits.ts";
import { utf8 } from "../../../lib/core/text.ts";
import { zip } from "../../../lib/run/archive/zip.ts";
import { standIn } from "../../assist/stand_in.ts";
import { LAB_PROTO, serveLab } from "../../contract/grpc_server.ts";
import { Languages, spectestSuite } from "../../pitfalls/languages.ts";
import { api, document, step } from "../../suites/arazzo/project.ts";
import { ITEM_NODES, Project } from "../../suites/graph/project.ts";
import { deadUrl, Folder, HANG, reply, resultOf, serve } from "../../support/mod.ts";
import { site, suite } from "../acl/support.ts";
import { aatSchema, aatStep, arazzoCriterion, arazzoFlow, capped, MB, spawnCapped } from "./capped.ts";
import { readUntil, spectestScenario, times, whileServing, withFiles, zeros } from "./capped.ts";
import { OF_WORKERS } from "./workers.ts";

const most = (name) => LIMITS[name].value;
const DEEP = 200_000;
const nested = (open, inner, close, depth = DEEP) => open.repeat(depth) + inner + close.repeat(depth);
const RUNAWAY = "^(a+)+$";
const BAIT = `${"a".repeat(50)}!`;
const LONG_VALUE = JSON.stringify({ v: "x".repeat(MB / 2) });
const QUICK_REGEX = { AAT_LIMIT_REGEX_MS: "200" };
const xml = (text) => () => reply(200, text, { "Content-Type": "text/xml" });
const encoded = (bytes, encoding) => () => new Response(bytes, { headers: { "Content-Encoding": encoding } });
const planText = (text) => aatStep({ files: { "plans/p.yaml": text } });
const aclText = (text) => withFiles({ "s.acl": text }, "acl check s.acl");
const aclAttribute = (value) => aclText(`suite "s" { scenario "a" { name = ${value} } }`);
const imported = (bytes) => withFiles({ "r.aar": bytes }, "import r.aar");
const rpc = (id, method, params) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;

/** Reads to its end an event stream that repeats one chunk for ever. */
function readStream(chunk) {
  const answer = () => {
    const body = new ReadableStream({ pull: (queue) => queue.enqueue(utf8(chunk)) });
    return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
  };
  const steps = [{ node: "a", connect: true }, { via: "a", receive: { end: true } }];
  return aatStep({ answer, files: { "plans/p.yaml": { steps } } });
}

async function talk(folder, command, ...messages) {
  const child = spawnCapped(folder, command, {}, "piped");
  const [result] = await Promise.all([resultOf(child), new Blob(messages).stream().pipeTo(child.stdin)]);
  return result;
}

/** Triages `count` failures, each with a long body, with a model that answers as told. */
async function triaged(answer, { count = 1, env } = {}) {
  await using model = standIn(answer);
  const plans = Object.fromEntries(times(count, (n) => [`p${n}`, [{ node: "a" }]]));
  const fails = () => reply(500, "z".repeat(MB));
  const result = await aatStep({
    answer: fails,
    plans,
    command: "run batch --triage",
    variables: { ...model.env, ...env },
  });
  return Object.assign(result, { asked: model.requests });
}

async function inBrowser(page, steps, env) {
  await using server = site({ "/": page });
  using folder = new Folder({ "s.acl": suite({ a: `navigate { url = "${server.url}/" }\n${steps}` }) });
  const result = await capped(folder, "acl run s.acl", env);
  return Object.assign(result, { saved: folder.list(".a3s-test", /^out\./).map((name) => folder.read(name)) });
}

export const STATED = {
  ...OF_WORKERS,
  FILE_BYTES: {
    async "a huge plan"() {
      using project = new Project(deadUrl(), { nodes: ITEM_NODES, plans: { p: "" } });
      Deno.truncateSync(project.at("plans/p.yaml"), 8192 * MB);
      return await capped(project, "run plan p");
    },
    async "a pipe that never ends"() {
      using folder = new Folder();
      const child = spawnCapped(folder, "arazzo validate /dev/stdin", {}, "piped");
      return (await Promise.all([resultOf(child), zeros(Infinity).pipeTo(child.stdin).catch(() => {})]))[0];
    },
    async "an endless remote source"() {
      await using server = serve(() => new Response(zeros(Infinity)));
      const sourceDescriptions = [{ name: "api", url: server.url, type: "openapi" }];
      const files = { "f.yaml": document({ main: [step("a")] }, { sourceDescriptions }) };
      return await withFiles(files, "arazzo run f.yaml main --allow-remote");
    },
  },
  YAML_ALIAS_NODES: {
    aliases: () => planText(`l0: &l0 x\n${times(40, (n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]\n`).join("")}`),
    merges: () =>
      planText(
        `l0: &l0 {}\n${times(40, (n) => `l${n + 1}: &l${n + 1} {a: {<<: *l${n}}, b: {<<: *l${n}}}\n`).join("")}`,
      ),
  },
  NESTING: {
    "YAML in flow style": () => planText(`a: ${"[".repeat(1e6)}`),
    "YAML in block style": () => planText(`${"- ".repeat(DEEP)}x`),
    "a response": () => aatStep({ answer: `{"a": ${nested("[", "1.10", "]")}}`, node: { outputs: { a: "any" } } }),
    "a GJSON path": () => aatStep({ node: { outputs: { a: { rule: nested("[", "a", "]") } } } }),
    "a predicate": () => aatStep({ step: { assertions: [{ type: "predicate", expr: nested("(", "a", ")") }] } }),
    "a template": () => aatStep({ node: { inputs: { a: "any" }, body: nested("{{?a}}", "", "{{/a}}") } }),
    "a Lua result": () =>
      aatStep({ node: { transform: `local t = {} for n = 1, ${DEEP} do t = {t} end return {a = t}` } }),
    "a condition": () => arazzoCriterion("simple", nested("(", "true", ")")),
    "a JSONPath query": () => arazzoCriterion("jsonpath", `$${nested("[?@", "", "]")}`),
    "an XPath query": () => arazzoCriterion("xpath", nested("(", "1", ")")),
    "an XML response": () => arazzoCriterion("xpath", "/a", xml(nested("<a>", "", "</a>"))),
    "a chain of schemas": () => {
      const link = (n) => ({ $ref: `#/components/schemas/s${n}` });
      const schemas = Object.fromEntries(times(20_000, (n) => [`s${n}`, { allOf: [link(n + 1)] }]));
      const paths = { "/a": { post: { requestBody: { content: { "application/json": { schema: link(0) } } } } } };
      const text = JSON.stringify(api("/", paths, { components: { schemas: { ...schemas, s20000: {} } } }));
      return withFiles({ "a.json": text }, "generate --oas a.json");
    },
  },
  BODY_BYTES: {
    "an endless body": () => aatStep({ answer: () => new Response(zeros(Infinity)) }),
    "a gzip bomb": () => aatStep({ answer: encoded(gzipSync(new Uint8Array(2040 * MB), { level: 1 }), "gzip") }),
    "a brotli bomb": () => {
      const params = { [constants.BROTLI_PARAM_QUALITY]: 1 };
      return aatStep({ answer: encoded(brotliCompressSync(new Uint8Array(512 * MB), { params }), "br") });
    },
    "a GJSON path that doubles": () =>
      aatStep({ node: { outputs: { a: { rule: times(40, () => "[@this,@this]").join("|") } } } }),
  },
  BUILT_CHARACTERS: {
    "inputs that double": () => {
      const names = times(40, (n) => `v${n}`);
      const values = Object.fromEntries(names.map((name, n) => [name, n ? `{{v${n - 1}}}{{v${n - 1}}}` : "x"]));
      const inputs = Object.fromEntries(names.map((name) => [name, "string"]));
      // The record keeps every input below the limit, and at the default they come close to the cap.
      return aatStep({ node: { inputs }, step: { values }, variables: { AAT_LIMIT_BUILT_CHARACTERS: `${8 * MB}` } });
    },
    "a list block": () =>
      aatStep({
        node: { call: "POST /a", inputs: { a: "any" }, body: nested("{{#a}}", "x".repeat(10_000), "{{/a}}", 2) },
        step: { values: { a: { value: times(900, (n) => n) } } },
      }),
    "an Arazzo payload": () => {
      const requestBody = { contentType: "text/plain", payload: "{$steps.a.outputs.v} ".repeat(5000) };
      const steps = [step("a", { outputs: { v: "$response.body#/v" } }), step("b", { operationId: "a", requestBody })];
      return arazzoFlow({ main: steps }, { answer: LONG_VALUE });
    },
    "a SpecTest body": () =>
      spectestScenario([
        { call: "/a", expect: 200, save: { v: "body.v" } },
        { call: "POST /a", body: times(5000, () => "{{v}}"), expect: 200 },
      ], LONG_VALUE),
  },
  TEMPLATE_ITEMS: {
    "list blocks that multiply": () =>
      aatStep({
        node: { call: "POST /a", inputs: { a: "any" }, body: nested("{{#a}}", "", "{{/a}}", 20) },
        step: { values: { a: { value: times(10, (n) => n) } } },
      }),
  },
  REDIRECTS: { "a loop": () => aatStep({ answer: () => reply(302, "", { Location: "/a" }) }) },
  REPEATS: { "a max above it": () => aatStep({ step: { repeat: { until: "false", max: most("REPEATS") + 1 } } }) },
  EXPRESSION_STEPS: {
    "a list that doubles": () => aatStep({ step: { check: `size([[1]]${".map(x, x + x)".repeat(40)}) > 0` } }),
    "macros inside macros": () => aatStep({ step: { check: nested("[1, 2, 3, 4].all(x, ", "true", ")", 20) } }),
  },
  DATA_ROWS: {
    "a CSV file": () =>
      aatStep({
        files: { "rows.csv": `n\n${"1\n".repeat(most("DATA_ROWS") + 1)}` },
        command: "run plan p --data rows.csv",
      }),
  },
  PARALLEL_ITEMS: {
    "a list": () => aatStep({ step: { each: times(most("PARALLEL_ITEMS") + 1, (n) => n), parallel: true } }),
  },
  BATCH_RUNS: {
    "a matrix": () =>
      aatStep({
        files: { "layers/a.yaml": { name: "a", inputs: {} } },
        command: `run batch${" --layer-group a".repeat(40)}`,
      }),
  },
  REGEX_MS: {
    "an Arazzo criterion": () => arazzoCriterion("regex", RUNAWAY, () => reply(200, BAIT)),
    "JSONPath's match": () => arazzoCriterion("jsonpath", "$[?match(@, '(a+)+')]", `["${BAIT}"]`),
    "JSONPath's search": () => arazzoCriterion("jsonpath", "$[?search(@, '(a+)+b')]", `["${BAIT}"]`),
    "a schema's pattern": () => aatSchema({ pattern: RUNAWAY }, `"${BAIT}"`),
    "a schema's patternProperties": () =>
      aatSchema({ patternProperties: { [RUNAWAY]: { type: "string" } } }, `{"${BAIT}": 1}`),
    "an input's constraint": () => {
      const inputs = { n: { default: BAIT, constraints: { pattern: "^(a+)+b$", minLength: 50, maxLength: 60 } } };
      return aatStep({
        node: { call: "GET /a?n={{n}}", inputs },
        command: "run plan p --fuzz a",
        variables: QUICK_REGEX,
      });
    },
    "a filter of workflows": () => {
      const files = { "f.yaml": document({ [BAIT.replace("!", "-")]: [step("a")] }), "api.yaml": api(deadUrl()) };
      return withFiles(files, `arazzo test f.yaml --filter ${RUNAWAY}`, QUICK_REGEX);
    },
    "a wait in a terminal": () => {
      const files = { "s.acl": suite({ a: `wait { regex = "${RUNAWAY}" }` }, 'surface = "tui"') };
      const program = ["--tui-executable", "sh", "--tui-arg=-c", `--tui-arg=echo '${BAIT}'; read line`];
      return withFiles(files, ["acl", "run", "s.acl", ...program], QUICK_REGEX);
    },
  },
  SCRIPT_MS: {
    "a loop": () => aatStep({ node: { transform: "while true do pcall(function() while true do end end) end" } }),
  },
  SCRIPT_BYTES: {
    "a string that doubles": () => aatStep({ node: { transform: 'local s = "x" while true do s = s .. s end' } }),
  },
  QUERY_STEPS: {
    JSONPath: () =>
      arazzoCriterion("jsonpath", "$[?count($[?count($[?@ < 0]) > 0]) > 0]", JSON.stringify(times(2000, (n) => n))),
    "JSONPath that multiplies": () =>
      arazzoCriterion("jsonpath", `$${"[0,0,0,0]".repeat(40)}`, nested("[", "1", "]", 50)),
    XPath: () => arazzoCriterion("xpath", "//a[count(//a[count(//b) > 0]) > 0]", xml(`<r>${"<a/>".repeat(2000)}</r>`)),
  },
  XML_ENTITY_CHARACTERS: {
    "entities that multiply": () => {
      const entities = times(12, (n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join("");
      return arazzoCriterion("xpath", "/r", xml(`<!DOCTYPE r [<!ENTITY e0 "x">${entities}]><r>&e12;</r>`));
    },
  },
  STREAM_BYTES: {
    "a stream with no end": () => readStream(`data: ${"x".repeat(MB)}\n\n`),
  },
  STREAM_MESSAGE_BYTES: {
    "a line with no end": () => readStream("x".repeat(MB)),
    "an event with no end": () => readStream(`data: ${"x".repeat(MB)}\n`),
  },
  STREAM_MESSAGES: {
    "events with no end": () => readStream("data: 1\n\n".repeat(1000)),
    async "a long stream"() {
      using lab = await serveLab();
      const request = { rpc: "lab.v1.Lab/Count", message: '{"count": 2000, "paid": true}' };
      return await aatStep({
        node: { proto: request.rpc },
        graph: { proto: "lab.proto" },
        env: { apiBaseUrl: lab.target },
        files: { "lab.proto": LAB_PROTO, "templates/a.yaml": { adapter: "a", protocol: "grpc", request } },
        variables: { AAT_LIMIT_STREAM_MESSAGES: "1000" },
      });
    },
  },
  WORKFLOW_STEPS: {
    "a goto loop": () =>
      arazzoFlow({ main: [step("a", { onSuccess: [{ name: "again", type: "goto", stepId: "a" }] })] }),
  },
  CALL_DEPTH: {
    "a workflow that calls itself": () => arazzoFlow({ main: [step("self", { workflowId: "main" })] }),
    "a workflow that goes to itself": () =>
      arazzoFlow({ main: [step("a", { onSuccess: [{ name: "again", type: "goto", workflowId: "main" }] })] }),
  },
  REMOTE_DOCUMENTS: {
    async "an endless chain of references"() {
      await using server = serve((_, count) => api("/", { "/a": { $ref: `/${count}#/paths/~1a` } }));
      const sourceDescriptions = [{ name: "api", url: `${server.url}/0`, type: "openapi" }];
      const files = { "f.yaml": document({ main: [step("a")] }, { sourceDescriptions }) };
      return await withFiles(files, "arazzo run f.yaml main --allow-remote");
    },
  },
  ACL_BYTES: { "a long file": () => aclText("# filler\n".repeat(most("ACL_BYTES"))) },
  ACL_NESTING: { lists: () => aclAttribute("[".repeat(DEEP)), blocks: () => aclText("a {".repeat(DEEP)) },
  ACL_ITEMS: { "a long list": () => aclAttribute(`[${"1,".repeat(DEEP)}]`) },
  ACL_TOKEN_BYTES: { "a long string": () => aclAttribute(`"${"x".repeat(most("ACL_TOKEN_BYTES") + 1)}"`) },
  REPAIR_LEDGER_BYTES: {
    "a long ledger"() {
      const state = JSON.stringify({ schema_version: 1, session: "s", success_criteria: [] });
      const files = {
        ".a3s-test/agent-sessions/s/session.json": state,
        ".a3s-test/agent-sessions/s/repairs.jsonl": "x".repeat(most("REPAIR_LEDGER_BYTES") + 1),
      };
      return withFiles(files, "acl agent repair-inbox");
    },
  },
  BROWSER_LOG_ENTRIES: {
    async "a page that floods its console"() {
      const page = "<script>for (let n = 1; n <= 500; n++) console.log(n)</script>";
      const { saved, output } = await inBrowser(page, 'console { path = "out.json" }', {
        AAT_LIMIT_BROWSER_LOG_ENTRIES: "100",
      });
      const texts = saved[0]?.match(/"text": "\d+"/g) ?? assert.fail(output);
      assert.ok(texts.length <= 100 && texts.at(-1).includes("500"), texts.join());
    },
  },
  DESKTOP_ELEMENTS: {
    "a dialog": () =>
      withFiles({}, "acl gui-certify --gui-executable zenity --gui-arg=--info", { AAT_LIMIT_DESKTOP_ELEMENTS: "3" }),
  },
  SCREENSHOT_BYTES: {
    "a page": () =>
      inBrowser("<h1>Large</h1>", 'screenshot { path = "out.png" }', { AAT_LIMIT_SCREENSHOT_BYTES: "100" }),
  },
  CLEANUP_MS: {
    async "a cleanup that hangs after Ctrl-C"() {
      await using server = serve(({ method }) => method === "POST" ? { id: "i1", name: "lamp" } : HANG);
      using project = new Project(server, { nodes: ITEM_NODES, plans: { p: [{ node: "create" }, { node: "read" }] } });
      const child = spawnCapped(project, "run plan p", { AAT_LIMIT_CLEANUP_MS: "300" });
      await server.received(2);
      child.kill("SIGINT");
      return await resultOf(child);
    },
  },
  HAR_BYTES: {
    "a large file": () =>
      withFiles({ "r.har": " ".repeat(MB) }, "generate --har r.har --project out", { AAT_LIMIT_HAR_BYTES: "1000" }),
  },
  IMPORT_BYTES: { "a zip bomb": () => imported(zip([["archive.json", new Uint8Array(most("IMPORT_BYTES") + 1)]])) },
  IMPORT_ENTRIES: { "many files": () => imported(zip(times(most("IMPORT_ENTRIES") + 1, (n) => [`${n}`, utf8("x")]))) },
  UPLOAD_BYTES: {
    "a large upload": () =>
      whileServing("web --port 0", async (url) => {
        using connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) });
        const head = [`Host: ${new URL(url).host}`, `Content-Length: ${most("UPLOAD_BYTES") + 1}`, "Connection: close"];
        await connection.write(utf8(`POST /api/import HTTP/1.1\r\n${head.join("\r\n")}\r\n\r\n`));
        return await readUntil(connection.readable, /\}/);
      }),
  },
  MESSAGE_BYTES: Object.fromEntries(["mcp serve", "dap"].map((command) => [command, async () => {
    using project = new Project(deadUrl(), { nodes: ITEM_NODES });
    const size = 4 * most("MESSAGE_BYTES");
    return await talk(project, command, `Content-Length: ${size}\r\n\r\n`, "x".repeat(size));
  }])),
  RESULT_CHARACTERS: {
    async "a long description"() {
      using project = new Project(deadUrl(), { nodes: { a: { call: "GET /a", description: "word ".repeat(DEEP) } } });
      const client = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
      const call = { name: "describe_node", arguments: { node: "a" } };
      const result = await talk(project, "mcp serve", rpc(1, "initialize", client), rpc(2, "tools/call", call));
      assert.ok(result.stdout.length < 1.2 * most("RESULT_CHARACTERS"));
      return result;
    },
  },
  SPECTEST_BODY_BYTES: {
    async "an endless body"() {
      await using server = serve(() => new Response(zeros(Infinity)));
      using folder = new Languages(server, { spectest: { p: [{ call: "/a", expect: 200, save: { all: "body" } }] } });
      return await capped(folder, folder.commands.spectest);
    },
  },
  COMPOSE_MS: {
    async "a docker that hangs"() {
      using folder = new Folder({
        "tests/spectest.yaml": spectestSuite({ p: [{ call: "/a", expect: 200 }] }),
        "c.yaml": "services: {}",
        "bin/docker": "#!/bin/sh\nsleep 20 && touch outlived &\nwait\n",
      });
      Deno.chmodSync(folder.at("bin/docker"), 0o755);
      const env = { PATH: `${folder.at("bin")}:${Deno.env.get("PATH")}`, AAT_LIMIT_COMPOSE_MS: "300" };
      const result = await capped(folder, `spectest run -c c.yaml -t ${deadUrl()}`, env);
      assert.deepEqual(folder.list("", /^outlived$/), []);
      return result;
    },
  },
  MODEL_MS: { "a silent model": () => triaged(() => HANG, { env: { AAT_LIMIT_MODEL_MS: "100" } }) },
  MODEL_REPLY_BYTES: { "an endless reply": () => triaged(() => new Response(zeros(Infinity))) },
  MODEL_TOKENS: {
    "an answer that the limit cuts": () =>
      triaged(() => ({ stop_reason: "max_tokens" }), { env: { AAT_LLM_PROVIDER: "anthropic" } }),
  },
  MODEL_TEXT: {
    async "a long body"() {
      const { asked } = await triaged("no verdict");
      assert.equal(Math.max(...asked[0].body.match(/z+…/g).map(({ length }) => length)), most("MODEL_TEXT"));
    },
  },
  MODEL_QUESTIONS: {
    async "many failures"() {
      const verdict = { classification: "Undetermined", root_cause: "Unknown.", suggested_fix: "Look." };
      const result = await triaged(verdict, { count: most("MODEL_QUESTIONS") + 2 });
      assert.equal(result.asked.length, most("MODEL_QUESTIONS"));
      return result;
    },
  },
  SANDBOX_REQUEST_BYTES: {
    "a large request": () =>
      whileServing("sandbox serve --json --port 0 --payments-port 0 --grpc-port 0", async (url) => {
        return await (await fetch(`${url}/us/v1/carts`, { method: "POST", body: zeros(64) })).text();
      }),
  },
};
