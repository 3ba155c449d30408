// A client for the sandbox that checks each response against the OpenAPI file, with ajv.
import assert from "node:assert/strict";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import grpc from "@grpc/grpc-js";
import { load } from "js-yaml";
import protobuf from "protobufjs";
import { startSandbox } from "../../lib/sandbox/mod.ts";
import { SHOP_PROJECT } from "../../lib/sandbox/project.ts";

const spec = load(SHOP_PROJECT["openapi.yaml"]);
const ajv = formats.default(new Ajv({ strict: false })).addSchema({ components: spec.components }, "spec");

export const OPERATIONS = Object.fromEntries(
  Object.entries(spec.paths).flatMap(([path, item]) =>
    ["get", "post", "delete"].filter((m) => item[m]).map((method) => [item[method].operationId, {
      ...item[method],
      servers: item.servers,
      path,
      method: method.toUpperCase(),
    }])
  ),
);

function finding(operation, status, body) {
  if (status === 500) return "server-error";
  const response = operation.responses[status]?.$ref.split("/").at(-1);
  if (!response) return "undocumented-status";
  const schema = spec.components.responses[response].content?.["application/json"].schema.$ref;
  return (schema ? ajv.validate(`spec${schema}`, body) : body === undefined) ? undefined : "schema-violation";
}

const root = protobuf.Root.fromJSON(protobuf.common.get("google/protobuf/timestamp.proto"));
protobuf.parse(SHOP_PROJECT["payments.proto"], root);
const { methods } = root.resolveAll().lookupService("Payments");

export async function openShop(options = {}) {
  const sandbox = await startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: false, latency: 0, ...options });
  const channel = sandbox.grpcUrl && new grpc.Client(new URL(sandbox.grpcUrl).host, grpc.credentials.createInsecure());
  const login = async (form = "grant_type=client_credentials&client_id=aat-shop&client_secret=aat-shop-secret") =>
    await (await fetch(`${sandbox.shopUrl}/oauth/token`, { method: "POST", body: new URLSearchParams(form) })).json();
  const shop = {
    ...sandbox,
    login,
    token: (await login()).access_token,
    region: "us",
    admin: async (path) => await (await fetch(`${sandbox.shopUrl}/admin/${path}`)).json(),

    /** Sends anything, and says what a fuzzer would find in the answer. */
    async send(operationId, input = {}, { headers, raw } = {}) {
      const operation = OPERATIONS[operationId];
      const rest = { ...input };
      let path = operation.path.replace(/\{(\w+)\}/, (_, name) => (delete rest[name], input[name]));
      if (operation.method === "GET") path += `?${new URLSearchParams(rest)}`;
      const origin = operation.servers ? sandbox.paymentsUrl : sandbox.shopUrl;
      const response = await fetch(`${origin}/${shop.region}/v1${path}`, {
        method: operation.method,
        headers: {
          "authorization": `Bearer ${shop.token}`,
          "x-api-key": "pay-demo-key",
          "content-type": "application/json",
          ...headers,
        },
        body: operation.requestBody && (raw ?? JSON.stringify(rest)),
      }).catch(() => undefined);
      if (!response) return { finding: "no-response" };
      const text = await response.text();
      const { status } = response;
      const body = text ? JSON.parse(text) : undefined;
      return { status, body, headers: response.headers, finding: finding(operation, status, body) };
    },

    /** The body of a success, or `status CODE` of a refusal. Either must match the OpenAPI file. */
    async call(...request) {
      const { status, body, finding } = await shop.send(...request);
      assert.equal(finding, undefined, `${request[0]}: ${status} ${JSON.stringify(body)}`);
      return status < 400 ? body : `${status} ${body.error.code}`;
    },

    /** Runs a purchase up to `operationId`, and gives valid input for that operation. */
    async reach(operationId) {
      const made = {};
      const flow = {
        createCart: () => ({ customerEmail: "a@example.com", customerName: "A" }),
        addItem: ({ cartId }) => ({ cartId, sku: "SKU-1001", quantity: 2 }),
        applyCoupon: ({ cartId }) => ({ cartId, code: "SAVE10" }),
        checkoutCart: ({ cartId }) => ({ cartId, shippingTier: "express", deliveryDate: "2030-02-28", note: "n" }),
        chargePayment: ({ orderId, total }) => ({ orderId, amount: total, method: "paypal", reference: "r" }),
        shipOrder: ({ orderId }) => ({ orderId, parcels: 1, weightGrams: 900 }),
        deliverShipment: ({ shipmentId }) => ({ shipmentId, signedBy: "A" }),
        returnOrder: ({ orderId }) => ({ orderId, skus: ["SKU-1001"] }),
        refundPayment: ({ paymentId }) => ({ paymentId, amount: 100 }),
      };
      if (operationId === "cancelOrder") return { orderId: (await shop.reach("shipOrder")).orderId, reason: "r" };
      if (!flow[operationId]) return {};
      for (const [id, input] of Object.entries(flow)) {
        if (id === operationId) return input(made);
        Object.assign(made, await shop.call(id, input(made)));
      }
    },

    /** A unary call gives a promise of its message or its error; a streaming one gives the stream. */
    rpc(name, message, key = "pay-demo-key") {
      const { resolvedRequestType: I, resolvedResponseType: O, responseStream } = methods[name];
      const request = [
        `/shop.v1.Payments/${name}`,
        (value) => value instanceof Uint8Array ? value : I.encode(I.fromObject(value)).finish(),
        (bytes) => O.toObject(O.decode(bytes), { longs: Number, enums: String }),
        message,
        grpc.Metadata.fromHttp2Headers({ "x-api-key": key }),
      ];
      if (responseStream) return channel.makeServerStreamRequest(...request);
      return new Promise((resolve) => channel.makeUnaryRequest(...request, (error, reply) => resolve(error ?? reply)));
    },

    async [Symbol.asyncDispose]() {
      channel?.close();
      await sandbox.close();
    },
  };
  return shop;
}
