// URLs, cookies, redirects, proxies and tokens, as the server sees them.
import assert from "node:assert/strict";
import { step } from "../suites/arazzo/project.ts";
import { reply, serve } from "../support/mod.ts";
import { Languages, parameter } from "./languages.ts";

const literal = (value) => ({ source: "literal", value });
const inOrder = (nodes) => ({ nodes, plans: { p: Object.keys(nodes).map((node) => ({ node })) } });
const proxied = ({ url }, direct) => ({ HTTP_PROXY: url, http_proxy: url, NO_PROXY: direct, no_proxy: direct });

Deno.test("a value is one query parameter or one segment, and what the author encoded is not encoded again", async (test) => {
  const moment = "2032-02-29T23:30+05:45 x&y#z";
  const id = "west/12?q";
  const encoded = "/blobs/c%20d?mac=p%2Bq%3D";
  await using server = serve(({ path }) => path === "/values" ? { moment, id } : {});
  const from = (name) => ({ default: { from: `values.${name}` } });
  using folder = new Languages(server, {
    aat: inOrder({
      values: { call: "GET /values", outputs: { moment: "string", id: "string" } },
      search: { call: "GET /search?since={{moment}}", inputs: { moment: from("moment") } },
      blob: { call: `GET ${encoded}` },
      tags: { call: "GET /notes/{{id}}/tags", inputs: { id: from("id") } },
    }),
    arazzo: {
      operations: {
        values: "GET /values",
        search: "GET /search",
        blob: `GET ${encoded}`,
        tags: "GET /notes/{id}/tags",
      },
      workflows: {
        main: [
          step("values", { outputs: { moment: "$response.body#/moment", id: "$response.body#/id" } }),
          step("search", { parameters: [parameter("query", "since", "$steps.values.outputs.moment")] }),
          step("blob"),
          step("tags", { parameters: [parameter("path", "id", "$steps.values.outputs.id")] }),
        ],
      },
    },
    spectest: {
      p: [
        { call: "/values", expect: 200, save: { moment: "body.moment", id: "body.id" } },
        ...["/search?since={{moment}}", encoded, "/notes/{{id}}/tags"].map((call) => ({ call, expect: 200 })),
      ],
    },
  });
  await folder.each(test, {}, ({ sent: [, search, blob, tags] }) => {
    assert.deepEqual([...search.url.searchParams], [["since", moment]]);
    assert.deepEqual(blob.path, encoded);
    assert.equal(tags.path, "/notes/west%2F12%3Fq/tags");
  });
});

Deno.test("two cookies share one header, and a multipart header gains the body's boundary", async (test) => {
  await using server = serve();
  const type = "multipart/form-data";
  using folder = new Languages(server, {
    aat: inOrder({
      upload: {
        call: "POST /upload",
        inputs: { theme: { default: "dark" }, page: { default: "4" } },
        headers: { "Content-Type": type, Cookie: "theme={{theme}}; page={{page}}" },
        multipart: { title: "minutes" },
      },
    }),
    arazzo: {
      operations: { upload: "POST /upload" },
      workflows: {
        main: [step("upload", {
          parameters: [
            parameter("header", "Content-Type", type),
            parameter("cookie", "theme", "dark"),
            parameter("cookie", "page", 4),
          ],
          requestBody: { payload: { title: "minutes" } },
        })],
      },
    },
  });
  await folder.each(test, {}, async ({ sent: [{ headers, body }], steps }) => {
    assert.equal(headers.get("cookie"), "theme=dark; page=4");
    assert.equal(Object.keys(steps[0].request.headers).filter((name) => /^cookie$/i.test(name)).length, 1);
    assert.deepEqual([...await new Response(body, { headers }).formData()], [["title", "minutes"]]);
  });
});

