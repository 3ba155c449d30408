/** gRPC calls. Import this module lazily, since it loads grpc-js. */
export { callGrpc } from "./call.ts";
export { closeGrpc } from "./channel.ts";
export { reflect } from "./reflection.ts";
export { sendGrpc } from "./send.ts";
