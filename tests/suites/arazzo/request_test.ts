import assert from "node:assert/strict";
import { execute, step } from "./project.ts";

const LIST = ["a", "b c"];
const OBJECT = { x: 1, y: "&" };

Deno.test("parameters follow OpenAPI's style and explode", async () => {
  const cases = [
    ["path", "simple", false, LIST, "/p/a,b%20c"],
    ["path", "simple", true, OBJECT, "/p/x=1,y=%26"],
    ["path", "simple", false, "eu/7?x", "/p/eu%2F7%3Fx"],
    ["path", "label", true, LIST, "/p/.a.b%20c"],
    ["path", "matrix", false, OBJECT, "/p/;v=x,1,y,%26"],
    ["path", "matrix", true, LIST, "/p/;v=a;v=b%20c"],
    ["query", "form", true, LIST, "/p?v=a&v=b%20c"],
    ["query", "form", true, OBJECT, "/p?x=1&y=%26"],
    ["query", "form", false, LIST, "/p?v=a,b%20c"],
    ["query", "form", true, "07:00+02 a&b#c", "/p?v=07%3A00%2B02%20a%26b%23c"],
    ["query", "spaceDelimited", false, LIST, "/p?v=a%20b%20c"],
    ["query", "pipeDelimited", false, LIST, "/p?v=a%7Cb%20c"],
    ["query", "deepObject", true, OBJECT, "/p?v%5Bx%5D=1&v%5By%5D=%26"],
    ["query", "form", true, "$inputs.absent", "/p"],
    ["querystring", undefined, undefined, "a=1&b={$inputs.text}", "/p?a=1&b=x%26y"],
  ];
  const paths = Object.fromEntries(cases.map(([location, style, explode], i) => [
    `/${i}/p${location === "path" ? "/{v}" : ""}`,
    { get: { operationId: `s${i}`, parameters: [{ name: "v", in: location, style, explode }] } },
  ]));
  const main = cases.map(([location, , , value], i) =>
    step(`s${i}`, { parameters: [{ name: "v", in: location, value }] })
  );
  const { calls } = await execute({ main }, { paths, inputs: { text: "x&y" } });
  assert.deepEqual(calls, cases.map((each, i) => `GET /${i}${each[4]}`));
});

Deno.test("a step's headers win over the workflow's and the run's, and cookies share one header", async () => {
  const parameter = (name, location, value) => ({ name, in: location, value });
  const { requests: [{ headers }] } = await execute({
    main: {
      parameters: [parameter("X-One", "header", "workflow"), parameter("lang", "cookie", "fi")],
      steps: [step("a", {
        parameters: [parameter("x-one", "header", LIST), parameter("cart", "cookie", "9;x=="), {
          reference: "$components.parameters.two",
          value: 2,
        }],
      })],
    },
  }, {
    options: { headers: { "X-Two": "run", "X-Three": "run" } },
    top: { components: { parameters: { two: parameter("X-Two", "header", 1) } } },
  });
  const got = ["x-one", "x-two", "x-three", "cookie"].map((name) => headers.get(name));
  assert.deepEqual(got, ["a,b c", "2", "run", "lang=fi; cart=9%3Bx=="]);
});

Deno.test("what a position cannot carry is refused before anything is sent", async () => {
  const cases = [
    ["read", "path", "..", "RUNTIME_INVALID_PARAMETER_VALUE"],
    ["read", "path", "$inputs.absent", "RUNTIME_UNRESOLVED_REQUEST_VALUE"],
    ["a", "header", "one\ntwo", "RUNTIME_INVALID_PARAMETER_VALUE"],
  ];
  for (const [operation, location, value, expected] of cases) {
    const { code, calls } = await execute({
      main: [step(operation, { parameters: [{ name: "id", in: location, value }] })],
    });
    assert.deepEqual(code, expected);
    assert.deepEqual(calls, []);
  }
});

const inputs = { text: '12" <pipe> & \\', n: 2 };
const sent = async (requestBody, more = {}) =>
  await execute({ main: [step("create", { requestBody, ...more.step })] }, { inputs, ...more });

