import assert from "node:assert/strict";
import { decodeDescriptorSet, encodeMessage, methodsOf, parseProto } from "../../lib/contract/protobuf/mod.ts";
import { positionOf } from "../../lib/core/diagnostic.ts";
import { descriptor } from "../../lib/contract/protobuf/library.ts";
import { callGrpc, closeGrpc, reflect } from "../../lib/transport/grpc/mod.ts";
import { LAB_DESCRIPTORS, LAB_PROTO, serveLab } from "./grpc_server.ts";

const methods = methodsOf(parseProto({ path: "/lab.proto", text: LAB_PROTO }));

async function call({ target }, name, message, rest = {}) {
  const reply = await callGrpc({
    target,
    method: methods.get(`lab.v1.Lab/${name}`),
    message,
    timeoutMs: 10_000,
    ...rest,
  });
  return { ...reply, json: JSON.parse(reply.body) };
}

Deno.test.afterEach(closeGrpc);

Deno.test("zero values are present, and unset fields with presence are absent", async () => {
  using lab = await serveLab();
  assert.deepEqual((await call(lab, "Echo", "")).json, {
    paid: false,
    count: 0,
    state: "NEW",
    orderId: "",
    total: "0",
    big: "0",
    ratio: 0,
    score: 0,
    blob: "",
    parts: [],
    byId: {},
  });
  const { json } = await call(lab, "Echo", '{"note":"","left":0,"part":{}}');
  assert.equal(json.note, "");
  assert.equal(json.left, 0);
  assert.deepEqual(json.part, { partName: "", size: 0 });
});

Deno.test("every encoding survives a round trip, from source and from a descriptor set", async () => {
  using lab = await serveLab();
  const part = { partName: "p", size: 0 };
  const same = {
    paid: true,
    count: -1,
    state: "DONE",
    big: "18446744073709551615",
    ratio: 0.1,
    score: "NaN",
    blob: "AP8=",
    parts: [part],
    byId: { "-9007199254740993": part },
    right: "r",
    at: "2031-05-06T07:00:00.500Z",
    wait: "3s",
    extra: { a: [1.5, null] },
    packed: { "@type": "type.googleapis.com/lab.v1.Part", ...part },
    wrapped: "7",
  };
  const message = `{"order_id":"o","total":9007199254740993,${JSON.stringify(same).slice(1)}`;
  const fromSet = methodsOf(decodeDescriptorSet(LAB_DESCRIPTORS, "lab.protoset")).get("lab.v1.Lab/Echo");
  for (const rest of [{}, { method: fromSet }]) {
    assert.deepEqual((await call(lab, "Echo", message, rest)).json, {
      ...same,
      orderId: "o",
      total: "9007199254740993",
    });
  }
});

Deno.test("metadata goes out, and headers and trailers come back", async () => {
  using lab = await serveLab();
  const reply = await call(lab, "Echo", "{}", { metadata: [["X-Tenant", "eu"], ["trace-bin", "AP8="]] });
  assert.equal(reply.headers["x-seen"], "eu");
  assert.equal(reply.trailers["trace-bin"], "AP8=");
  await assert.rejects(call(lab, "Echo", "{}", { metadata: [["x", "a\nb"]] }), /printable ASCII/);
});

Deno.test("a detail of an unknown type does not hide a standard one", async () => {
  using lab = await serveLab();
  const { json } = await call(lab, "Refuse", "{}");
  assert.deepEqual(json, {
    code: "INVALID_ARGUMENT",
    message: "no good",
    details: [
      { "@type": "type.googleapis.com/other.Mystery", value: "CAE=" },
      {
        "@type": "type.googleapis.com/google.rpc.BadRequest",
        fieldViolations: [{ field: "total", description: "too low" }],
      },
    ],
  });
});

Deno.test("a stream is read until it ends, fails or meets a bound", async () => {
  using lab = await serveLab();
  const read = async (message, stream) => {
    const { code, json } = await call(lab, "Count", message, { stream });
    return [code, json.messages.length];
  };
  assert.deepEqual(await read('{"count":200}'), ["OK", 200]);
  assert.deepEqual(await read('{"count":5,"paid":true}', { max: 3 }), ["OK", 3]);
  assert.deepEqual(await read('{"paid":true}', { timeoutMs: 50 }), ["OK", 0]);
  assert.deepEqual(await read('{"count":1,"state":"DONE"}'), ["ABORTED", 1]);
});

Deno.test("a call with no answer says why", async () => {
  const lab = await serveLab();
  await assert.rejects(call(lab, "Hang", "{}", { timeoutMs: 100 }), { code: "timeout" });
  await assert.rejects(call(lab, "Hang", "{}", { signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
  await assert.rejects(call({ target: lab.target.replace("grpc", "grpcs") }, "Echo", "{}"), { code: "tls" });
  lab[Symbol.dispose]();
  closeGrpc();
  await assert.rejects(call(lab, "Count", "{}", { stream: { timeoutMs: 5000 } }), { code: "connection-refused" });
  await assert.rejects(call({ target: "grpc://localhost" }, "Echo", "{}"), /needs a port/);
});

Deno.test("reflection falls back to v1alpha", async () => {
  using lab = await serveLab();
  const set = await reflect({ target: lab.target, timeoutMs: 10_000 });
  assert.deepEqual([...methodsOf(decodeDescriptorSet(set, "reflected")).keys()], [...methods.keys()]);
});

Deno.test("a bad message, source or descriptor set names the place", () => {
  const { request } = methods.get("lab.v1.Lab/Echo");
  assert.throws(() => encodeMessage(request, '{"parts":[{"sise":1}]}'), /"parts.0.sise" \(did you mean "size"\?\)/);
  assert.throws(() => encodeMessage(request, '{"total":"x"}'), /total: invalid integer/);
  assert.throws(() => encodeMessage(request, '{"blob":"a b"}'), /must be base64/);
  const atLine = (line) => (thrown) => positionOf(thrown.diagnostics[0].span).line === line;
  assert.throws(
    () => parseProto({ path: "/a.proto", text: 'syntax = "proto3";\nmessage A {\n  string a = ;\n}' }),
    atLine(3),
  );
  assert.throws(
    () => parseProto({ path: "/a.proto", text: 'syntax = "proto3";\nmessage A { Gone a = 1; }' }),
    atLine(2),
  );
  assert.throws(
    () => decodeDescriptorSet(LAB_DESCRIPTORS.subarray(0, 90), "cut.protoset"),
    /cut.protoset .* corrupt at byte \d+ of 90/,
  );
});

Deno.test("a descriptor set loads without the file that its options extend", () => {
  const set = descriptor.FileDescriptorSet.decode(LAB_DESCRIPTORS);
  const extension = [{ name: "note", number: 5000, label: 1, type: 9, extendee: ".google.protobuf.MethodOptions" }];
  set.file.push({ name: "notes.proto", package: "notes", dependency: ["google/protobuf/descriptor.proto"], extension });
  const bytes = descriptor.FileDescriptorSet.encode(set).finish();
  assert.deepEqual([...methodsOf(decodeDescriptorSet(bytes, "set")).keys()], [...methods.keys()]);
});
