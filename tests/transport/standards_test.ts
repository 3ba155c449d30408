// HTTP and OAuth as their standards have them, and as servers bend them.
import assert from "node:assert/strict";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import { instantClock } from "../../lib/core/clock.ts";
import { Secrets } from "../../lib/core/secrets.ts";
import { authScheme } from "../../lib/transport/auth.ts";
import { Body } from "../../lib/transport/body.ts";
import { CookieJar } from "../../lib/transport/cookies.ts";
import { requestedWaitMs } from "../../lib/transport/message.ts";
import { isExempt } from "../../lib/transport/proxy.ts";
import { send } from "../../lib/transport/send.ts";
import { reply, serve } from "../support/mod.ts";

function call(url, request = {}, options = {}) {
  const context = { signal: new AbortController().signal, secrets: new Secrets(), stepId: "s", ...options };
  return send({ method: "GET", url, headers: {}, ...request }, context);
}

Deno.test("each content coding is undone, within the limit on a body", async () => {
  const text = '{"n":1}'.padEnd(2000);
  const packed = {
    "gzip": gzipSync(text),
    "x-gzip": gzipSync(text),
    "br": brotliCompressSync(text),
    "deflate": deflateSync(text),
    "Deflate": deflateRawSync(text),
    "zstd": zstdCompressSync(text),
    "gzip, br": brotliCompressSync(gzipSync(text)),
    "identity": text,
    "zstd, gzip": gzipSync("damaged"),
  };
  await using server = serve(({ headers }) => {
    const coding = headers.get("x-coding");
    return new Response(packed[coding], { headers: { "Content-Encoding": coding } });
  });
  for (const coding of Object.keys(packed).slice(0, -1)) {
    for (const accepted of ["*", "identity"]) {
      const request = { headers: { "X-Coding": coding, "Accept-Encoding": accepted } };
      assert.equal((await call(server.url, request)).body.text, text, coding);
      assert.equal((await call(server.url, request, { truncateAt: 4 })).body.text, '{"n"', coding);
      await assert.rejects(call(server.url, request, { maxBodyBytes: 1000 }), { code: "response-too-large" });
    }
  }
  await assert.rejects(call(server.url, { headers: { "X-Coding": "zstd, gzip" } }), /does not decompress as zstd/);
});

Deno.test("text is read and sent in the charset that its type declares", async () => {
  const greek = Uint8Array.of(0xc1, 0xc8);
  const prolog = '<?xml version="1.0" encoding="ISO-8859-7"?>';
  const bodies = {
    'text/plain; Charset="windows-1253"': [greek, "ΑΘ"],
    "application/json;charset=utf-16": [Uint8Array.of(0xfe, 0xff, 0, 0x37), "7"],
    "application/xml": [Uint8Array.of(...new TextEncoder().encode(prolog), ...greek), `${prolog}ΑΘ`],
    "text/plain; charset=nonsense": [new TextEncoder().encode("é"), "é"],
  };
  await using server = serve(({ headers, body }) => {
    const type = headers.get("accept");
    if (body) return { length: headers.get("content-length") };
    return new Response(bodies[type]?.[0] ?? greek, { headers: { "Content-Type": type } });
  });
  const bodyAs = async (type) => (await call(server.url, { headers: { Accept: type } })).body;
  for (const [type, [, text]] of Object.entries(bodies)) assert.equal((await bodyAs(type)).text, text);
  assert.equal((await bodyAs("image/png;charset=ISO-8859-1")).isText, false);
  const post = (text) =>
    call(server.url, { method: "POST", headers: { "Content-Type": "text/xml; charset=latin1" }, body: new Body(text) });
  assert.deepEqual((await post("été")).body.json, { length: "3" });
  await assert.rejects(post("Ω"), /holds "Ω", which aat cannot send in the charset/);
});

