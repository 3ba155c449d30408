// What a template sends, and what it extracts.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { assertOutcomes, Project } from "./project.ts";

const JSON_TYPE = { "Content-Type": "application/json" };
const FORM_TYPE = { "Content-Type": "application/x-www-form-urlencoded" };

/** Each case is a template, the values of its optional inputs, and the path or body that must arrive. */
const SENT = {
  quoting: [
    { headers: JSON_TYPE, body: '{"name": "{{a}}", "qty": {{b}}}' },
    { a: '12" pipe \\ elbow', b: 3 },
    '{"name": "12\\" pipe \\\\ elbow", "qty": 3}',
  ],
  singleBraces: [
    { body: '{"query": "{ shop { items { sku } } }", "n": {"m": {{ a }}}}' },
    { a: true },
    '{"query": "{ shop { items { sku } } }", "n": {"m": true}}',
  ],
  mapInJson: [
    { body: '{"filter": {{a}}, "text": "{{a}}"}' },
    { a: { value: { z: "<", y: [1] } } },
    '{"filter": {"y":[1],"z":"<"}, "text": "{\\"y\\":[1],\\"z\\":\\"<\\"}"}',
  ],
  bareString: [{ body: '{"price": {{a}}}' }, { a: "19.90" }, '{"price": 19.90}'],
  noExponent: [{ body: "[{{#a}}{{.n}}{{/a}}]" }, { a: [{ n: 1e21 }] }, "[1000000000000000000000]"],
  conditionals: [{ body: "{{?a}}A{{/a}}{{?b}}B{{/b}}{{?c}}C{{/c}}{{?c|a}}!{{/c|a}}" }, { a: 0, b: [], c: "" }, "AB!"],
  iteration: [{ body: '{{?a}}[{{#a}}{"i": {{@index}}, "s": "{{.sku}}{{b}}"}{{/a}}]{{/a}}', headers: JSON_TYPE }, {
    a: [{ sku: 'x"' }, { sku: "y" }],
    b: "!",
  }, '[{"i": 0, "s": "x\\"!"},{"i": 1, "s": "y!"}]'],
  plainText: [{ headers: { "Content-Type": "text/plain" }, body: "{{a}}" }, { a: '"<&>"' }, '"<&>"'],
  xml: [{ headers: { "Content-Type": "application/xml" }, body: "<a>{{a}}{{b}}<![CDATA[{{a}}]]></a>" }, {
    a: "<&>",
    b: { value: "<b/>", raw: true },
  }, "<a>&lt;&amp;&gt;<b/><![CDATA[<&>]]></a>"],
  formString: [{ headers: FORM_TYPE, body: " m[s]={{a}}&t={{b}}{{#b}}&k[{{@index}}]={{.}}{{/b}}\n" }, {
    a: "x y&z",
    b: ["p", "q"],
  }, "m[s]=x+y%26z&t=p&t=q&k[0]=p&k[1]=q"],
  form: [
    {
      form: {
        z: "{{a}}",
        gone: "{{c}}",
        "skus[]": "{{b}}",
        meta: { source: "aat é" },
        note: "Order {{a}}",
        rows: [{ sku: 1.5 }],
        maybe: "{{?c}}x{{/c}}",
        map: "{{d}}",
      },
    },
    { a: "1&2", b: ["p", "q"], d: { value: { y: [{ k: 1 }], x: "v" } } },
    "z=1%262&skus[]=p&skus[]=q&meta[source]=aat+%C3%A9&note=Order+1%262&rows[0][sku]=1.5&map[x]=v&map[y][0][k]=1",
  ],
  query: [
    { call: "GET /q?at={{a}}" },
    { a: "2031-05-06T07:00+02:00 a&b#c" },
    "/q?at=2031-05-06T07%3A00%2B02%3A00+a%26b%23c",
  ],
  escapesKept: [{ call: "GET /files/a%20b?sig=x%2By%3D" }, {}, "/files/a%20b?sig=x%2By%3D"],
  segment: [{ call: "GET /docs/{{a}}/meta/{{b}}" }, { a: "eu/7?x", b: ["p q", "r"] }, "/docs/eu%2F7%3Fx/meta/p%20q,r"],
  queryList: [
    { call: "GET /q?{{#a}}t[]={{.}}{{/a}}{{?b}}&created[gte]={{b}}{{/b}}&n={{a}}" },
    { a: [1, 2], b: 5 },
    "/q?t[]=1&t[]=2&created[gte]=5&n=1&n=2",
  ],
  bracketName: [
    { call: "GET /q{{?status[]}}?status[]={{status[]}}{{/status[]}}" },
    { "status[]": ["a", "b"] },
    "/q?status[]=a&status[]=b",
  ],
};

