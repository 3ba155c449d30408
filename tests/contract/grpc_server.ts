/** A gRPC server for tests, written against protobufjs directly so that it shares no mapping code with the client. */
import * as grpc from "@grpc/grpc-js";
import { Buffer } from "node:buffer";
import protobuf from "protobufjs";
import descriptor from "protobufjs/ext/descriptor.js";

export const LAB_PROTO = `syntax = "proto3";
package lab.v1;
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
service Lab {
  // Returns what it is sent.
  rpc Echo(Sample) returns (Sample);
  rpc Refuse(Sample) returns (Sample);
  rpc Hang(Sample) returns (Sample);
  rpc Count(Sample) returns (stream Sample);
  rpc Upload(stream Sample) returns (Sample);
}
enum State { NEW = 0; DONE = 1; }
message Part { string part_name = 1; int32 size = 2; }
message Sample {
  bool paid = 1; int32 count = 2; State state = 3; string order_id = 4; int64 total = 5; uint64 big = 6;
  float ratio = 7; double score = 8; bytes blob = 9; optional string note = 10; Part part = 11;
  repeated Part parts = 12; map<int64, Part> by_id = 13; oneof choice { int32 left = 14; string right = 15; }
  google.protobuf.Timestamp at = 16; google.protobuf.Duration wait = 17; google.protobuf.Struct extra = 18;
  google.protobuf.Any packed = 19; google.protobuf.Int64Value wrapped = 20;
}`;

const root = new protobuf.Root();
for (const name of ["any", "duration", "struct", "timestamp", "wrappers"]) {
  root.addJSON(protobuf.common.get(`google/protobuf/${name}.proto`).nested);
}
protobuf.parse(LAB_PROTO, root);
const Sample = root.resolveAll().lookupType("lab.v1.Sample");

export const LAB_DESCRIPTORS = descriptor.FileDescriptorSet.encode(root.toDescriptor("proto3")).finish();

/** One length-delimited field. */
function field(id, ...content) {
  const bytes = Buffer.concat(content.map((part) => Buffer.from(part)));
  return Buffer.from(protobuf.Writer.create().uint32(id << 3 | 2).bytes(bytes).finish());
}

const DETAILS = Buffer.concat([
  field(3, field(1, "type.googleapis.com/other.Mystery"), field(2, [8, 1])),
  field(
    3,
    field(1, "type.googleapis.com/google.rpc.BadRequest"),
    field(2, field(1, field(1, "total"), field(2, "too low"))),
  ),
]);

const HANDLERS = {
  "lab.v1.Lab/Echo"(call, request) {
    call.sendMetadata(grpc.Metadata.fromHttp2Headers({ "x-seen": call.metadata.get("x-tenant")[0] ?? "none" }));
    call.write(request);
    const trailers = new grpc.Metadata();
    trailers.set("trace-bin", call.metadata.get("trace-bin")[0] ?? Buffer.from("t"));
    call.end(trailers);
  },
  "lab.v1.Lab/Refuse"(call) {
    const metadata = new grpc.Metadata();
    metadata.set("grpc-status-details-bin", DETAILS);
    call.emit("error", { code: grpc.status.INVALID_ARGUMENT, details: "no good", metadata });
  },
  "lab.v1.Lab/Hang"() {},
  /** Sends `count` messages; then ends, fails if `state` is DONE, or stays open if `paid`. */
  "lab.v1.Lab/Count"(call, request) {
    const { count, paid, state } = Sample.decode(request);
    for (let n = 1; n <= count; n++) call.write(Sample.encode({ count: n }).finish());
    if (state) call.emit("error", { code: grpc.status.ABORTED, details: "cut short" });
    else if (!paid) call.end();
  },
  "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"(call, request) {
    const files = descriptor.FileDescriptorSet.decode(LAB_DESCRIPTORS).file
      .map((file) => field(1, descriptor.FileDescriptorProto.encode(file).finish()));
    call.write(request[0] >> 3 === 7 ? field(6, field(1, field(1, "lab.v1.Lab"))) : field(4, ...files));
    call.end();
  },
};

/** Answers, once the client has half-closed, with the sum of each message's `count`. */
function upload(call) {
  let count = 0;
  call.on("data", (request) => count += Sample.decode(request).count);
  call.on("end", () => {
    call.write(Sample.encode({ count }).finish());
    call.end();
  });
}

export async function serveLab() {
  const server = new grpc.Server();
  for (const [name, handle] of Object.entries(HANDLERS)) {
    const handler = (call) => call.once("data", (request) => handle(call, request));
    server.register(`/${name}`, handler, (bytes) => Buffer.from(bytes), (bytes) => bytes, "bidi");
  }
  server.register("/lab.v1.Lab/Upload", upload, (bytes) => Buffer.from(bytes), (bytes) => bytes, "bidi");
  const port = await new Promise((resolve, reject) =>
    server.bindAsync(
      "127.0.0.1:0",
      grpc.ServerCredentials.createInsecure(),
      (error, port) => error ? reject(error) : resolve(port),
    )
  );
  return { target: `grpc://127.0.0.1:${port}`, [Symbol.dispose]: () => server.forceShutdown() };
}
