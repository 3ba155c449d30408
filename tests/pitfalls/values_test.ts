// Values that a careless runner rounds, mangles or expands on their way from a response to a request and a report.
import assert from "node:assert/strict";
import { step, when } from "../suites/arazzo/project.ts";
import { reply, serve } from "../support/mod.ts";
import { Languages, parameter } from "./languages.ts";

const SERIAL = "18014398509481985";
const NEIGHBOUR = "18014398509481984";
const RATIO = "0.98765432109876543211";
const MEMO = "first\nsecond";
const GREETING = "Hi {{who}} and {{who}}, {$inputs.who}";
const ANSWER = `{"serial": ${SERIAL}, "ratio": ${RATIO}, "price": 7.50, "memo": ${JSON.stringify(MEMO)}, "count": 3,
  "greeting": "${GREETING}"}`;
const answer = () => reply(200, ANSWER, { "Content-Type": "application/json" });
const NAMES = ["serial", "ratio", "price", "memo", "count", "greeting"];
const byName = (make) => Object.fromEntries(NAMES.map((name) => [name, make(name)]));
const equals = (path, value) => ({ type: "fieldEquals", path, value });

Deno.test("long numbers, line breaks and placeholders in a response are compared, passed on and reported as they came", async (test) => {
  await using server = serve(answer);
  const from = (name) => `$steps.fetch.outputs.${name}`;
  const body = (name) => `$response.body#/${name}`;
  using folder = new Languages(server, {
    aat: {
      nodes: {
        fetch: { call: "GET /source", outputs: byName(() => "any") },
        store: {
          call: "PUT /sink/{{serial}}",
          inputs: {
            who: { default: "wrong" },
            ...byName((name) => ({ type: "any", default: { from: `fetch.${name}` } })),
          },
          body:
            '{"serial":{{serial}},"ratio":{{ratio}},"price":{{price}},"memo":"{{memo}}","count":{{count}},"greeting":"{{greeting}}"}',
        },
      },
      plans: {
        p: `
          execution:
            steps:
              - node: fetch
                assertions:
                  - {type: fieldEquals, path: serial, value: ${SERIAL}}
                  - {type: fieldEquals, path: price, value: 7.5}
                  - {type: predicate, expr: serial != ${NEIGHBOUR}}
              - node: store
                assertions: [{type: fieldEquals, path: greeting, value: "{{fetch.greeting}}", raw: true}]`,
      },
    },
    arazzo: {
      operations: { fetch: "GET /source", store: "PUT /sink/{serial}" },
      workflows: {
        main: [
          step("fetch", {
            successCriteria: when(
              `${body("serial")} == ${SERIAL}`,
              `${body("serial")} != ${NEIGHBOUR}`,
              `${body("price")} == 7.5`,
              `${body("greeting")} == '${GREETING}'`,
            ),
            outputs: byName(body),
          }),
          step("store", {
            parameters: [parameter("path", "serial", from("serial"))],
            requestBody: { contentType: "application/json", payload: byName(from) },
          }),
        ],
      },
    },
    spectest: {
      p: [
        { call: "GET /source", expect: 200, save: { ...byName((name) => `body.${name}`), who: "body.count" } },
        { call: "PUT /sink/{{serial}}", body: byName((name) => `{{${name}}}`), expect: 200 },
      ],
    },
  });
  const reports = ["--report", "html=r.html", "--report", "har=r.har"];
  const flags = { aat: reports, arazzo: [...reports, "-i", "who=wrong"], spectest: reports };
  await folder.each(test, { flags }, ({ sent, archives }, language) => {
    const texts = `"memo":${JSON.stringify(MEMO)},"count":3,"greeting":"${GREETING}"`;
    assert.equal(sent[1].path, `/sink/${SERIAL}`);
    assert.equal(sent[1].body, `{"serial":${SERIAL},"ratio":${RATIO},"price":7.50,${texts}}`);
    for (
      const name of [...archives, "r.html", "r.har", ...language === "spectest" ? ["out/spectest/report.json"] : []]
    ) {
      const report = folder.read(name);
      for (const text of [SERIAL, RATIO, "7.50", GREETING]) assert.ok(report.includes(text), `${text} in ${name}`);
      assert.ok(!report.includes("0.9876543210987654,"), name);
    }
  });
});

Deno.test("a number that differs only in its last digit fails, and the failure shows both in full", async (test) => {
  await using server = serve(answer);
  using folder = new Languages(server, {
    aat: {
      nodes: { fetch: { call: "GET /source", outputs: { serial: "integer" } } },
      plans: { p: [{ node: "fetch", assertions: [equals("serial", JSON.rawJSON(NEIGHBOUR))] }] },
    },
    arazzo: {
      operations: { fetch: "GET /source" },
      workflows: { main: [step("fetch", { successCriteria: when(`$response.body#/serial == ${NEIGHBOUR}`) })] },
    },
  });
  const formats = ["junit", "markdown", "tap", "sarif"];
  const flags = formats.flatMap((format) => ["--report", `${format}=r.${format}`]);
  await folder.each(test, { code: 1, flags }, ({ output }) => {
    for (const text of [output, ...formats.map((format) => folder.read(`r.${format}`))]) {
      assert.ok(text.includes(SERIAL) && text.includes(NEIGHBOUR), text);
    }
  });
});

Deno.test("quotes, backslashes, single braces, and unquoted dates and words reach the server as text", async (test) => {
  const label = '3/4" valve \\ tee';
  const query = "{ depot { bins { code } } }";
  await using server = serve();
  const unquoted = "{day: 2032-02-29, land: NO, modes: [on, off]}";
  using folder = new Languages(server, {
    aat: {
      nodes: {
        store: {
          call: "POST /sink",
          inputs: { label: "string", count: "integer", day: "string", land: "string", modes: "any" },
          body: `{"label": "{{label}}", "count": {{count}}, "query": "${query}",
            "plain": {"day": "{{day}}", "land": "{{land}}", "modes": {{modes}}}}`,
        },
      },
      plans: {
        p: `execution: {steps: [{node: store, values: {label: '${label}', count: 4, ${unquoted.slice(1)}}]}`,
      },
    },
    arazzo: {
      operations: { store: "POST /sink" },
      workflows: {
        main: [step("store", {
          requestBody: {
            contentType: "application/json",
            payload: `{"label": "{$inputs.label}", "count": {$inputs.count}, "query": "${query}", "plain": {}}`,
            replacements: [{ target: "/plain", value: "UNQUOTED" }],
          },
        })],
      },
    },
    spectest: {
      p: [{
        call: "POST /sink",
        body: { label: "{{label}}", count: "{{count}}", query, plain: "UNQUOTED" },
        expect: 200,
      }],
    },
  });
  for (const name of ["flow.arazzo.yaml", "tests/spectest.yaml"]) {
    const seed = name.includes("spectest") ? `seed: {all: {vars: {label: '${label}', count: 4}}}\n` : "";
    folder.write({ [name]: seed + folder.read(name).replace("UNQUOTED", unquoted) });
  }
  await folder.each(test, { flags: { arazzo: ["-i", `label=${label}`, "-i", "count=4"] } }, ({ sent }) => {
    const plain = { day: "2032-02-29", land: "NO", modes: ["on", "off"] };
    assert.deepEqual(sent[0].json, { label, count: 4, query, plain });
  });
});
