// Requests and responses in each form that OpenAPI lets them take.
import assert from "node:assert/strict";
import { checkRequest, checkResponse, describeViolation, loadSpec, parseSpec } from "../../lib/contract/openapi/mod.ts";
import { compilePattern, matches } from "../../lib/contract/openapi/pattern.ts";
import { Folder } from "../support/mod.ts";

const INTEGER = { type: "integer" };
const INTEGERS = { type: "array", items: INTEGER };
const SIZE = { type: "object", required: ["w"], properties: { w: INTEGER, h: INTEGER } };
const FORM = "application/x-www-form-urlencoded";

function operationOf(fields, top = { openapi: "3.2.0" }) {
  const document = { ...top, paths: { "/boxes/{box}": { post: fields } } };
  return parseSpec({ path: "/api.json", text: JSON.stringify(document) }).operations[0];
}

function linesOf(verdict) {
  return [...verdict?.errors.map(describeViolation) ?? [], ...verdict?.compilationWarnings ?? []];
}

async function requestFaults(operation, { url = "/boxes/1", headers = {}, ...body }) {
  return linesOf(await checkRequest(operation, { url, headers }, { text: "", ...body }));
}

async function responseFaults(operation, { headers = {}, ...body }) {
  return linesOf(await checkResponse(operation, { status: 200, headers }, { text: "", ...body }));
}

function replying(contentType, media, top) {
  return operationOf({ responses: { 200: { content: { [contentType]: media } } } }, top);
}

Deno.test("a parameter is read in each style", async () => {
  // In each text, N stands for a number, and then for a word in its place.
  const cases = [
    [{ in: "path", schema: INTEGERS }, "/boxes/1,N"],
    [{ in: "path", schema: SIZE, explode: true }, "/boxes/w=N,h=2"],
    [{ in: "path", schema: INTEGERS, style: "label", explode: true }, "/boxes/.1.N"],
    [{ in: "path", schema: SIZE, style: "label" }, "/boxes/.w,N"],
    [{ in: "path", schema: INTEGER, style: "matrix" }, "/boxes/;box=N"],
    [{ in: "path", schema: SIZE, style: "matrix", explode: true }, "/boxes/;w=N;h=2"],
    [{ in: "path", schema: INTEGER }, "/rewritten/N"],
    [{ in: "query", schema: INTEGERS }, "/?box=1&box=N"],
    [{ in: "query", schema: INTEGERS }, "/?box[]=N"],
    [{ in: "query", schema: INTEGERS, explode: false }, "/?box=1%2CN"],
    [{ in: "query", schema: INTEGERS, style: "spaceDelimited" }, "/?box=1+N"],
    [{ in: "query", schema: INTEGERS, style: "pipeDelimited" }, "/?box=1%7CN"],
    [{ in: "query", schema: SIZE }, "/?w=N&other=a"],
    [{ in: "query", schema: SIZE, explode: false }, "/?box=w,N"],
    [{ in: "query", schema: SIZE, style: "deepObject" }, "/?box%5Bw%5D=N"],
    [{ in: "query", schema: { enum: [7, 8] } }, "/?box=N"],
    [{ in: "query", content: { "application/json": { schema: SIZE } } }, '/?box={"w":N}'],
    [{ in: "querystring", content: { [FORM]: { schema: SIZE } } }, "/?w=N"],
    [{ in: "querystring", content: { "application/json": { schema: INTEGERS } } }, "/?%5BN%5D"],
    [{ in: "header", schema: INTEGERS }, "/", "Box", "1, N"],
    [{ in: "cookie", schema: INTEGERS, style: "cookie" }, "/", "Cookie", "box=1; box=N"],
  ];
  for (const [parameter, url, header = "Other", text = ""] of cases) {
    const operation = operationOf({ parameters: [{ name: "box", required: true, ...parameter }] });
    const faults = (value) =>
      requestFaults(operation, { url: url.replace("N", value), headers: { [header]: text.replace("N", value) } });
    assert.deepEqual(await faults("7"), [], url);
    assert.equal((await faults("x")).length, 1, url);
  }
});

