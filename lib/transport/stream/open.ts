/** Opens the kind of stream that a request asks for. Each kind's code is loaded only when it is needed. */
import { isWebSocketUrl } from "../../request/url.ts";
import { headerValue, type Request, type SendContext } from "../message.ts";
import type { GrpcOpening } from "./grpc.ts";
import type { Opening } from "./stream.ts";

/** Throws as a `Send` does. The time limit covers the opening alone. */
export async function openStream(request: Request, context: SendContext, grpc?: GrpcOpening): Promise<Opening> {
  if (grpc) {
    const { openGrpcStream } = await import("./grpc.ts");
    return await openGrpcStream(request, context, grpc);
  }
  if (isWebSocketUrl(request.url) || headerValue(request.headers, "Upgrade")?.toLowerCase() === "websocket") {
    const { openWebSocket } = await import("./websocket.ts");
    return await openWebSocket(request, context);
  }
  const { openHttpStream } = await import("./http.ts");
  return await openHttpStream(request, context);
}
