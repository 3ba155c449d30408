/** The details of a failed call, which travel as a `google.rpc.Status` in a trailer. */
import type { Json } from "../../core/json.ts";
import { anyJson } from "./decode.ts";
import type { Root } from "./library.ts";
import { parseProto } from "./source.ts";

/** Servers send these whether or not the API's own descriptors mention them. */
const STANDARD = `syntax = "proto3"; package google.rpc; import "google/protobuf/duration.proto";
message Status { message Packed { string url = 1; bytes value = 2; } repeated Packed details = 3; }
message ErrorInfo { string reason = 1; string domain = 2; map<string, string> metadata = 3; }
message RetryInfo { google.protobuf.Duration retry_delay = 1; }
message DebugInfo { repeated string stack_entries = 1; string detail = 2; }
message QuotaFailure { message Violation { string subject = 1; string description = 2; } repeated Violation violations = 1; }
message PreconditionFailure {
  message Violation { string type = 1; string subject = 2; string description = 3; }
  repeated Violation violations = 1;
}
message BadRequest {
  message FieldViolation {
    string field = 1; string description = 2; optional string reason = 3; LocalizedMessage localized_message = 4;
  }
  repeated FieldViolation field_violations = 1;
}
message RequestInfo { string request_id = 1; string serving_data = 2; }
message ResourceInfo { string resource_type = 1; string resource_name = 2; string owner = 3; string description = 4; }
message Help { message Link { string description = 1; string url = 2; } repeated Link links = 1; }
message LocalizedMessage { string locale = 1; string message = 2; }`;

let standard: Root | undefined;

/** Reads the `grpc-status-details-bin` trailer. A detail that cannot be read does not hide the others. */
export function statusDetails(trailer: Uint8Array, api: Root): Json[] {
  const known = standard ??= parseProto({ path: "<google.rpc>", text: STANDARD });
  try {
    const status = known.lookupType("google.rpc.Status").decode(trailer) as unknown as {
      details: { url: string; value: Uint8Array }[];
    };
    return status.details.map(({ url, value }) => anyJson(url, Uint8Array.from(value), api, known));
  } catch {
    return [{ value: Uint8Array.from(trailer).toBase64() }];
  }
}