Deno.test("Retry-After is read in each of its forms, by the server's clock", () => {
  const now = Date.UTC(1994, 10, 6, 8, 49, 30);
  const waits = {
    "120": 120_000,
    "3, 3": 3000,
    "Sun, 06 Nov 1994 08:49:37 GMT": 7000,
    "Sunday, 06-Nov-94 08:49:37 GMT": 7000,
    "Sun Nov  6 08:49:37 1994": 7000,
    "Sat, 05 Nov 1994 08:49:37 GMT": 0,
    "-1": undefined,
    "in 5": undefined,
  };
  for (const [text, wait] of Object.entries(waits)) {
    assert.equal(requestedWaitMs({ status: 503, headers: { "Retry-After": text } }, now), wait, text);
  }
  const skewed = { "Retry-After": "Mon, 01 Jan 2001 00:00:05 GMT", Date: "Mon, 01 Jan 2001 00:00:00 GMT" };
  assert.equal(requestedWaitMs({ status: 429, headers: skewed }, now), 5000);
});

Deno.test("a cookie's attribute that cannot be read is ignored, and a date is read as RFC 6265 says", () => {
  const jar = new CookieJar();
  const url = new URL("http://shop.test/");
  jar.store(url, [
    "zero=1; Expires=0",
    "century=2; Expires=Thu, 01-Jan-69 00:00:00 GMT",
    "gone=3",
    "gone=; expires=Thu, 01-Jan-70 00:00:01 GMT",
    "old=4; Max-Age=0; Max-Age=soon",
    "kept=5; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT; Domain=",
    "suffix=6; Domain=test",
  ]);
  assert.equal(jar.headerFor(url), "zero=1; century=2; kept=5");
});

Deno.test("NO_PROXY is read as curl reads it", () => {
  const exempt = {
    "*": "10.1.2.3",
    "a.test .Shop.test.": "api.shop.test",
    ".shop.test": "shop.test",
    "10.0.0.0/8": "10.200.0.1",
    "::1": "[::1]",
    "x,fd00::/8": "[fd12::7]",
  };
  const proxied = { "shop.test": "myshop.test", "10.0.0.0/9": "10.200.0.1", "0.0.1": "127.0.0.1", "::/0": "10.0.0.1" };
  for (const [list, host] of Object.entries(exempt)) assert.equal(isExempt(host, list), true, list);
  for (const [list, host] of Object.entries(proxied)) assert.equal(isExempt(host, list), false, list);
});

Deno.test("an OAuth client falls back on Basic, waits out a busy server, and replaces a token that was refused", async () => {
  const basic = `Basic ${btoa("my+app:s%3Acret")}`;
  let issued = 0;
  await using server = serve(({ path, headers }, count) => {
    if (path === "/scope") return reply(401, {}, { "WWW-Authenticate": 'Bearer error="insufficient_scope"' });
    if (path === "/expired") return reply(401, {}, { "WWW-Authenticate": 'Bearer error="invalid_token"' });
    if (path !== "/token") return { sent: headers.get("authorization") };
    if (count === 1) return reply(503, {}, { "Retry-After": "7" });
    if (headers.get("authorization") !== basic) return reply(401, { error: "invalid_client" });
    return reply(201, { access_token: `token-${++issued}` });
  });
  const clock = instantClock(0);
  const secret = (name) => ({ clientId: "my app", clientSecret: "s:cret" })[name];
  const settings = { tokenUrl: `${server.url}/token`, grantType: "client_credentials", secret, clock };
  const credential = authScheme("oauth2").create(settings);
  const get = async (path) => (await call(server.url + path, {}, { credential })).body.json.sent;
  await get("/scope");
  assert.equal(clock.now(), 7000);
  assert.equal(await get("/"), "Bearer token-1");
  await get("/expired");
  assert.equal(await get("/"), "Bearer token-2");
  const tokenRequests = server.requests.filter(({ path }) => path === "/token");
  assert.deepEqual(tokenRequests.map(({ body }) => body.includes("client_secret")), [true, true, false, false]);
});
