// Checks that must be neither skipped nor too strict.
import assert from "node:assert/strict";
import { LAB_PROTO, serveLab } from "../contract/grpc_server.ts";
import { step, when } from "../suites/arazzo/project.ts";
import { Folder, reply, serve } from "../support/mod.ts";
import { Languages } from "./languages.ts";

Deno.test("a misspelt key of checks is refused at its line and column, also in a file saved on Windows", async (test) => {
  await using server = serve();
  using folder = new Languages(server, {
    aat: { nodes: { a: { call: "GET /a" } }, plans: { p: [{ node: "a", assertons: [] }] } },
    arazzo: {
      operations: { a: "GET /a" },
      workflows: { main: [{ stepId: "a", operationId: "a", sucessCriteria: [] }] },
    },
    spectest: { p: [{ call: "/a", expect: 200, saev: {} }] },
  });
  // As in arazzo-cli, an unknown key only warns a run. Strict validation is what refuses it.
  folder.commands.arazzo = ["arazzo", "validate", "flow.arazzo.yaml", "--strict"];
  const slips = {
    aat: ["plans/p.yaml", "assertons", "assertions", 2],
    arazzo: ["flow.arazzo.yaml", "sucessCriteria", "successCriteria", 1],
    spectest: ["tests/spectest.yaml", "saev", "save", 1],
  };
  for (const [language, [file, written, meant, code]] of Object.entries(slips)) {
    await test.step(language, async () => {
      const lines = folder.read(file).split("\n");
      const row = lines.findIndex((line) => line.includes(written));
      for (const text of [lines.join("\n"), `\ufeff${lines.join("\r\n")}`]) {
        const result = await folder.write({ [file]: text }).run(language);
        assert.deepEqual(result.code, code, result.output);
        assert.deepEqual(result.sent, [], result.output);
        assert.ok(result.output.includes(`${file}:${row + 1}:${lines[row].indexOf(written) + 1}`), result.output);
        assert.ok(result.output.includes(`did you mean "${meant}"`), result.output);
      }
    });
  }
});

Deno.test("a check on an element of an empty list fails alone, and says that nothing is there", async (test) => {
  await using server = serve(() => ({ rows: [], page: 1 }));
  const equals = (path, value) => ({ type: "fieldEquals", path, value, raw: true });
  const conditions = ["$statusCode == 200", "$response.body#/rows/0/code == 'A'", "$response.body#/page == 1"];
  using folder = new Languages(server, {
    aat: {
      nodes: { a: { call: "GET /a" } },
      plans: {
        p: [{
          node: "a",
          assertions: [{ type: "status", expect: 200 }, equals("rows.0.code", "A"), equals("page", 1)],
        }],
      },
    },
    arazzo: { operations: { a: "GET /a" }, workflows: { main: [step("a", { successCriteria: when(...conditions) })] } },
    spectest: { p: [{ call: "/a", expect: 200, save: { code: "body.rows.0.code", page: "body.page" } }] },
  });
  const absent = {
    aat: /rows.0.code is absent/,
    arazzo: /rows\/0\/code is absent/,
    spectest: /rows .* no "0"/,
  };
  await folder.each(test, { code: 1 }, ({ steps: [{ validation: { results }, outputs }], output }, language) => {
    const last = language === "spectest" ? outputs.page === 1 : results[2].passed;
    assert.equal(results[0].passed, true);
    assert.equal(results[1].passed, false);
    assert.equal(last, true);
    assert.match(output, absent[language]);
  });
});

Deno.test("OpenAPI 3.0: nullable, a range of media types, and unquoted dates and words in an enum", async (test) => {
  const good = { plain: 1, maybe: null, list: [null], linked: null, day: "2032-02-29", mode: "off", land: "NO" };
  const answers = {
    "/good": good,
    "/bad": { ...good, plain: null },
  };
  await using server = serve(({ path }) => answers[path] ?? reply(200, "pixels", { "Content-Type": "image/avif" }));
  const names = ["good", "bad", "picture"];
  const each = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
  const operation = (name, content) =>
    `{get: {operationId: ${name}, responses: {200: {description: ok, content: ${content}}}}}`;
  const thing = "{application/json: {schema: {$ref: '#/components/schemas/Thing'}}}";
  using folder = new Languages(server, {
    aat: {
      nodes: each((name) => ({ call: `GET /${name}`, oas: { operationId: name } })),
      graph: { oas: "api.yaml" },
      plans: each((node) => [{ node }]),
    },
    arazzo: { operations: {}, workflows: each((name) => [step(name)]) },
    files: {
      "api.yaml": `
        openapi: 3.0.3
        info: {title: Things, version: "1"}
        servers: [{url: "${server.url}"}]
        paths:
          /good: ${operation("good", thing)}
          /bad: ${operation("bad", thing)}
          /picture: ${operation("picture", "{image/*: {}}")}
        components:
          schemas:
            Maybe: {type: integer, nullable: true}
            Thing:
              properties:
                plain: {type: integer}
                maybe: {type: integer, nullable: true}
                list: {type: array, items: {type: integer, nullable: true}}
                linked: {$ref: '#/components/schemas/Maybe'}
                day: {enum: [2032-02-29]}
                mode: {enum: [on, off]}
                land: {enum: [NO]}`,
    },
  });
  const flags = { aat: ["--oas-validate", "strict"], arazzo: ["--oas-validate"] };
  await folder.each(test, { code: 1, flags }, ({ steps }) => {
    const found = steps.map(({ stepId, passed, oasValidation }) => [
      stepId,
      [passed, ...(oasValidation.response?.errors ?? []).map(({ path }) => path)],
    ]);
    assert.deepEqual(Object.fromEntries(found), { good: [true], bad: [false, "/plain"], picture: [true] });
  });
});

Deno.test("gRPC: zero values can be extracted and asserted, and a refusal shows the details that can be read", async () => {
  using lab = await serveLab();
  const zeros = { paid: false, count: 0, state: "NEW" };
  const names = Object.keys(zeros);
  const template = (adapter, extract) => ({
    adapter,
    protocol: "grpc",
    request: { rpc: `lab.v1.Lab/${adapter}` },
    response: { extract },
  });
  const node = (adapter, outputs) => ({ adapter, proto: `lab.v1.Lab/${adapter}`, outputs });
  const assertions = names.flatMap((
    path,
  ) => [{ type: "fieldExists", path }, { type: "fieldEquals", path, value: zeros[path] }]);
  using folder = new Folder({
    "aat-project.yaml": { graph: "graph.yaml", templates: "templates", environment: "env.yaml", proto: "lab.proto" },
    "lab.proto": LAB_PROTO,
    "env.yaml": { environment: "test", apiBaseUrl: lab.target },
    "graph.yaml": {
      version: "1.0.0",
      nodes: { echo: node("Echo", names.map((name) => ({ name, type: "any" }))), refuse: node("Refuse") },
    },
    "templates/echo.yaml": template("Echo", Object.fromEntries(names.map((name) => [name, name]))),
    "templates/refuse.yaml": template("Refuse"),
    "p.yaml": { execution: { steps: [{ node: "echo", assertions }, { node: "refuse" }] } },
  });
  const { code, output } = await folder.aat("run plan p.yaml --report junit=r.xml");
  const [echo] = JSON.parse(folder.read(folder.list("_output", /^archive\.json$/)[0])).steps;
  assert.equal(code, 1, output);
  assert.equal(echo.passed, true, output);
  assert.deepEqual(echo.outputs, zeros, output);
  for (const text of [output, folder.read("r.xml")]) assert.match(text, /INVALID_ARGUMENT[^]*no good[^]*too low/);
});