function projectOf(server, cases) {
  const inputs = Object.fromEntries(
    ["a", "b", "c", "d", "status[]"].map((name) => [name, { type: "anything", optional: true }]),
  );
  const each = (make) => Object.fromEntries(Object.entries(cases).map(([name, one]) => [name, make(name, one)]));
  return new Project(server, {
    nodes: each((name, [template]) => ({
      call: "POST /",
      inputs,
      ...template,
      headers: { "X-Case": name, ...template.headers },
    })),
    plans: each((node, [, values]) => [{ node, values }]),
  });
}

Deno.test("values are escaped by where they land", async () => {
  await using server = serve();
  using project = projectOf(server, SENT);
  await project.expect(0, "run batch");
  for (const [name, [template, , expected]] of Object.entries(SENT)) {
    const request = server.requests.find(({ headers }) => headers.get("x-case") === name);
    assert.equal(template.call ? request.path : request.body, expected, name);
    if (template.form) assert.equal(request.headers.get("content-type"), FORM_TYPE["Content-Type"]);
  }
});

Deno.test("what a request cannot carry is refused by name, and nothing is sent", async () => {
  const cases = {
    unresolved: [{ call: "POST /{{a}}", body: "{{b}}" }, {}, /unresolved placeholders: a, b/],
    noField: [{ body: "{{#a}}{{.sku}}{{/a}}" }, { a: [{ id: 1 }] }, /unresolved placeholders: \.sku/],
    notList: [{ body: "{{#a}}x{{/a}}" }, { a: "text" }, /\{\{#a\}\} needs a list/],
    dots: [{ call: "GET /a/{{a}}/b" }, { a: ".." }, /path segment "\.\." cannot be sent/],
    lineBreak: [{ headers: { "X-Note": "a{{a}}" } }, { a: "x\r\nEvil: 1" }, /header "X-Note" holds a line break/],
    getBody: [{ call: "GET /", body: "x" }, {}, /cannot send a GET request with a body/],
    trace: [{ call: "TRACE /" }, {}, /cannot send a TRACE request/],
    outside: [{ multipart: { f: { file: "{{a}}" } } }, { a: "../../outside.txt" }, /must be inside the project/],
  };
  await using server = serve();
  using project = projectOf(server, cases);
  const runs = await project.runAll();
  assertOutcomes(runs, Object.fromEntries(Object.entries(cases).map(([name, one]) => [name, one[2]])));
  assert.deepEqual(server.calls, []);
  assert.equal(runs.dots.outcome, "error");
  assert.equal(runs.dots.steps[0].errorClassification.category, "adapter");
});

Deno.test("headers merge in order, without regard to case, and optional ones vanish", async () => {
  await using server = serve();
  const headers = {
    "x-c": "template",
    "X-D": "template",
    "X-E": "template",
    "X-Key": "template",
    "X-Gone": "{{a}}",
    "X-Block": "{{?a}}x{{/a}}",
    "X-Text": "zoë",
  };
  using project = new Project(server, {
    nodes: { get: { call: "patch /", headers, inputs: { a: { optional: true } } } },
    env: {
      headers: { "X-A": "env", "X-B": "env", "X-C": "env" },
      auth: {
        type: "apikey",
        headerName: "x-key",
        valuePrefix: "Token ",
        credentials: { key: { source: "literal", value: "k1" } },
      },
      overrides: [{ match: "get", headers: { "X-D": "override", "X-E": "override" } }],
    },
    plans: { p: { headers: { "x-b": "plan", "X-C": "plan" }, execution: { steps: [{ node: "get" }] } } },
    files: { "overlay.yaml": { headers: { "x-e": "overlay" } } },
  });
  await project.expect(0, "run plan p --overlay overlay.yaml");
  const [{ headers: got, method }] = server.requests;
  const read = [..."abcde"].map((letter) => got.get(`x-${letter}`));
  assert.deepEqual(read, ["env", "plan", "template", "override", "overlay"]);
  assert.equal(method, "PATCH");
  assert.equal(got.get("x-key"), "template");
  assert.equal(got.has("x-gone"), false);
  assert.equal(got.has("x-block"), false);
  assert.equal(got.get("x-text"), "zoÃ«");
});

Deno.test("a multipart body names its own boundary, whatever the author wrote", async () => {
  await using server = serve();
  const multipart = {
    title: "{{a}}",
    none: "{{b}}",
    upload: { file: "../data/note.txt" },
    meta: { value: "{}", contentType: "application/json" },
  };
  using project = projectOf(server, {
    up: [{ multipart, headers: { "Content-Type": "multipart/form-data" } }, { a: "--aat-boundary-0" }],
  });
  await project.write({ "data/note.txt": "héllo" }).expect(0, "run plan up");
  const [{ body, headers }] = server.requests;
  const form = await new Response(body, { headers }).formData();
  assert.deepEqual([...form.keys()], ["title", "upload", "meta"]);
  const file = form.get("upload");
  assert.equal(form.get("title"), "--aat-boundary-0");
  assert.equal(file.name, "note.txt");
  assert.equal(file.type, "text/plain");
  assert.equal(await file.text(), "héllo");
});

Deno.test("every kind of extract rule", async () => {
  const body = { data: [{ id: 1, at: { city: "Oslo" }, status: "open" }, { id: 2, status: "shut" }], none: null };
  await using server = serve(({ path }) =>
    path === "/empty"
      ? reply(204, undefined, { "X-Count": "7", "X-On": "true" })
      : path === "/html"
      ? reply(200, "<p>")
      : body
  );
  const rules = {
    dollar: "$.data[1].id",
    whole: "$",
    count: "data.#",
    query: 'data.#(status=="open")#|#',
    modifier: "data.@reverse.0.id",
    nested: "data.#.at.city",
    rows: { path: "data", fields: { key: "id", city: "at.city" } },
    nulled: "none",
    left: { path: "nope", optional: true },
    fallback: { path: "none", default: "" },
    noRows: { path: "nope", fields: { key: "id" }, default: [] },
  };
  const outputs = Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, { type: "any", rule }]));
  const headerOutputs = {
    count: { type: "integer", rule: { header: "x-count" } },
    on: { type: "boolean", rule: { header: "X-ON" } },
    tag: { rule: { header: "ETag", default: "-" } },
  };
  const nodes = {
    all: {
      call: "GET /",
      inputs: { name: { default: "mine" } },
      outputs: { ...outputs, echoed: { fromInput: "name", display: "Name" } },
    },
    headers: { call: "GET /empty", outputs: headerOutputs },
    missing: { call: "GET /", outputs: { id: { rule: "order.id" } } },
    garbled: { call: "GET /html", outputs: { id: { rule: { path: "id", optional: true } } } },
    garbledDefault: { call: "GET /html", outputs: { id: { rule: { path: "id", default: "" } } } },
    unread: { call: "GET /html" },
  };
  using project = new Project(server, {
    nodes,
    plans: Object.fromEntries(Object.keys(nodes).map((node) => [node, [{ node }]])),
  });
  const runs = await project.runAll();
  assert.deepEqual(runs.all.steps[0].outputs, {
    ...{
      dollar: 2,
      whole: body,
      count: 2,
      query: 1,
      modifier: 2,
      nested: ["Oslo"],
      nulled: null,
      fallback: "",
      noRows: [],
      echoed: "mine",
    },
    rows: [{ key: 1, city: "Oslo" }, { key: 2 }],
  });
  assert.deepEqual(runs.all.steps[0].displayOutputs, [{ label: "Name", name: "echoed", value: "mine" }]);
  assert.deepEqual(runs.headers.steps[0].outputs, { count: 7, on: true, tag: "-" });
  assertOutcomes(runs, {
    missing: /extract path "id" \(order\.id\) not found in response/,
    garbled: /the body is not JSON/,
    garbledDefault: /the body is not JSON/,
    unread: "passed",
  });
});