Deno.test("a list that the spec joins must not be repeated, and a path value may hold a slash", async () => {
  const parameters = [{ name: "box", in: "path", type: "string" }, { name: "ids", in: "query", ...INTEGERS }];
  const operation = operationOf({ parameters }, { swagger: "2.0" });
  assert.deepEqual(await requestFaults(operation, { url: "/boxes/a/b?ids=1,2" }), []);
  assert.deepEqual(await requestFaults(operation, { url: "/boxes/a?ids=1&ids=2" }), [
    "/query/ids: 'ids' is sent 2 times, but the spec joins its values into one",
  ]);
});

Deno.test("a response's headers are checked", async () => {
  const headers = {
    "X-Total": { $ref: "#/components/headers/Total" },
    "X-Pages": { schema: INTEGERS },
    "Content-Type": { required: true },
  };
  const components = { headers: { Total: { required: true, schema: INTEGER } } };
  const operation = operationOf({ responses: { 200: { headers } } }, { openapi: "3.0.3", components });
  assert.deepEqual(await responseFaults(operation, { headers: { "x-total": "3", "x-pages": "1, 2" } }), []);
  assert.deepEqual(await responseFaults(operation, { headers: { "x-pages": "1, two" } }), [
    "/header/X-Total: missing required header 'X-Total'",
    '/header/X-Pages/1: "two" is not of type integer',
  ]);
});

Deno.test("a body is read by its media type", async () => {
  const part = (name, text, head = "") =>
    `--b\r\nContent-Disposition: form-data; name="${name}"${head}\r\n\r\n${text}\r\n`;
  const object = (properties) => ({ type: "object", additionalProperties: false, properties });
  const xml = object({
    id: { ...INTEGER, xml: { attribute: true } },
    sizes: { ...INTEGERS, xml: { wrapped: true } },
    tag: { type: "array", items: { type: "string" } },
  });
  const event = { properties: { retry: INTEGER, data: { pattern: "^1\n\\d$" } } };
  const cases = [
    [FORM, { schema: object({ n: INTEGERS }), encoding: { n: { explode: false } } }, "n=1,N"],
    [FORM, { schema: object({ n: INTEGERS }), encoding: { n: { style: "pipeDelimited" } } }, "n=1|N"],
    [FORM, { schema: object({ size: SIZE }), encoding: { size: { style: "form" } } }, "w=N&h=1"],
    [FORM, { schema: object({ n: INTEGERS }), encoding: { n: { contentType: "application/json" } } }, "n=[1,N]"],
    [FORM, { schema: object({ size: SIZE }) }, 'size={"w":N}'],
    [FORM, { schema: object({ "n[]": INTEGERS }) }, "n[]=1&n[]=N"],
    [
      "multipart/form-data; boundary=b",
      { schema: object({ n: INTEGER, photo: { type: "string", format: "binary" } }) },
      `${part("photo", "{}", '; filename="a.json"')}${part("n", "N")}--b--`,
    ],
    ["multipart/mixed; boundary=b", { itemSchema: INTEGER }, `${part("a", "1")}${part("b", "N")}--b--`],
    ["application/jsonl", { itemSchema: SIZE }, '{"w":1}\r\n{"w":N}\n'],
    ["application/x-ndjson", { schema: SIZE }, '{"w":1}\n{"w":N}'],
    ["application/json-seq", { schema: INTEGERS }, "\x1e1\n\x1eN\n"],
    ["text/event-stream", { itemSchema: event }, ": hello\n\nretry: 5\ndata: 1\ndata: N\n\n"],
    ["application/xml", { schema: xml }, '<box id="1"><sizes><s>N</s></sizes><tag>5</tag></box>'],
    ["application/xml", { schema: xml }, '<box id="N"><sizes/></box>'],
    ["application/yaml", { schema: SIZE }, "w: N"],
    ["text/plain", { schema: { type: "string", pattern: "^\\d$" } }, "N"],
    ["text/plain", { schema: INTEGER }, "N"],
  ];
  for (const [contentType, media, text] of cases) {
    const operation = replying(contentType.split(";")[0], media);
    const faults = (value) => responseFaults(operation, { contentType, text: text.replace("N", value) });
    assert.deepEqual(await faults("7"), [], text);
    assert.equal((await faults("x")).length, 1, text);
  }
});

