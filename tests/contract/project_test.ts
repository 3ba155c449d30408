import assert from "node:assert/strict";
import { deadUrl, Folder, reply, serve } from "../support/mod.ts";
import { LAB_DESCRIPTORS, LAB_PROTO, serveLab } from "./grpc_server.ts";
import { LIBRARY } from "./library_api.ts";

const MANIFEST = { graph: "graph.yaml", templates: "templates", environment: "env.yaml", plans: "plans" };
const input = (name, rest) => ({ name, type: "string", ...rest });
const plan = (...steps) => ({ execution: { steps } });

function shelves(url, changes = {}) {
  const create = {
    adapter: "create",
    oas: { operationId: "createShelf" },
    inputs: [input("label", { default: "a" })],
    outputs: [input("id")],
    cleanup: "remove",
  };
  const remove = { adapter: "remove", oas: { operationId: "deleteShelf" }, inputs: [input("id")] };
  return new Folder({
    "aat-project.yaml": MANIFEST,
    "api.yaml": LIBRARY,
    "env.yaml": { environment: "test", apiBaseUrl: url },
    "graph.yaml": { version: "1.0.0", oas: "api.yaml", nodes: { create, remove } },
    "templates/create.yaml": {
      adapter: "create",
      request: { method: "POST", path: "/shelves", body: '{"name": "{{label}}"}' },
      response: { extract: { id: "id" } },
    },
    "templates/remove.yaml": { adapter: "remove", request: { method: "DELETE", path: "/shelves/{{id}}" } },
    "plans/one.yaml": plan({ node: "create" }),
    "plans/checked.yaml": plan({ node: "create", assertions: [{ type: "schema" }] }),
    ...changes,
  });
}

Deno.test("a violation fails by default, auto only warns, off does not look, and a schema assertion checks in any mode", async () => {
  await using server = serve(({ method }) => method === "POST" ? reply(201, { id: 1, name: 5 }) : reply(200));
  using folder = shelves(server.url);
  const run = async (args) => {
    const { code, json } = await folder.aat(`run plan ${args} --json`);
    const read = (name) => JSON.parse(folder.read(json.archive_path.replace("archive.json", name)));
    return { code, archive: read("archive.json"), oas: read("summary.json").oas };
  };
  const [auto, strict, asserted, off] = await Promise.all(
    ["one --oas-validate auto", "one", "checked --oas-validate off", "one --oas-validate off"].map(run),
  );
  assert.equal(auto.code, 0);
  assert.equal(strict.code, 1);
  assert.equal(asserted.code, 1);
  assert.equal(off.code, 0);
  assert.deepEqual(auto.oas, { mode: "auto", validatedRequests: 1, validatedResponses: 2, violations: 2 });
  assert.deepEqual(auto.archive.steps[0].oasValidation.response.errors, [{
    path: "/name",
    rule: "type",
    message: "5 is not of type string",
  }]);
  assert.equal(auto.archive.cleanup[0].passed, true);
  assert.equal(strict.archive.cleanup[0].passed, false);
  assert.equal(off.archive.steps[0].oasValidation, undefined);
});

Deno.test("a description that cannot be used stops a strict run before any request", async () => {
  await using server = serve(({ method }) => method === "POST" ? reply(201, { id: 1 }) : reply(204));
  using folder = shelves(server.url, { "api.yaml": { ...LIBRARY, components: {} } });
  const strict = await folder.aat("run plan one");
  assert.equal(strict.code, 2);
  assert.deepEqual(server.calls, []);
  assert.match(strict.stderr, /strict OAS validation: reading OAS spec: \$ref .* points at nothing[^]*api\.yaml:\d+/);
  const auto = await folder.aat("run plan one --oas-validate auto");
  assert.equal(auto.code, 0, auto.output);
  assert.match(auto.stderr, /OAS validation skipped/);
  const asserted = await folder.aat("run plan checked --oas-validate auto");
  assert.equal(asserted.code, 1, asserted.output);
  assert.match(asserted.output, /not validated: reading OAS spec/);
});

