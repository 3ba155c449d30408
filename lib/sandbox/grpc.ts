/** The payments service over gRPC. It follows the rules of the HTTP one, and serves both regions. */
import type { Buffer } from "node:buffer";
import grpc from "@grpc/grpc-js";
import type { Listener } from "./http.ts";
import { decode, encode, METHODS, statusOf, typeNamed } from "./messages.ts";
import type { Input, Session } from "./operation.ts";
import { invalid } from "./refusal.ts";
import { ROUTES } from "./routes.ts";
import { violationsOf } from "./schema.ts";
import type { Shop } from "./shop.ts";

type Incoming = { request: Buffer; metadata: grpc.Metadata };

function admit(shop: Shop, name: string, { request, metadata }: Incoming): { session: Session; input: Input } {
  const session = shop.access.byKey(metadata.get("x-api-key")[0]);
  return { session, input: decode(typeNamed(METHODS[name].requestType), request) };
}

function refuse(shop: Shop, name: string, thrown: unknown): grpc.StatusObject {
  const status = statusOf(thrown);
  shop.settings.log(`grpc ${name} ${grpc.status[status.code]}`);
  return status;
}

function unary(shop: Shop, name: string, operationId: string): grpc.handleUnaryCall<Buffer, object> {
  const schema = ROUTES.find((route) => route.operationId === operationId)?.requestBody?.content["application/json"]
    .schema;
  if (!schema) throw new Error(`the shop's description gives ${operationId} no JSON body`);
  return async (call, respond) => {
    try {
      const { session, input } = admit(shop, name, call);
      const { orders, payments } = shop.store;
      const owner = orders.rows.get(input.orderId as string) ?? payments.rows.get(input.paymentId as string);
      const region = owner?.region ?? "us";
      const violations = violationsOf(schema, input);
      const { body } = await shop.answer({ operationId, grpc: true, region, session, input, violations });
      shop.settings.log(`grpc ${name} OK`);
      respond(null, body as object);
    } catch (thrown) {
      respond(refuse(shop, name, thrown));
    }
  };
}

function watchPayment(shop: Shop, call: grpc.ServerWritableStream<Buffer, object>): void {
  const { payments, watchers } = shop.store;
  try {
    const paymentId = admit(shop, "WatchPayment", call).input.paymentId as string | undefined;
    if (!paymentId) throw invalid({ field: "paymentId", description: "is required" });
    const { events } = payments.get(paymentId);
    let sent = 0;
    const catchUp = (): void => {
      for (const { time, ...event } of events.slice(sent)) {
        call.write({ ...event, time: { seconds: Math.floor(time / 1000), nanos: time % 1000 * 1e6 } });
      }
      sent = events.length;
      if (payments.rows.has(paymentId)) return;
      watchers.delete(catchUp);
      call.end();
    };
    watchers.add(catchUp);
    call.on("cancelled", () => watchers.delete(catchUp));
    shop.settings.log("grpc WatchPayment OK");
    catchUp();
  } catch (thrown) {
    call.emit("error", refuse(shop, "WatchPayment", thrown));
  }
}

/** `host` is as in a URL: an IPv6 address has brackets. */
export async function listenGrpc(shop: Shop, host: string, port: number): Promise<Listener> {
  const handlers: Record<string, grpc.UntypedHandleCall> = {
    Charge: unary(shop, "Charge", "chargePayment"),
    Refund: unary(shop, "Refund", "refundPayment"),
    WatchPayment: (call: grpc.ServerWritableStream<Buffer, object>) => watchPayment(shop, call),
  };
  const server = new grpc.Server();
  for (const [name, method] of Object.entries(METHODS)) {
    const serialize = (value: object): Buffer => encode(typeNamed(method.responseType), value);
    const kind = method.responseStream ? "serverStream" : "unary";
    // Handlers decode for themselves: a failure in the library's decoding step would be answered with INTERNAL.
    server.register(`/shop.v1.Payments/${name}`, handlers[name], serialize, (bytes: Buffer) => bytes, kind);
  }
  // The library reports a port that is taken on stderr, and in its own words.
  Deno.listen({ hostname: host.replace(/^\[|\]$/g, ""), port }).close();
  const bound = await new Promise<number>((resolve, reject) =>
    server.bindAsync(
      `${host}:${port}`,
      grpc.ServerCredentials.createInsecure(),
      (failure, chosen) => failure ? reject(failure) : resolve(chosen),
    )
  );
  return { port: bound, close: () => Promise.resolve(server.forceShutdown()) };
}