Deno.test("what an API sends keeps its digits, its line breaks and its braces", async () => {
  const text =
    '{"id": 9007199254740993, "rate": 0.12345678901234567891, "fee": 5.10, "note": "one\\ntwo", "hi": "Dear {{user}}", "__proto__": 1}';
  await using server = serve(() => reply(200, text));
  const names = ["id", "rate", "fee", "note", "hi", "__proto__"];
  const types = Object.fromEntries(names.map((name) => [name, name === "id" ? "integer" : "any"]));
  using project = new Project(server, {
    nodes: {
      get: { call: "GET /", outputs: types },
      put: {
        call: "PUT /{{id}}",
        inputs: types,
        body: '[{{id}}, {{rate}}, {{fee}}, "{{note}}", "{{hi}}", {{__proto__}}]',
      },
    },
    plans: {
      p: `
        execution:
          steps:
            - node: get
              assertions:
                - {type: fieldEquals, path: id, value: 9007199254740993}
                - {type: fieldEquals, path: fee, value: 5.1}
                - {type: predicate, expr: id != 9007199254740992 && id > 9007199254740992}
            - node: put
              values: {id: {from: get.id}, rate: {from: get.rate}, fee: {from: get.fee}, note: {from: get.note}, hi: "{{get.hi}}", __proto__: {from: get.__proto__}}`,
    },
  });
  await project.expect(0, "run plan p");
  assert.equal(server.requests[1].path, "/9007199254740993");
  assert.equal(
    server.requests[1].body,
    '[9007199254740993, 0.12345678901234567891, 5.10, "one\\ntwo", "Dear {{user}}", 1]',
  );
  assert.match(
    (await project.expect(0, "run show latest --step get --response --compact")).stdout,
    /"id":9007199254740993,"rate":0.12345678901234567891,"fee":5.10,/,
  );
});