Deno.test("a check with nothing to check against is refused, by a run and by validate", async () => {
  await using server = serve(({ method }) => method === "POST" ? reply(201, { id: 1 }) : reply(204));
  using noFile = shelves(server.url);
  noFile.write({ "graph.yaml": noFile.read("graph.yaml").replace("oas: api.yaml", "") });
  using unlinked = shelves(server.url);
  unlinked.write({ "graph.yaml": unlinked.read("graph.yaml").replace(/ +oas:\s+\{? ?operationId.*\n/g, "") });
  const cases = [
    [noFile, "run plan one", 2, /the graph names no OpenAPI file/],
    [noFile, "validate", 1, /the graph names no OpenAPI file/],
    [unlinked, "run plan checked", 2, /the schema assertion has nothing to check against/],
    [unlinked, "validate", 1, /the schema assertion has nothing to check against/],
    [unlinked, "run plan one --oas-validate strict", 2, /strict OAS validation has nothing to check/],
  ];
  await Promise.all(cases.map(async ([folder, args, expectedCode, message]) => {
    const { code, output } = await folder.aat(args);
    assert.equal(code, expectedCode, output);
    assert.match(output, message);
  }));
  assert.deepEqual(server.calls, []);
});

Deno.test("a schema keyword that cannot be applied fails the step and validate", async () => {
  await using server = serve(({ method }) => method === "POST" ? reply(201, { id: 1, name: "a" }) : reply(204));
  const api = structuredClone(LIBRARY);
  api.components.schemas.Shelf.properties.name.maxLength = "40";
  using folder = shelves(server.url, { "api.yaml": api });
  const [ran, validated] = await Promise.all([folder.aat("run plan one"), folder.aat("validate")]);
  assert.equal(ran.code, 1, ran.output);
  assert.match(
    ran.output,
    /not validated: the schema keyword "maxLength" must be a whole number.*Shelf\/properties\/name/,
  );
  assert.equal(validated.code, 1, validated.output);
  assert.match(validated.output, /"maxLength" must be a whole number[^]*api\.yaml:\d+/);
});

Deno.test("validate compares templates with their operations", async () => {
  using folder = shelves(deadUrl());
  const clean = await folder.aat("validate --strict");
  assert.equal(clean.code, 0, clean.output);
  folder.write({
    "templates/create.yaml": {
      adapter: "create",
      request: { method: "POST", path: "/shelfs", body: '{"nane": "{{label}}"}' },
      response: { extract: { id: "idd" } },
    },
  });
  const [lenient, strict] = await Promise.all([folder.aat("validate"), folder.aat("validate --strict")]);
  assert.equal(lenient.code, 0);
  assert.equal(strict.code, 1);
  for (
    const expected of [
      /POST \/shelfs, but its operation is POST \/shelves/,
      /"nane", which is not a body property .*did you mean "name"/,
      /requires the body property "name"/,
      /no property "idd" \(did you mean "id"/,
    ]
  ) {
    assert.match(lenient.output, expected);
  }
  folder.write({ "graph.yaml": folder.read("graph.yaml").replace("createShelf", "createShelv") });
  const unknown = await folder.aat("validate");
  assert.equal(unknown.code, 1);
  assert.match(unknown.output, /operationId "createShelv" not found in api.yaml \(did you mean "createShelf"/);
});

Deno.test("validate reads a key that starts with $ as a run does", async () => {
  await using server = serve(({ method }) => method === "POST" ? reply(201, { $id: "s1", id: 7 }) : reply(204));
  const declaring = (name) => {
    const api = structuredClone(LIBRARY);
    const schema = { type: "object", properties: { [name]: { type: "string" } } };
    api.paths["/shelves"].post.responses = { 201: { content: { "application/json": { schema } } } };
    return { "api.yaml": api };
  };
  using folder = shelves(server.url, declaring("$id"));
  folder.write({
    "templates/create.yaml": folder.read("templates/create.yaml").replace(/id: id|"id": ?"id"/, '"id": "$id"'),
  });
  await folder.aat("run plan one --oas-validate off");
  assert.deepEqual(server.calls, ["POST /shelves", "DELETE /shelves/s1"]);
  const declared = await folder.aat("validate --strict");
  assert.equal(declared.code, 0, declared.output);
  folder.write(declaring("id"));
  assert.match((await folder.aat("validate")).output, /no property "\$id"/);
});

const rpc = (adapter, method, request, extract) => ({
  adapter,
  protocol: "grpc",
  request: { rpc: `lab.v1.Lab/${method}`, ...request },
  response: { extract },
});

Deno.test("HTTP and gRPC share a plan, a credential and exact digits", async () => {
  using lab = await serveLab();
  await using server = serve(() => reply(200, '{"total": 9007199254740993}'));
  const nodes = {
    quote: { adapter: "quote", outputs: [{ name: "total", type: "integer" }] },
    echo: {
      adapter: "echo",
      proto: "lab.v1.Lab/Echo",
      inputs: [input("total", { default: { from: "quote.total" } })],
      outputs: ["total", "paid", "seen"].map((name) => input(name)),
    },
    refuse: { adapter: "refuse", proto: "lab.v1.Lab/Refuse" },
  };
  const auth = { type: "apikey", headerName: "X-Tenant", credentials: { key: { source: "literal", value: "eu" } } };
  using folder = new Folder({
    "aat-project.yaml": { ...MANIFEST, proto: "lab.protoset" },
    "lab.protoset": new Uint8Array(LAB_DESCRIPTORS),
    "env.yaml": {
      environment: "test",
      apiBaseUrl: lab.target,
      auth,
      headers: { "Content-Type": "application/json" },
      overrides: [{ match: "quote", baseUrl: server.url }],
    },
    "graph.yaml": { version: "1.0.0", nodes },
    "templates/quote.yaml": {
      adapter: "quote",
      request: { method: "GET", path: "/" },
      response: { extract: { total: "total" } },
    },
    "templates/echo.yaml": rpc("echo", "Echo", { message: '{"total": {{total}}}' }, {
      total: "total",
      paid: "paid",
      seen: { header: "x-seen" },
    }),
    "templates/refuse.yaml": rpc("refuse", "Refuse"),
    "plans/both.yaml": plan({ node: "quote" }, {
      node: "echo",
      assertions: [{ type: "predicate", expr: 'total == "9007199254740993" && !paid && seen == "eu"' }],
    }, { node: "refuse", expectFailure: { status: ["INVALID_ARGUMENT"] } }),
    "plans/refused.yaml": plan({ node: "refuse", expectFailure: { status: ["OUT_OF_RANGE", "UNAVAILABLE"] } }),
  });
  const [both, refused, dead] = await Promise.all(
    ["both", "refused", `refused --override refuse=${deadUrl().replace("http", "grpc")}`].map((args) =>
      folder.aat(`run plan ${args}`)
    ),
  );
  assert.equal(both.code, 0, both.output + dead.output);
  assert.equal(refused.code, 1, both.output + dead.output);
  assert.equal(dead.code, 2, both.output + dead.output);
  assert.match(refused.output, /INVALID_ARGUMENT[^]*no good[^]*too low/);
  assert.match(dead.output, /connection refused/);
});

Deno.test("validate checks gRPC messages and extract paths", async () => {
  const message =
    '{"order_id": "{{a}}", "parts": [{{#a}}{"sise": {{.}}}{{/a}}], "byId": {"{{a}}": {"size": 1}}, "extra": {"any": [1]}}';
  const extract = {
    a: "order_id",
    b: "byId.7.partName",
    c: "parts.size",
    d: { path: "parts.#(size>1)#", fields: { n: "partNam" } },
  };
  using folder = new Folder({
    "aat-project.yaml": { graph: "graph.yaml", templates: "templates" },
    "lab.proto": LAB_PROTO,
    "graph.yaml": {
      version: "1.0.0",
      proto: "lab.proto",
      nodes: {
        echo: { adapter: "echo", inputs: [input("a")], outputs: Object.keys(extract).map((name) => input(name)) },
        up: { adapter: "up" },
        typo: { adapter: "typo" },
      },
    },
    "templates/echo.yaml": rpc("echo", "Echo", { message }, extract),
    "templates/up.yaml": rpc("up", "Upload"),
    "templates/typo.yaml": rpc("typo", "Ecko"),
  });
  const { code, output } = await folder.aat("validate");
  assert.equal(code, 1);
  const expected = [
    /parts\.#\.sise: .*did you mean "size"/,
    /write "orderId" for "order_id"/,
    /parts\.size: that field is a list/,
    /did you mean "partName"/,
    /did you mean "lab.v1.Lab\/Echo"/,
  ];
  for (const pattern of expected) assert.match(output, pattern);
  assert.equal(output.match(/error:/g).length, expected.length, output);
});

Deno.test("a project generated by reflection validates, and reads a stream", async () => {
  using lab = await serveLab();
  const count = {
    node: "count",
    values: { count: 12, paid: true },
    assertions: [{ type: "fieldEquals", path: "messages.#", value: 10 }],
  };
  using folder = new Folder({ "plans/count.yaml": plan(count) });
  for (const args of [`generate --grpc ${lab.target.slice(7)} --project .`, "validate --strict", "run plan count"]) {
    const { code, output } = await folder.aat(args);
    assert.equal(code, 0, output);
  }
  assert.deepEqual(
    folder.list("templates"),
    ["count", "echo", "hang", "refuse"].map((name) => `templates/${name}.yaml`),
  );
});
