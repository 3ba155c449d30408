/** Decides what answers an HTTP request: an open endpoint, or an operation of the OpenAPI file. */
import { isObject, own, tryParseJson } from "../core/json.ts";
import { type Region, REGIONS } from "./catalogue.ts";
import { FAULTS } from "./faults.ts";
import type { Reply } from "./operation.ts";
import { Refusal } from "./refusal.ts";
import { readInput, type Received } from "./request.ts";
import { openapi, ROUTES, type Service } from "./routes.ts";
import type { Shop } from "./shop.ts";

type Endpoints = Record<string, (shop: Shop, request: Received) => Reply>;

const ON_BOTH: Endpoints = {
  "GET /healthz": () => ({ status: 200, body: { status: "ok" } }),
  "GET /openapi.yaml": () => ({ status: 200, body: openapi, headers: { "content-type": "application/yaml" } }),
};

/** A token request is a form, or JSON for clients that can send nothing else. */
function fieldsOf(text: string): URLSearchParams {
  const json = tryParseJson(text);
  return new URLSearchParams(isObject(json) ? Object.entries(json).map(([name, value]) => [name, `${value}`]) : text);
}

const OPEN: Record<Service, Endpoints> = {
  payments: ON_BOTH,
  shop: {
    ...ON_BOTH,
    "POST /oauth/token": ({ access }, { text, header }) => access.grant(fieldsOf(text), header("authorization")),
    "GET /admin/state": ({ store }) => ({ status: 200, body: store.state() }),
    "GET /admin/faults": ({ settings, strikes }) => ({
      status: 200,
      body: (settings.bugs ? FAULTS : []).map(({ id, description, operationId }) => (
        { id, description, operationId, strikes: strikes.get(id) ?? 0 }
      )),
    }),
    "POST /admin/reset": ({ store, access, strikes }) => {
      store.reset();
      access.reset();
      strikes.clear();
      return { status: 204 };
    },
  },
};

export async function route(shop: Shop, service: Service, request: Received): Promise<Reply> {
  const open = own(OPEN[service], `${request.method} ${request.path}`);
  if (open) return open(shop, request);
  const [, region = "", path] = /^\/([^/]*)\/v1(\/.*)$/s.exec(request.path) ?? [];
  if (!Object.hasOwn(REGIONS, region)) throw new Refusal(404, "REGION_NOT_FOUND", "paths start with /us/v1 or /eu/v1");
  const candidates = ROUTES.filter((candidate) => candidate.service === service && candidate.pattern.test(path));
  if (candidates.length === 0) throw new Refusal(404, "ROUTE_NOT_FOUND", `the ${service} port has no such path`);
  const found = candidates.find(({ method }) => method === request.method);
  if (!found) {
    const allow = candidates.map(({ method }) => method).join(", ");
    throw Object.assign(new Refusal(405, "METHOD_NOT_ALLOWED", `this path takes ${allow}`), { headers: { allow } });
  }
  const session = service === "shop"
    ? shop.access.byToken(request.header("authorization"))
    : shop.access.byKey(request.header("x-api-key"));
  const { operationId } = found;
  return await shop.answer({ operationId, region: region as Region, session, ...readInput(found, path, request) });
}
