import assert from "node:assert/strict";
import { parseJson } from "../../lib/core/json.ts";
import {
  checkRequest,
  checkResponse,
  checkValue,
  describeViolation,
  jsonSchema,
  parseSpec,
} from "../../lib/contract/openapi/mod.ts";

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const spec = (document) => parseSpec({ path: "/api.json", text: JSON.stringify(document) });

/** The violations of `text` against the schema named T, one line each. */
async function faults(schemas, text, { direction = "response", openapi = "3.0.3" } = {}) {
  const schema = spec({ openapi, components: { schemas } }).schemas.get("T");
  return (await checkValue(schema, parseJson(text), direction)).map(describeViolation);
}

const ANY_REQUEST = { url: "/things/1", headers: {} };

function checkReply(operation, status, body, headers = {}) {
  return checkResponse(operation, { status, headers }, body);
}

function operation(fields) {
  return spec({ openapi: "3.0.3", paths: { "/things/{id}": { post: fields } } }).operations[0];
}

Deno.test("nullable accepts null in items, behind a $ref, beside allOf and with an enum", async () => {
  const schemas = {
    N: { type: "integer", nullable: true },
    O: { type: "object" },
    T: {
      properties: {
        list: { type: "array", items: { type: "integer", nullable: true } },
        behind: ref("N"),
        wrapped: { nullable: true, allOf: [ref("O")] },
        member: { type: "string", enum: ["a"], nullable: true },
        plain: { type: "integer" },
      },
    },
  };
  assert.deepEqual(await faults(schemas, '{"list":[1,null],"behind":null,"wrapped":null,"member":null}'), []);
  assert.deepEqual(await faults(schemas, '{"plain":null,"behind":"x"}'), [
    '/behind: "x" is not of type integer',
    "/plain: null is not of type integer",
  ]);
  assert.equal((await faults({ T: schemas.N }, "null", { openapi: "3.1.0" })).length, 1);
});

Deno.test("readOnly and writeOnly depend on the direction, across allOf", async () => {
  const schemas = {
    Base: { properties: { id: { type: "integer", readOnly: true }, password: { type: "string", writeOnly: true } } },
    Needs: { required: ["id", "password"] },
    T: { allOf: [ref("Base"), ref("Needs")] },
  };
  const request = { direction: "request" };
  assert.deepEqual(await faults(schemas, '{"password":"p"}', request), []);
  assert.deepEqual(await faults(schemas, '{"id":1}'), []);
  assert.deepEqual(await faults(schemas, "{}"), ["missing required property 'id'"]);
  assert.deepEqual(await faults(schemas, '{"id":1,"password":"p"}'), [
    "/password: property 'password' is writeOnly and does not belong in a response",
  ]);
  assert.match((await faults(schemas, '{"id":1,"password":"p"}', request))[0], /^\/id: .* readOnly/);
});

Deno.test("numbers are judged on their exact digits", async () => {
  const schemas = { Id: { type: "integer", format: "int64" }, T: { type: "array", items: ref("Id") } };
  assert.deepEqual(await faults(schemas, "[9223372036854775807,9223372036854775808]"), [
    "/1: 9223372036854775808 does not fit the format int64",
  ]);
  assert.deepEqual(await faults({ T: { multipleOf: 0.01 } }, "19.99"), []);
  assert.deepEqual(await faults({ T: { minimum: 0, exclusiveMinimum: true } }, "0"), [
    "0 is not above exclusiveMinimum 0",
  ]);
  assert.deepEqual(await faults({ T: { maximum: 9007199254740992 } }, "9007199254740993"), [
    "9007199254740993 is above maximum 9007199254740992",
  ]);
});

const PETS = {
  Pet: { required: ["kind"], properties: { kind: { type: "string" } }, discriminator: { propertyName: "kind" } },
  Cat: { allOf: [ref("Pet"), { required: ["lives"], properties: { lives: { type: "integer" } } }] },
  Dog: { allOf: [ref("Pet"), { properties: { bark: { type: "string" } } }] },
};

Deno.test("a discriminator picks the one schema that counts", async () => {
  const mapping = { cat: "#/components/schemas/Cat" };
  const union = { ...PETS, T: { oneOf: [ref("Cat"), ref("Dog")], discriminator: { propertyName: "kind", mapping } } };
  assert.deepEqual(await faults(union, '{"kind":"cat","lives":9}'), []);
  assert.deepEqual(await faults(union, '{"kind":"cat","lives":"9"}'), ['/lives: "9" is not of type integer']);
  assert.deepEqual(await faults(union, '{"kind":"Eel"}'), [
    `/kind: "Eel" is not one of the discriminator's values "cat", "Dog"`,
  ]);
  assert.deepEqual(await faults({ ...PETS, T: ref("Pet") }, '{"kind":"Cat"}'), ["missing required property 'lives'"]);
});

