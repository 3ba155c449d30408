// A collection as a team would write one, and the API that it tests.
import { reply, serve } from "../support/mod.ts";

export function item(name, method, url, { test, before, ...request } = {}) {
  const scripts = Object.entries({ test, prerequest: before }).filter(([, script]) => script);
  return {
    name,
    request: { method, url, ...request },
    event: scripts.map(([listen, script]) => ({ listen, script: { exec: script.split("\n") } })),
  };
}

export const rawJson = (raw) => ({ mode: "raw", raw, options: { raw: { language: "json" } } });

const LOG_IN = item("Log in", "POST", "{{baseUrl}}/login", {
  auth: { type: "noauth" },
  body: rawJson('{"user": "{{user}}", "password": "pass-4711-word"}'),
  test: `pm.test("logged in", () => pm.response.to.have.status(200));
    if (pm.response.code === 200) pm.environment.set("token", pm.response.json().token);`,
});

const CREATE = item("Create a lamp", "POST", "{{baseUrl}}/lamps", {
  before: `pm.collectionVariables.set("serial", "lamp-" + pm.variables.replaceIn("{{$guid}}"));`,
  body: rawJson('{"serial": "{{serial}}", "price": 20, "tags": ["desk"]}'),
  test: `const { id, price, serial } = pm.response.json();
    pm.test("created", function () {
      pm.response.to.have.status("Created");
      pm.response.to.have.header("Location");
      pm.expect(price).to.be.a("number").and.to.be.within(19, 21);
      pm.expect(serial).to.eql(pm.collectionVariables.get("serial"));
      pm.expect(pm.response.responseTime).to.be.below(5000);
    });
    pm.environment.set("lampId", id);`,
});

const LIST = item("List", "GET", {
  host: ["{{baseUrl}}"],
  path: ["lamps"],
  query: [{ key: "q", value: "desk lamp" }, { key: "off", value: "1", disabled: true }],
}, {
  test: `var list = JSON.parse(responseBody);
    tests["not empty"] = list.length > 0;
    pm.test("shape", () => {
      list.forEach((lamp) => pm.expect(lamp).to.include.keys("id", "tags"));
      pm.expect(list.find((lamp) => lamp.id === pm.environment.get("lampId")).tags).to.include("desk");
      pm.response.to.have.jsonSchema({ type: "array", items: { required: ["price"] } });
    });`,
});

const ONE_LAMP = { host: ["{{baseUrl}}"], path: ["lamps", ":id"], variable: [{ key: "id", value: "{{lampId}}" }] };

export const SHOP_COLLECTION = {
  info: { name: "Lamp shop", schema: "https://schema.getpostman.com/json/collection/v2.1.0/collection.json" },
  auth: { type: "bearer", bearer: [{ key: "token", value: "{{token}}" }] },
  variable: [{ key: "baseUrl", value: "https://shop.example/v1" }, { key: "user", value: "clerk" }],
  item: [
    {
      name: "Health",
      item: [
        item("No entry", "GET", "{{baseUrl}}/lamps", {
          auth: { type: "noauth" },
          test: `pm.test("refused", () => { pm.response.to.be.clientError; });`,
        }),
      ],
    },
    { name: "Auth", item: [LOG_IN] },
    {
      name: "Lamps",
      item: [CREATE, LIST, {
        name: "Removal",
        item: [
          item("Delete", "DELETE", ONE_LAMP, {
            test: `pm.test("ok", () => pm.expect(pm.response.code).to.be.oneOf([200, 204]));`,
          }),
          item("Gone", "GET", ONE_LAMP, { test: `tests["gone"] = responseCode.code === 404;` }),
        ],
      }],
    },
  ],
};

/** `fault` names the one thing that it does wrong, if any. */
export function serveShop(fault) {
  let lamps = [];
  const server = serve(({ method, url: { pathname }, json, headers }) => {
    if (pathname === "/v1/login") {
      return json.password === "pass-4711-word" ? { token: "token-of-clerk" } : reply(401, {});
    }
    if (headers.get("authorization") !== "Bearer token-of-clerk" && fault !== "open door") return reply(401, {});
    if (method === "POST") {
      lamps.push({ id: 7, ...json, ...fault === "price" && { price: 25 } });
      return reply(201, lamps.at(-1), { Location: "/v1/lamps/7" });
    }
    if (pathname === "/v1/lamps") {
      return lamps.map((lamp) => (fault === "missing field" ? { ...lamp, price: undefined } : lamp));
    }
    if (method === "DELETE" && fault !== "not deleted") lamps = [];
    return method === "DELETE" ? reply(204) : lamps.at(0) ?? reply(404, {});
  });
  return Object.assign(server, { reset: () => lamps = [] });
}
