// A failure of our own gRPC client, or of a proxy, is never shown as the server's status.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { constants, createServer } from "node:http2";
import { descriptor, protobuf } from "../../lib/contract/protobuf/library.ts";
import { decodeDescriptorSet, methodsOf } from "../../lib/contract/protobuf/mod.ts";
import { closeGrpc, reflect } from "../../lib/transport/grpc/mod.ts";
import { LAB_DESCRIPTORS } from "../contract/grpc_server.ts";
import { assertOutcomes, Project } from "../suites/graph/project.ts";
import { deadUrl } from "../support/mod.ts";

const GRPC = { ":status": 200, "content-type": "application/grpc" };

function withStatus(stream, status, ...frames) {
  stream.respond(GRPC, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": status }));
  stream.end(Buffer.concat(frames));
}

const ANSWERS = {
  Refuses: (stream) => withStatus(stream, "8"),
  Large: (stream) => withStatus(stream, "0", Buffer.of(0, 0, 0, 8, 0), Buffer.alloc(2048)),
  Empty: (stream) => withStatus(stream, "0"),
  Garbled: (stream) => withStatus(stream, "fine", Buffer.alloc(5)),
  Gateway: (stream) => stream.respond({ ":status": 503, server: "gate" }, { endStream: true }),
  Envoy: (stream) =>
    stream.respond({ ...GRPC, "grpc-status": "14", "grpc-message": "no healthy upstream" }, { endStream: true }),
  Reset: (stream) => stream.close(constants.NGHTTP2_ENHANCE_YOUR_CALM),
};

Deno.test("an expected gRPC failure passes only on a status that the server sent", async () => {
  const server = createServer().on("stream", (stream, headers) => {
    stream.on("error", () => {}).resume();
    ANSWERS[headers[":path"].split("/").at(-1)](stream);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const names = Object.keys(ANSWERS);
  const expectFailure = { status: ["RESOURCE_EXHAUSTED", "UNAVAILABLE", "INTERNAL", "UNKNOWN"] };
  const methods = names.map((name) => `rpc ${name}(M) returns (M);`).join(" ");
  const templates = names.map((name) => [
    `templates/${name}.yaml`,
    { adapter: name, protocol: "grpc", request: { rpc: `t.S/${name}` } },
  ]);
  using project = new Project(`grpc://127.0.0.1:${server.address().port}`, {
    nodes: {},
    plans: Object.fromEntries(names.map((node) => [node, [{ node, expectFailure }]])),
    files: {
      "t.proto": `syntax = "proto3"; package t; message M {} service S { ${methods} }`,
      "graph.yaml": {
        version: "1.0.0",
        proto: "t.proto",
        nodes: Object.fromEntries(names.map((name) => [name, { adapter: name, proto: `t.S/${name}` }])),
      },
      ...Object.fromEntries(templates),
    },
  });
  try {
    // The proxy is dead, so the calls arrive only if NO_PROXY is read as curl reads it.
    const env = { AAT_LIMIT_BODY_BYTES: "1000", grpc_proxy: deadUrl(), no_proxy: "", NO_PROXY: "*" };
    assertOutcomes(await project.runAll("", { env }), {
      Refuses: "passed",
      Large: /AAT_LIMIT_BODY_BYTES/,
      Empty: /sent 0 messages in reply to a unary call/,
      Garbled: /did not answer in gRPC/,
      Gateway: /did not answer in gRPC \(Received HTTP status code 503\)/,
      Envoy: /a proxy could not reach/,
      Reset: /broke off the call/,
    });
    await project.expect(2, "run plan Refuses", { env: { ...env, NO_PROXY: "" } });
  } finally {
    server.close();
  }
});

Deno.test("reflection goes on when the server lacks a file that its own imports only for options", async () => {
  const field = (number, bytes) => protobuf.Writer.create().uint32(number << 3 | 2).bytes(Buffer.from(bytes)).finish();
  const { file } = descriptor.FileDescriptorSet.decode(LAB_DESCRIPTORS);
  file.at(-1).dependency = [...file.at(-1).dependency, "notes/options.proto"];
  const files = Buffer.concat(file.map((one) => field(1, descriptor.FileDescriptorProto.encode(one).finish())));
  function answerTo(question) {
    if (question.includes("notes/options.proto")) return field(7, field(2, "no such file"));
    return question.includes("lab.v1") ? field(4, files) : field(6, field(1, field(1, "lab.v1.Lab")));
  }
  const server = createServer().on("stream", (stream) => {
    stream.on("error", () => {}).once("data", (question) => {
      const answer = answerTo(question);
      const prefix = Buffer.alloc(5);
      prefix.writeUInt32BE(answer.length, 1);
      withStatus(stream, "0", prefix, answer);
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    const set = await reflect({ target: `grpc://127.0.0.1:${server.address().port}`, timeoutMs: 10_000 });
    assert.ok(methodsOf(decodeDescriptorSet(set, "reflected")).has("lab.v1.Lab/Echo"));
  } finally {
    closeGrpc();
    server.close();
  }
});
