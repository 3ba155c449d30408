/** The protobuf side of the payments service: its messages, and refusals as gRPC statuses. */
import { Buffer } from "node:buffer";
import grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";
import source from "../../examples/shop/payments.proto" with { type: "text" };
import type { Input } from "./operation.ts";
import { invalid, refusalOf } from "./refusal.ts";

/** The same on the wire as google.rpc.Status and google.rpc.BadRequest. */
const ERROR_MESSAGES = `syntax = "proto3";
  message Status { int32 code = 1; string message = 2; repeated Detail details = 3; }
  message Detail { string type_url = 1; BadRequest value = 2; }
  message BadRequest { repeated Violation violations = 1; }
  message Violation { string field = 1; string description = 2; }`;

const root = new protobuf.Root().loadSync("google/protobuf/timestamp.proto");
for (const text of [source, ERROR_MESSAGES]) protobuf.parse(text, root);
root.resolveAll();

export const METHODS: Record<string, protobuf.Method> = root.lookupService("shop.v1.Payments").methods;

/** A message of the service, by the name that a method has for it. */
export function typeNamed(name: string): protobuf.Type {
  return root.lookupService("shop.v1.Payments").lookupType(name);
}

export function encode(type: protobuf.Type, value: object): Buffer {
  return Buffer.from(type.encode(type.fromObject(value)).finish());
}

/** Fields that were not sent stay absent. */
export function decode(type: protobuf.Type, bytes: Uint8Array): Input {
  try {
    return type.toObject(type.decode(bytes), { longs: Number });
  } catch {
    throw invalid({ field: "", description: `is not a ${type.name}` });
  }
}

const CODES: Record<number, grpc.status> = {
  400: grpc.status.INVALID_ARGUMENT,
  401: grpc.status.UNAUTHENTICATED,
  402: grpc.status.FAILED_PRECONDITION,
  404: grpc.status.NOT_FOUND,
  409: grpc.status.FAILED_PRECONDITION,
  422: grpc.status.FAILED_PRECONDITION,
};

/** The shop's own error code travels in the trailer `x-error-code`. */
export function statusOf(thrown: unknown): grpc.StatusObject {
  const refusal = refusalOf(thrown);
  const { message } = refusal;
  const code = CODES[refusal.status] ?? grpc.status.INTERNAL;
  const metadata = new grpc.Metadata();
  metadata.set("x-error-code", refusal.code);
  if (refusal.violations.length > 0) {
    const violations = refusal.violations.map(({ field, description }) => (
      { field: field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), description }
    ));
    const details = [{ typeUrl: "type.googleapis.com/google.rpc.BadRequest", value: { violations } }];
    metadata.set("grpc-status-details-bin", encode(root.lookupType(".Status"), { code, message, details }));
  }
  return { code, details: message, metadata };
}
