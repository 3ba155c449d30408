import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkValue, exampleOf, factsOf, jsonSchema, loadSpec, parseSpec } from "../../lib/contract/openapi/mod.ts";
import { positionOf } from "../../lib/core/diagnostic.ts";
import { Folder, serve } from "../support/mod.ts";

const RUNS = { seed: 4, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 60) };

function placeOf({ span }) {
  const { file, line } = positionOf(span);
  return `${file.split("/").pop()}:${line}`;
}

Deno.test("$refs cross files and may form cycles", async () => {
  using folder = new Folder({
    "api.yaml": { openapi: "3.0.3", paths: { "/nodes": { $ref: "paths/all%20nodes.yaml" } } },
    "paths/all nodes.yaml": {
      parameters: [{ name: "due", in: "query", schema: { type: "string" } }],
      get: {
        operationId: "list",
        responses: { 200: { content: { "*/*": { schema: { $ref: "../tree.json#/Node" } } } } },
      },
    },
    "tree.json": '{"Node": {"required": ["id"], "properties": {"next": {"$ref": "tree.json#/Node"}}}}',
  });
  const spec = loadSpec(folder.at("api.yaml"));
  assert.deepEqual(spec.brokenRefs(), []);
  const operation = spec.operationAt("get", "/nodes");
  assert.equal(operation, spec.operation("list"));
  assert.deepEqual(operation.parameters.map(({ name, style, explode }) => [name, style, explode]), [[
    "due",
    "form",
    true,
  ]]);
  const [violation] = await checkValue(operation.success.content[0].schema, { id: 1, next: { id: 2, next: {} } });
  assert.equal(violation.path, "/next/next");
});

Deno.test("a broken $ref names its file and line, and a remote one is not fetched", async () => {
  await using server = serve();
  const schemas = {
    A: { $ref: "#/nope" },
    B: { $ref: "gone.json" },
    C: { $ref: `${server.url}/c.json` },
    D: { $ref: "#/definitions/D" },
  };
  const data = { example: { $ref: "#/only/data" }, properties: { default: { $ref: "#/missed" } } };
  using folder = new Folder({
    "api.json": JSON.stringify({ swagger: "2.0", definitions: { ...schemas, E: data } }, null, 1),
  });
  assert.deepEqual(loadSpec(folder.at("api.json")).brokenRefs().map((one) => `${one.code} ${placeOf(one)}`), [
    "dangling-ref api.json:5",
    "dangling-ref api.json:8",
    "remote-ref api.json:11",
    "ref-cycle api.json:14",
    "dangling-ref api.json:22",
  ]);
  assert.deepEqual(server.calls, []);
});

Deno.test("a file that is no description says so", () => {
  const refusal = (text) => {
    try {
      parseSpec({ path: "/api.json", text });
    } catch ({ diagnostics: [first] }) {
      return `${placeOf(first)} ${first.message}`;
    }
  };
  assert.match(refusal('{"openapi": "3.0.0",\n"paths": {]}'), /^api.json:2 /);
  assert.match(refusal("asyncapi: 3.0.0"), /is not an OpenAPI description/);
  assert.match(refusal("info: {}\nopenapi: 4.0.0"), /^api.json:2 OpenAPI version 4.0.0 is not supported/);
  assert.match(refusal("openapi: 3.0.0\npaths: [a]"), /^api.json:2 "paths" must be a mapping/);
});

Deno.test("Swagger 2.0 reads as OpenAPI 3 does", () => {
  const parameters = [
    { name: "tags", in: "query", type: "array", items: { type: "string" }, collectionFormat: "pipes" },
    { name: "photo", in: "formData", type: "file", required: true },
  ];
  const document = { swagger: "2.0", host: "example.com", basePath: "/v1", paths: { "/p": { post: { parameters } } } };
  const [operation] = parseSpec({ path: "/api.json", text: JSON.stringify(document) }).operations;
  assert.equal(operation.servers[0].url, "https://example.com/v1");
  assert.deepEqual(operation.parameters.map(({ style, explode }) => [style, explode]), [["pipeDelimited", false]]);
  const [{ type, schema }] = operation.body.content;
  assert.equal(type, "multipart/form-data");
  assert.equal(factsOf(factsOf(schema).properties.get("photo")).format, "binary");
});

Deno.test("unquoted dates and words in a description stay text", () => {
  const spec = parseSpec({
    path: "/api.yaml",
    text: "openapi: 3.0.0\ncomponents: {schemas: {A: {enum: [on, NO, 2031-05-06]}}}",
  });
  assert.deepEqual(factsOf(spec.schemas.get("A")).enum, ["on", "NO", "2031-05-06"]);
});

Deno.test("an example fits the schema that it was made for", async () => {
  const bounded = fc.tuple(
    fc.integer({ min: -500, max: 500 }),
    fc.integer({ min: 20, max: 99 }),
    fc.constantFrom(1, 5, 10),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      bounded.map(([low, span, multipleOf]) => ({
        type: "integer",
        exclusiveMinimum: low,
        maximum: low + span,
        multipleOf,
      })),
      fc.nat(30).map((minLength) => ({ type: "string", minLength, maxLength: minLength + 2 })),
      fc.constantFrom("date", "date-time", "email", "uri", "uuid", "ipv6").map((format) => ({
        type: "string",
        format,
      })),
      fc.constantFrom("^[A-Z]{3}$", "^(?:ab|cd)-\\d+$", "^\\+?[1-9]\\d{6,14}$", "(?i)^sku-\\d{3}$").map((pattern) => ({
        type: "string",
        pattern,
      })),
      fc.tuple(tie("schema"), fc.nat(3)).map(([items, minItems]) => ({ type: "array", items, minItems })),
      fc.tuple(tie("schema"), tie("schema")).map(([a, b]) => ({
        allOf: [{ properties: { a, b } }, { required: ["a"] }],
      })),
      fc.tuple(tie("schema"), tie("schema")).map((anyOf) => ({ anyOf })),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(schema, fc.constantFrom("minimal", "full"), async (written, fill) => {
      const node = jsonSchema(written);
      assert.deepEqual(await checkValue(node, exampleOf(node, fill)), []);
    }),
    RUNS,
  );
});