Deno.test("a failed oneOf is one violation", async () => {
  const schemas = {
    Card: { type: "object", required: ["number"], properties: { number: { type: "string" } } },
    Bank: { type: "object", required: ["iban", "bic"] },
    T: { oneOf: [ref("Card"), ref("Bank"), { type: "string" }] },
  };
  assert.deepEqual(await faults(schemas, '{"number":4}'), [
    "/number: 4 is not of type string (no oneOf alternative matches; the closest of 3 is Card)",
  ]);
  assert.deepEqual(await faults(schemas, "5"), ["5 is not of type object or string (oneOf)"]);
  assert.match(
    (await faults(schemas, '{"number":"4","iban":1,"bic":1}'))[0],
    /more than one oneOf alternative: Card, Bank/,
  );
});

Deno.test("cycles, inherited keys and 3.1 keywords", async () => {
  const tree = { T: { required: ["constructor"], properties: { kids: { items: ref("T") } }, anyOf: [ref("T")] } };
  assert.deepEqual(await faults(tree, '{"constructor":1,"kids":[{}]}'), [
    "/kids/0: missing required property 'constructor'",
  ]);
  const closed = {
    A: { properties: { a: {} } },
    T: { ...ref("A"), properties: { b: {} }, unevaluatedProperties: false },
  };
  assert.deepEqual(await faults(closed, '{"a":1,"b":1,"c":1}', { openapi: "3.1.0" }), [
    "additional properties 'c' not allowed",
  ]);
  const plain = jsonSchema({
    $defs: { day: { $anchor: "day", format: "date" } },
    prefixItems: [{ $ref: "#day" }, false],
  });
  assert.deepEqual((await checkValue(plain, ["soon", 1])).map((one) => one.path), ["/0", "/1"]);
});

Deno.test("unevaluated members are those that no schema which applies has looked at", async () => {
  const check = (T, text) => faults({ T }, text, { openapi: "3.1.0" });
  const card = { if: { required: ["card"], properties: { card: true, cvc: true } }, unevaluatedProperties: false };
  assert.deepEqual(await check(card, '{"card":1,"cvc":2}'), []);
  assert.deepEqual(await check(card, '{"cvc":2}'), ["additional properties 'cvc' not allowed"]);
  const words = { contains: { type: "string" }, unevaluatedItems: { maximum: 5 } };
  assert.deepEqual(await check(words, '[1,"a",9]'), ["/2: 9 is above maximum 5"]);
  const pair = { anyOf: [{ prefixItems: [true] }, { prefixItems: [true, { type: "null" }] }], unevaluatedItems: false };
  assert.deepEqual(await check(pair, "[1,null]"), []);
  assert.deepEqual(await check(pair, "[1,2]"), ["a list of 2 has an item at index 1 that no schema describes"]);
});

Deno.test("a description in JSON keeps the digits of its long numbers", async () => {
  const T = '{"items":{"maximum":9223372036854775807},"contains":{"enum":[9007199254740993]}}';
  const text = `{"openapi":"3.1.0","components":{"schemas":{"T":${T}}}}`;
  const schema = parseSpec({ path: "/api.json", text }).schemas.get("T");
  const found = await checkValue(schema, parseJson("[9007199254740993,9223372036854775807,9223372036854775808]"));
  assert.deepEqual(found.map(describeViolation), ["/2: 9223372036854775808 is above maximum 9223372036854775807"]);
});

Deno.test("alternatives that each recurse are judged once for a value", async () => {
  const link = (name) => ({ required: [name], properties: { [name]: true, next: ref("T") } });
  const schemas = { T: { oneOf: [link("a"), link("b")], unevaluatedProperties: false } };
  const chain = (end) => `${'{"a":1,"next":'.repeat(60)}${end}${"}".repeat(60)}`;
  assert.deepEqual(await faults(schemas, chain('{"b":1}'), { openapi: "3.1.0" }), []);
  assert.notDeepEqual(await faults(schemas, chain('{"b":1,"c":1}'), { openapi: "3.1.0" }), []);
});