Deno.test("a redirect keeps Authorization on its own origin only, its cookie is kept where there is a jar, and NO_PROXY holds", async (test) => {
  await using elsewhere = serve();
  await using proxy = serve();
  const moves = { "/near": "/landing", "/far": `${elsewhere.url}/landing` };
  await using server = serve(({ path }) =>
    path in moves ? reply(302, "", { Location: moves[path], "Set-Cookie": "visit=v81" }) : {}
  );
  const names = ["near", "later", "far"];
  const Authorization = "Bearer pass-40f1d2";
  const calls = Object.fromEntries(names.map((name) => [name, `GET /${name}`]));
  using folder = new Languages(server, {
    aat: {
      ...inOrder(Object.fromEntries(names.map((name) => [name, { call: calls[name] }]))),
      env: { auth: { type: "bearer", credentials: { token: literal("pass-40f1d2") } }, settings: { cookies: true } },
    },
    arazzo: { operations: calls, workflows: { main: names.map((name) => step(name)) } },
    spectest: { p: names.map((name) => ({ call: calls[name], headers: { Authorization }, expect: 200 })) },
  });
  const flags = { arazzo: ["-H", `Authorization: ${Authorization}`] };
  await folder.each(test, { flags, env: proxied(proxy, "127.0.0.1") }, ({ sent }, language) => {
    const seen = ({ path, headers }) => [path, headers.get("authorization"), headers.get("cookie")];
    const cookie = language === "aat" ? "visit=v81" : null;
    assert.deepEqual(sent.slice(1, 3).map(seen), [["/landing", Authorization, cookie], [
      "/later",
      Authorization,
      cookie,
    ]]);
    assert.deepEqual(elsewhere.requests.splice(0).map(({ headers }) => headers.get("authorization")), [null]);
    assert.deepEqual(proxy.calls, []);
  });
});

/** Answers at once, and then sends a byte every 50 ms until the client leaves. */
function trickle() {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
  let open = true;
  const pull = async (controller) => {
    await pause();
    if (open) controller.enqueue(new Uint8Array([32]));
  };
  return new Response(new ReadableStream({ pull, cancel: () => void (open = false) }));
}

Deno.test("a body that keeps trickling in meets the request's timeout", async (test) => {
  await using server = serve(trickle);
  using folder = new Languages(server, {
    aat: { ...inOrder({ slow: { call: "GET /slow" } }), env: { settings: { requestTimeout: "400ms" } } },
    arazzo: { operations: { slow: "GET /slow" }, workflows: { main: [step("slow")] } },
  });
  await folder.each(test, { code: { aat: 2, arazzo: 1 }, flags: { arazzo: ["-t", "400ms"] } }, ({ steps }) => {
    assert.match(steps[0].error, /400ms/);
    assert.match(steps[0].errorCode, /timeout/i);
  });
});

Deno.test("a token that expired between two steps is replaced, and is asked for through the steps' proxy", async () => {
  await using server = serve();
  await using proxy = serve(({ path }, count) => {
    if (path === "/token") return { access_token: `ticket-number-${count}`, expires_in: 1 };
    return path === "/first" ? new Promise((resolve) => setTimeout(resolve, 1100, {})) : {};
  });
  const credentials = { clientId: literal("till"), clientSecret: literal("till-secret") };
  const auth = { type: "oauth2", tokenUrl: `${server.url}/token`, grantType: "client_credentials", credentials };
  const nodes = { first: { call: "GET /first" }, second: { call: "GET /second" } };
  using folder = new Languages(server, { aat: { ...inOrder(nodes), env: { auth } } });
  const { code, output, sent } = await folder.run("aat", [], { env: proxied(proxy, "") });
  assert.equal(code, 0, output);
  assert.deepEqual(sent, [], output);
  const asked = proxy.requests.map(({ path, headers }) => path === "/token" ? path : headers.get("authorization"));
  assert.deepEqual(asked, ["/token", "Bearer ticket-number-1", "/token", "Bearer ticket-number-3"]);
});