Deno.test("a Swagger form joins a list as its collectionFormat says", async () => {
  const parameters = [{ name: "n", in: "formData", ...INTEGERS }];
  const operation = operationOf({ parameters }, { swagger: "2.0" });
  assert.deepEqual(await requestFaults(operation, { contentType: FORM, text: "n=1%2C2" }), []);
});

Deno.test("Swagger 2.0 takes null for absence, unless the description uses x-nullable", async () => {
  const faults = (schema, text) =>
    responseFaults(operationOf({ responses: { 200: { schema } } }, { swagger: "2.0" }), { text });
  assert.deepEqual(await faults(SIZE, '{"w":1,"h":null}'), []);
  assert.deepEqual(await faults(SIZE, '{"w":null}'), ["/w: required property 'w' is null"]);
  assert.deepEqual(await faults({ ...SIZE, "x-nullable": true }, '{"w":1,"h":null}'), [
    "/h: null is not of type integer",
  ]);
});

Deno.test("a body that cannot be read is never valid, and a file needs no reading", async () => {
  const body = { contentType: "application/cbor", text: "\u00a1aw" };
  const verdict = await checkResponse(replying(body.contentType, { schema: SIZE }), { status: 200, headers: {} }, body);
  assert.equal(verdict.valid, false);
  assert.equal(verdict.skipReason, "a body of type application/cbor cannot be compared with a schema");
  const file = replying("*/*", { schema: { type: "string", format: "binary" } });
  assert.deepEqual(await responseFaults(file, { contentType: "application/json", text: "{}" }), []);
  const [broken] = await responseFaults(replying("text/xml", { schema: SIZE }), { text: "<a>" });
  assert.match(broken, /the body is not valid XML/);
});

Deno.test("each malformed keyword is reported, and the evident ones are applied", async () => {
  const faults = (schema, text) => responseFaults(replying("application/json", { schema }), { text });
  const malformed = [
    { type: "int" },
    { maximum: "2" },
    { minLength: -1 },
    { enum: "a" },
    { required: "a" },
    { multipleOf: 0 },
    { allOf: {} },
    { items: "string" },
    { properties: { a: "string" } },
    { additionalProperties: "false" },
    { uniqueItems: "true" },
    { $recursiveRef: "#" },
  ];
  for (const schema of malformed) {
    const [fault] = await faults(schema, "3");
    assert.ok(fault?.startsWith(`the schema keyword "${Object.keys(schema)[0]}"`), JSON.stringify(schema));
  }
  assert.deepEqual(await faults({ properties: { a: { required: true } } }, "{}"), ["missing required property 'a'"]);
  assert.deepEqual(await faults({ dependencies: { a: ["b"] } }, '{"a":1}'), [
    "missing property 'b', which is required when 'a' is present",
  ]);
});

Deno.test("a discriminator falls back to its defaultMapping, or to its branches if some have no tag", async () => {
  const tagged = (name) => ({ $ref: `#/components/schemas/${name}` });
  const components = { schemas: { Sized: SIZE, Other: { required: ["note"] } } };
  const faults = (schema, text) =>
    responseFaults(replying("application/json", { schema }, { openapi: "3.2.0", components }), { text });
  const oneOf = [tagged("Sized"), tagged("Other")];
  const withDefault = { oneOf, discriminator: { propertyName: "kind", defaultMapping: "Other" } };
  assert.deepEqual(await faults(withDefault, '{"kind":"new","note":1}'), []);
  assert.deepEqual(await faults(withDefault, '{"w":1}'), ["missing required property 'note'"]);
  const inline = { oneOf: [tagged("Sized"), { required: ["note"] }], discriminator: { propertyName: "kind" } };
  assert.deepEqual(await faults(inline, '{"kind":"new","note":1}'), []);
  assert.equal((await faults(inline, '{"kind":"new"}')).length, 1);
});

