import assert from "node:assert/strict";
import { Folder, reply, serve } from "../support/mod.ts";

/** An API whose ids and tokens differ with `seed`, and which refuses any that it did not give out. */
function serveNotes(seed, { isBroken = false } = {}) {
  const given = {
    token: `tok-${seed}-abcdef`,
    csrf: `csrf-${seed}-abcdef`,
    session: `sess-${seed}-abcdef`,
    note: seed,
    tag: seed + 1,
    etag: `"v${seed}-abcdef"`,
  };
  return serve(({ method, url: { pathname, searchParams }, headers, json, body }) => {
    if (pathname === "/login" && method === "GET") {
      return reply(200, `<form><input type="hidden" name="_csrf" value="${given.csrf}">`, {
        "Content-Type": "text/html",
      });
    }
    if (pathname === "/login") {
      const isRight = body === `_csrf=${given.csrf}&password=open-sesame-1`;
      return isRight
        ? reply(200, { access_token: given.token }, { "Set-Cookie": `s=${given.session}` })
        : reply(403, {});
    }
    if (headers.get("authorization") !== `Bearer ${given.token}` || headers.get("cookie") !== `s=${given.session}`) {
      return reply(401, {});
    }
    if (pathname === "/tags") return reply(201, undefined, { Location: `/tags/${given.tag}` });
    if (pathname === "/notes" && method === "POST") {
      return json.tagId === given.tag ? reply(201, { id: given.note, ...json }, { ETag: given.etag }) : reply(422, {});
    }
    if (pathname === "/notes") {
      return searchParams.get("note_id") === `${given.note}` && searchParams.get("page") === "1" && !isBroken
        ? []
        : reply(400, {});
    }
    return reply(pathname === `/notes/${given.note}` && headers.get("if-match") === given.etag ? 204 : 404);
  });
}

/** Clicks through the API as a browser would, and gives the HAR. */
async function record(server) {
  const entries = [];
  const pairs = (headers) => [...new Headers(headers)].map(([name, value]) => ({ name, value }));
  async function call(method, path, headers = {}, body) {
    const response = await fetch(server.url + path, { method, headers, body });
    const text = await response.text();
    entries.push({
      request: {
        method,
        url: server.url + path,
        headers: pairs({ ...headers, "sec-fetch-mode": "cors" }),
        postData: body && { text: body },
      },
      response: {
        status: response.status,
        headers: pairs(response.headers),
        content: { mimeType: response.headers.get("content-type") ?? "", text: btoa(text), encoding: "base64" },
      },
    });
    return { headers: response.headers, text };
  }
  const [, csrf] = /value="(.*)"/.exec((await call("GET", "/login")).text);
  const login = await call(
    "POST",
    "/login",
    { "content-type": "application/x-www-form-urlencoded" },
    `_csrf=${csrf}&password=open-sesame-1`,
  );
  const own = {
    authorization: `Bearer ${JSON.parse(login.text).access_token}`,
    cookie: login.headers.get("set-cookie"),
  };
  const tagId = Number((await call("POST", "/tags", own)).headers.get("location").split("/")[2]);
  const note = await call(
    "POST",
    "/notes",
    { ...own, "content-type": "application/json" },
    JSON.stringify({ title: "Milk {{x}}", stars: 1, tagId }),
  );
  const { id } = JSON.parse(note.text);
  await call("GET", `/notes?note_id=${id}&page=1`, own);
  await call("DELETE", `/notes/${id}`, { ...own, "if-match": note.headers.get("etag") });
  const other = (method, url, mimeType, headers = []) => ({
    request: { method, url, headers },
    response: { status: 200, content: { mimeType } },
  });
  entries.push(
    other("GET", `${server.url}/app.js`, "text/javascript"),
    other("OPTIONS", `${server.url}/notes`, "", [{ name: "Access-Control-Request-Method", value: "POST" }]),
    other("POST", "https://tracker.example/collect", "application/json"),
  );
  return JSON.stringify({ log: { entries } });
}

Deno.test("a recording becomes a plan that passes where ids and tokens differ, and cleans up after a failure", async () => {
  await using recorded = serveNotes(1);
  await using fresh = serveNotes(40);
  await using broken = serveNotes(50, { isBroken: true });
  const responses = { 201: { description: "made" } };
  const api = {
    openapi: "3.0.3",
    info: { title: "", version: "1" },
    paths: { "/tags": { post: { operationId: "makeTag", responses } } },
  };
  using folder = new Folder({ "notes.har": await record(recorded), "api.yaml": api });
  const { stdout } = await folder.aat(`generate --har notes.har --oas api.yaml --project out --server ${fresh.url}`);
  assert.match(
    stdout,
    /1 × static file\n.*1 × preflight\n.*1 × request to https:\/\/tracker.example\nMatched 1 of 6 requests/,
  );
  assert.match(stdout, /PASSWORD: the field password/);
  const plan = folder.read("out/plans/notes.yaml");
  assert.doesNotMatch(plan, /abcdef|sesame|sec-fetch/);
  assert.match(plan, /id: makeTag[^]*body.title == "Milk /);
  const env = { PASSWORD: "open-sesame-1" };
  const passed = await folder.aat("run plan notes --manifest out", { env });
  assert.equal(passed.code, 0, passed.output + plan);
  assert.equal(fresh.requests.length, 6);
  assert.deepEqual(fresh.requests[3].json, { title: "Milk {{x}}", stars: 1, tagId: 41 });
  const failed = await folder.aat(`run plan notes --manifest out --base-url ${broken.url}`, { env });
  assert.equal(failed.code, 1);
  assert.equal(broken.calls.at(-1), "DELETE /notes/50");
});

Deno.test("a file that is no recording is refused by its cause", async () => {
  const cases = {
    "a.har": ['{"item": []}', /no log.entries/],
    "b.har": ['{"log": {"entries": [{}]}}', /entry 1 of b.har/],
    "c.har": ['{"log": {"entries": []}}', /no request/],
  };
  using folder = new Folder(Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [name, text])));
  for (const [name, [, said]] of Object.entries(cases)) {
    assert.match((await folder.aat(`generate --har ${name} --project out`)).stderr, said);
  }
});
