/** grpc-js. This is the only module of the transport that imports it. */
import "../../core/require.ts";

export * as grpc from "@grpc/grpc-js";
export { connectivityState, Metadata, type StatusObject } from "@grpc/grpc-js";