Deno.test("a $dynamicRef takes the outermost anchor on the way to it", async () => {
  const slot = (schema) => ({ $defs: { item: { $dynamicAnchor: "item", ...schema } } });
  const schemas = {
    Page: { $id: "page", ...slot({}), properties: { items: { items: { $dynamicRef: "#item" } } } },
    Names: { $id: "names", $ref: "page", ...slot({ type: "string" }) },
    Counts: { $id: "counts", $ref: "page", ...slot({ type: "integer" }) },
    T: { properties: { names: ref("Names"), counts: ref("Counts"), any: ref("Page") } },
  };
  const page = '{"items":["a",1]}';
  assert.deepEqual(await faults(schemas, `{"names":${page},"counts":${page},"any":${page}}`, { openapi: "3.1.0" }), [
    "/names/items/1: 1 is not of type string",
    '/counts/items/0: "a" is not of type integer',
  ]);
});

Deno.test("a body that cannot be judged is skipped with the reason, and never valid", async () => {
  const check = (schema, text) => {
    const responses = { 200: { content: { "application/json": { schema } } } };
    const [op] = spec({ openapi: "3.1.0", paths: { "/": { get: { responses } } } }).operations;
    return checkReply(op, 200, { text });
  };
  const unreadable = { properties: { a: { pattern: "\\h+" }, b: { type: "string" } } };
  const unread = await check(unreadable, '{"a":"x"}');
  assert.equal(unread.valid, false);
  assert.equal(unread.skipped, true);
  assert.match(unread.skipReason, /"pattern" cannot be read/);
  assert.equal((await check(unreadable, "{}")).valid, true);
  assert.equal((await check(unreadable, '{"a":"x","b":1}')).errors[0].path, "/b");
  const twins = { $dynamicRef: "#x", $defs: { a: { $dynamicAnchor: "x" }, b: { $dynamicAnchor: "x" } } };
  assert.match((await check(twins, "1")).skipReason, /could mean any of 2 schemas/);
});

Deno.test("a response is matched by code, class, default and media range", async () => {
  const json = (type) => ({ content: { "application/json": { schema: { type } } } });
  const op = operation({
    responses: { 200: { content: { "image/*": {} } }, "2XX": json("array"), default: json("object") },
  });
  const check = (status, contentType, text) => checkReply(op, status, { contentType, text });
  assert.equal(await check(200, "image/webp", "RIFF"), undefined);
  assert.match(
    (await check(200, "text/html", "<p>")).errors[0].message,
    /text\/html is not one that the spec declares/,
  );
  assert.equal((await check(201, "application/json; charset=utf-8", "[]")).valid, true);
  assert.equal((await check(404, "application/json", "[]")).valid, false);
  assert.equal((await check(404, "application/json", "{")).errors[0].message, "the body is not valid JSON");
  const narrow = await checkReply(operation({ responses: { 200: {} } }), 418, { text: "" });
  assert.equal(narrow.errors[0].rule, "status");
});

Deno.test("a form body is typed by its schema", async () => {
  const line = { type: "object", properties: { qty: { type: "integer", minimum: 1 } } };
  const properties = { paid: { type: "boolean" }, zip: { type: "string" }, lines: { type: "array", items: line } };
  const schema = { type: "object", properties, additionalProperties: false };
  const contentType = "application/x-www-form-urlencoded";
  const op = operation({ requestBody: { content: { [contentType]: { schema } } } });
  assert.equal(
    (await checkRequest(op, ANY_REQUEST, { contentType, text: "paid=true&zip=123&lines[0][qty]=2" })).valid,
    true,
  );
  const { errors } = await checkRequest(op, ANY_REQUEST, { contentType, text: "lines[0][qty]=0&x=1" });
  assert.deepEqual(errors.map(describeViolation), [
    "additional properties 'x' not allowed",
    "/lines/0/qty: 0 is below minimum 1",
  ]);
});

Deno.test("parameters are checked where they travel", async () => {
  const op = operation({
    parameters: [
      { name: "id", in: "path", schema: { type: "integer" } },
      { name: "tags", in: "query", explode: false, schema: { type: "array", items: { enum: ["a", "b"] } } },
      { name: "X-Key", in: "header", required: true },
    ],
  });
  const check = async (url, headers) => {
    const verdict = await checkRequest(op, { url, headers }, { text: "" });
    return verdict?.errors.map((one) => one.path) ?? [];
  };
  assert.deepEqual(await check("http://localhost/v1/things/7?tags=a,b", { "x-key": "k" }), []);
  assert.deepEqual(await check("http://localhost/v1/things/x?tags=a,c", {}), [
    "/path/id",
    "/query/tags/1",
    "/header/X-Key",
  ]);
});