Deno.test("JSON, form and XML bodies keep values as text", async () => {
  const form = "application/x-www-form-urlencoded";
  const xml = "text/xml";
  const cases = [
    [
      { payload: { a: "$inputs.text", b: ["$inputs.n"], gone: "$inputs.absent", c: "$USD { x }" } },
      '{"a":"12\\" <pipe> & \\\\","b":[2],"c":"$USD { x }"}',
    ],
    [{ payload: '{"a": "{$inputs.text}", "n": {$inputs.n}}' }, '{"a": "12\\" <pipe> & \\\\", "n": 2}'],
    [{ payload: "$inputs.text" }, '"12\\" <pipe> & \\\\"'],
    [{
      payload: '{"l":[{"k":1},{"k":2}]}',
      replacements: [{ target: "$.l[?@.k==2].k", targetSelectorType: "jsonpath", value: "$inputs.n" }, {
        target: "/x/y",
        value: true,
      }],
    }, '{"l":[{"k":1},{"k":2}],"x":{"y":true}}'],
    [
      { contentType: form, payload: { a: "$inputs.text", l: [1, 2], o: { k: 1 } } },
      "a=12%22+%3Cpipe%3E+%26+%5C&l=1&l=2&o=%7B%22k%22%3A1%7D",
    ],
    [{ contentType: form, payload: "a={$inputs.text}&b=1" }, "a=12%22+%3Cpipe%3E+%26+%5C&b=1"],
    [{ contentType: xml, payload: "<a>{$inputs.text}</a>" }, "<a>12&quot; &lt;pipe&gt; &amp; \\</a>"],
    [{ contentType: xml, payload: { r: { n: ["$inputs.n", 3] } } }, "<r><n>2</n><n>3</n></r>"],
    [{
      contentType: xml,
      payload: "<a m='x'><b/></a>",
      replacements: [{ target: "//b", value: "<" }, { target: "/a/@m", value: 1 }],
    }, "<a m='1'><b>&lt;</b></a>"],
  ];
  const main = cases.map(([requestBody], i) => step(`s${i}`, { operationId: "create", requestBody }));
  const { requests } = await execute({ main }, { inputs });
  assert.deepEqual(requests.map(({ body }) => body), cases.map(([, body]) => body));
  assert.deepEqual(
    requests.map(({ headers }) => headers.get("content-type")),
    cases.map(([body]) => body.contentType ?? "application/json"),
  );
});

Deno.test("a multipart body names its boundary, whatever header the step wrote", async () => {
  const schema = { properties: { file: { type: "string", format: "binary" } } };
  const paths = {
    "/up": { post: { operationId: "create", requestBody: { content: { "multipart/form-data": { schema } } } } },
  };
  const parameters = [{ name: "Content-Type", in: "header", value: "multipart/form-data" }];
  const { requests: [{ body, headers }] } = await sent({ payload: { file: "$inputs.text", n: "$inputs.n" } }, {
    paths,
    step: { parameters },
  });
  const form = await new Response(body, { headers }).formData();
  assert.deepEqual(await form.get("file").text(), inputs.text);
  assert.equal(form.get("n"), "2");
});

Deno.test("a replacement that selects no single place is refused", async () => {
  const replacements = [{ target: "$.*", targetSelectorType: "jsonpath", value: 0 }];
  const { calls, error } = await sent({ payload: { a: 1, b: 2 }, replacements });
  assert.match(error, /selects 2 places/);
  assert.deepEqual(calls, []);
});

Deno.test("a file goes from a response into a later request byte for byte", async () => {
  const bytes = Uint8Array.of(0x25, 0x50, 0x44, 0x46, 0xff, 0x00, 0xc3, 0x28, 0x80);
  const received = [];
  await using uploads = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const isForm = request.headers.get("content-type").startsWith("multipart/form-data");
    received.push(await (isForm ? (await request.formData()).get("file") : request).bytes());
    return Response.json({});
  });
  const upload = (stepId, contentType, payload) => ({
    stepId,
    "x-operation": { method: "post", url: `http://127.0.0.1:${uploads.addr.port}/files` },
    requestBody: { contentType, payload },
  });
  const file = "$steps.a.outputs.file";
  const successCriteria = [{ context: "$response.body", type: "regex", condition: "^%PDF" }];
  const { error } = await execute({
    main: [
      step("a", { successCriteria, outputs: { file: "$response.body" } }),
      upload("whole", "application/pdf", file),
      upload("part", "multipart/form-data", { file }),
      upload("field", "application/json", { file }),
    ],
  }, { handler: () => new Response(bytes) });
  assert.deepEqual(received, [bytes, bytes]);
  assert.match(error, /^step field: a binary value can be sent only as/);
});