Deno.test("patterns of other languages mean what they do there", () => {
  const cases = [
    [String.raw`\A[a-z]+\z`, "ab", "ab\n"],
    [String.raw`^[a-z]+\Z`, "ab", "abZ"],
    [String.raw`^\p{Alnum}+$`, "a1", "a-"],
    [String.raw`^[[:alpha:][:digit:]]+$`, "a1", ":]"],
    [String.raw`^[\p{L}\_ ]+$`, "é_", "{"],
    [String.raw`^\p{IsGreek}\pN$`, "λ1", "l1"],
    [String.raw`^[\w-.]+$`, "a-.", "a,"],
    [String.raw`^(?P<x>a|b)(?P=x)$`, "aa", "ab"],
    [String.raw`^(?i)abc$`, "ABC", "abd"],
    [String.raw`(?i-mx:^ab$)`, "AB", "abc"],
    [String.raw`^\Qa.b\E\x{21}$`, "a.b!", "axb!"],
    [String.raw`^a{,2}$`, "aa", "aaa"],
    [String.raw`^(?:a++a|b)$`, "b", "aa"],
    [String.raw`^{id}$`, "{id}", "id"],
  ];
  for (const [pattern, good, bad] of cases) {
    assert.ok(matches(pattern, good), pattern);
    assert.ok(!matches(pattern, bad), pattern);
  }
  for (const pattern of [String.raw`\h`, "[a-z&&[^b]]", "(a", "(?x) a"]) {
    assert.equal(compilePattern(pattern), undefined);
  }
});

Deno.test("a $ref is followed wherever a description puts one", async () => {
  const to = ($ref) => ({ $ref });
  using folder = new Folder({
    "api.yaml": {
      openapi: "3.2.0",
      $self: "https://example.com/v1/api.yaml",
      info: to("parts.yaml#/info"),
      servers: to("parts.yaml#/servers"),
      paths: to("paths.yaml"),
      components: {
        schemas: to("parts.yaml#/schemas"),
        mediaTypes: { Box: { schema: to("#/components/schemas/Box") } },
      },
    },
    "paths.yaml": {
      "/boxes": { get: { ...to("list.yaml"), operationId: "list" }, additionalOperations: { COPY: to("list.yaml") } },
    },
    "list.yaml": { parameters: to("parts.yaml#parameters"), responses: to("parts.yaml#/responses") },
    "parts.yaml": {
      info: { title: "Boxes" },
      servers: [{ url: "/v1" }],
      parameters: [{ name: "limit", in: "query", schema: INTEGER }],
      responses: { 200: { content: { "application/json": to("#/components/mediaTypes/Box") } } },
      schemas: { Box: { required: to("#/names"), properties: to("#/properties") } },
      names: ["id"],
      properties: { colour: { enum: to("#/colours") } },
      colours: ["red"],
    },
  });
  folder.write({ "api.yaml": folder.read("api.yaml").replace("paths.yaml", "https://example.com/v1/paths.yaml") });
  const spec = loadSpec(folder.at("api.yaml"));
  assert.deepEqual(spec.brokenRefs(), []);
  assert.equal(spec.title, "Boxes");
  assert.deepEqual(spec.operations.map(({ route }) => route), ["GET /boxes", "COPY /boxes"]);
  const list = spec.operation("list");
  assert.equal(list.servers[0].url, "/v1");
  assert.equal((await requestFaults(list, { url: "/boxes?limit=x" })).length, 1);
  assert.deepEqual(await responseFaults(list, { text: '{"colour":"blue"}' }), [
    "missing required property 'id'",
    '/colour: "blue" is not in the enum "red"',
  ]);
});
