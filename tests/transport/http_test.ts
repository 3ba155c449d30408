// What reaches the wire, and what is said of a server that is dead, slow or garbled.
import assert from "node:assert/strict";
import { instantClock } from "../../lib/core/clock.ts";
import { CookieJar } from "../../lib/transport/cookies.ts";
import { Pacer } from "../../lib/transport/pacing.ts";
import { isOwnAnswer } from "../../lib/transport/redirect.ts";
import { assertOutcomes, Project } from "../suites/graph/project.ts";
import { deadUrl, HANG, reply, serve } from "../support/mod.ts";

const onePlanEach = (nodes) => Object.fromEntries(Object.keys(nodes).map((node) => [node, [{ node }]]));
const auth = { type: "bearer", credentials: { token: { source: "literal", value: "tk-51c9e07ab3" } } };

/** A server that writes what `answer` gives for each request's text, and hangs up after anything but a whole 200. */
function rawServer(answer) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const requests = [];
  async function talk(connection) {
    using _ = connection;
    const buffer = new Uint8Array(65536);
    for (let size; (size = await connection.read(buffer));) {
      const text = new TextDecoder().decode(buffer.subarray(0, size));
      if (!text.includes("HTTP/1.1")) continue;
      const said = answer(text, requests.push(text));
      await connection.write(new TextEncoder().encode(said));
      if (!said.endsWith("{}")) return;
    }
  }
  (async () => {
    for await (const connection of listener) talk(connection).catch(() => {});
  })();
  return { url: `http://127.0.0.1:${listener.addr.port}`, requests, [Symbol.dispose]: () => listener.close() };
}

Deno.test("redirects are followed, unless that would lose a write or send a credential elsewhere", async () => {
  await using other = serve();
  await using server = serve(({ url }) => {
    const [, status, to] = url.pathname.split("/");
    if (status === "loop") return reply(302, "", { Location: "/loop" });
    if (!Number(status)) return {};
    return reply(Number(status), "", { Location: to === "away" ? other.url : "/home", "Set-Cookie": "sid=k4" });
  });
  const post = (path, body = "x") => ({
    call: `POST ${path}`,
    body,
    headers: { "Content-Type": "text/plain", "X-Case": path, Accept: "text/csv" },
  });
  const nodes = {
    seeOther: post("/303"),
    temporary: post("/307"),
    found: post("/302"),
    away: post("/303/away"),
    bodyAway: post("/307/away", "key tk-51c9e07ab3"),
    loop: { call: "GET /loop" },
  };
  using project = new Project(server, {
    nodes,
    plans: { ...onePlanEach(nodes), later: [{ node: "seeOther" }, { node: "temporary" }] },
    env: { auth, settings: { cookies: true } },
  });
  const runs = await project.runAll();
  const homes = server.requests.filter(({ path }) => path === "/home").map((
    { method, body, headers },
  ) => [method, body, ...["content-type", "authorization", "cookie"].map((name) => headers.get(name))]);
  assert.deepEqual(homes[0], ["GET", "", null, "Bearer tk-51c9e07ab3", "sid=k4"]);
  assert.deepEqual(homes.at(-1), ["POST", "x", "text/plain", "Bearer tk-51c9e07ab3", "sid=k4"]);
  assert.deepEqual(server.requests.filter(({ path }) => path === "/307").map(({ headers }) => headers.get("cookie")), [
    "sid=k4",
    null,
  ]);
  assert.deepEqual(other.calls, ["GET /"]);
  assert.equal(other.requests[0].headers.get("authorization"), null);
  assert.equal(other.requests[0].headers.get("x-case"), null);
  assert.equal(other.requests[0].headers.get("accept"), "text/csv");
  assert.deepEqual(runs.seeOther.steps[0].response.redirects, [{
    status: 303,
    from: `${server.url}/303`,
    to: `${server.url}/home`,
  }]);
  assert.equal(runs.found.outcome, "failed");
  assertOutcomes(runs, {
    loop: /over the limit of 20 redirects.*AAT_LIMIT_REDIRECTS/,
    found: /the POST was redirected \(302\) to \/home, where it would arrive as a GET/,
    bodyAway: /it would send a credential in the body there/,
  });
});

Deno.test("an answer is the request's own only if each redirect kept the method and the resource", () => {
  const isOwn = (status, to) =>
    isOwnAnswer({ method: "DELETE" }, { redirects: [{ status, from: "http://a.test/v1/pets/7", to }] });
  assert.equal(isOwn(308, "https://a.test/v2/pets/7/"), true);
  assert.equal(isOwn(303, "http://a.test/v1/pets/7"), false);
  assert.equal(isOwn(307, "http://a.test/login?next=/v1/pets/7"), false);
});

Deno.test("a dead, slow, garbled or endless server gets one clear line and exit 2", async () => {
  const encoder = new TextEncoder();
  const drip = () => new ReadableStream({ start: (controller) => controller.enqueue(encoder.encode("{")) });
  const endless = () => new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(65536)) });
  const bomb = await new Response(
    new Blob([new Uint8Array(20_000_000)]).stream().pipeThrough(new CompressionStream("gzip")),
  ).bytes();
  const answers = {
    "/silent": () => HANG,
    "/drip": () => new Response(drip()),
    "/endless": () => new Response(endless()),
    "/bomb": () => new Response(bomb, { headers: { "Content-Encoding": "gzip" } }),
  };
  await using server = serve(({ path }) => answers[path]());
  const rawAnswers = {
    garbled: "hello there\r\n\r\n",
    folded: "HTTP/1.1 200 OK\r\nX-Long: a\r\n b\r\n\r\n",
    cut: "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{",
    badZip: "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 12\r\n\r\nnot gzip at!",
    hangUp: "",
  };
  using raw = rawServer((text) => rawAnswers[/^GET \/(\w+)/.exec(text)[1]]);
  const expected = {
    silent: /no response within aat's 1s request timeout$/,
    drip: /1s request timeout \(status 200 came, but its body did not end\)/,
    endless: /over the limit of 1000000 bytes.*AAT_LIMIT_BODY_BYTES/,
    bomb: /AAT_LIMIT_BODY_BYTES/,
    dead: /executing HTTP request: connection refused by 127.0.0.1:\d+$/,
    garbled: /did not answer in HTTP/,
    folded: /a header that aat cannot read: one folded over two lines/,
    cut: /cut its response short/,
    badZip: /does not decompress/,
    hangUp: /closed the connection without answering/,
  };
  const nodes = Object.fromEntries(Object.keys(expected).map((name) => [name, { call: `GET /${name}` }]));
  const overrides = [
    { match: "dead", baseUrl: deadUrl() },
    ...Object.keys(rawAnswers).map((match) => ({ match, baseUrl: raw.url })),
  ];
  using project = new Project(server, {
    nodes,
    plans: onePlanEach(nodes),
    env: { overrides, settings: { requestTimeout: "1s" } },
  });
  const runs = await project.runAll("--parallel 9", { env: { AAT_LIMIT_BODY_BYTES: "1000000" } });
  assertOutcomes(runs, expected);
  for (const { outcome, error } of Object.values(runs)) {
    assert.equal(outcome, "error");
    assert.equal(error.includes("\n"), false);
  }
  assert.match(
    (await project.expect(2, "run plan dead --quiet")).stdout,
    /^ERROR: step "dead": executing HTTP request: connection refused.*\nArchive: /,
  );
});

Deno.test("a write is never sent twice when a reused connection closes", async () => {
  using server = rawServer((text) => text.startsWith("GET") ? "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}" : "");
  const nodes = {
    warm: { call: "GET /" },
    full: { call: "POST /full", body: "x" },
    bare: { call: "POST /bare" },
    put: { call: "PUT /put", body: "x" },
    remove: { call: "DELETE /remove" },
  };
  using project = new Project(server, {
    nodes,
    plans: {
      a: [{ node: "warm" }, { node: "full" }],
      b: [{ node: "warm" }, { node: "bare" }],
      c: [{ node: "warm" }, { node: "put" }],
      d: [{ node: "warm" }, { node: "remove" }],
    },
  });
  await project.expect(2, "run batch");
  const posts = server.requests.filter((text) => text.startsWith("POST"));
  assert.deepEqual(posts.map((text) => [text.split(" ")[1], /content-length: (\d+)/.exec(text)?.[1]]), [
    ["/full", "1"],
    ["/bare", "0"],
  ]);
  assert.deepEqual(server.requests.flatMap((text) => /^(?:PUT|DELETE)/.exec(text) ?? []), ["PUT", "DELETE"]);
});

Deno.test("NO_PROXY keeps a request away from the proxy", async () => {
  await using proxy = serve();
  await using server = serve();
  using project = new Project(server, { nodes: { get: { call: "GET /" } }, plans: { p: [{ node: "get" }] } });
  const env = (direct) => ({ HTTP_PROXY: proxy.url, http_proxy: proxy.url, NO_PROXY: direct, no_proxy: direct });
  await project.expect(0, "run plan p", { env: env("*") });
  assert.equal(server.requests.length, 1);
  assert.equal(proxy.requests.length, 0);
  await project.expect(0, "run plan p", { env: env("") });
  assert.equal(server.requests.length, 1);
  assert.equal(proxy.requests.length, 1);
  const { stdout } = await project.expect(2, "run plan p", { env: { ...env(""), http_proxy: deadUrl() } });
  assert.match(stdout, /connection refused by the proxy/);
});

Deno.test("the pacer spaces starts, and one pacer serves a whole parallel batch", async () => {
  const clock = instantClock(0);
  const starts = [];
  const pacer = new Pacer(250, 2, clock);
  for (let n = 0; n < 4; n++) {
    await pacer.wait(new AbortController().signal);
    starts.push(clock.now());
  }
  assert.deepEqual(starts, [0, 0, 250, 500]);
  await using server = serve();
  const plan = [{ node: "get" }];
  using project = new Project(server, {
    nodes: { get: { call: "GET /" } },
    plans: { a: plan, b: plan, c: plan },
    env: { settings: { minRequestInterval: "150ms" } },
  });
  assert.ok((await project.expect(0, "run batch --parallel 3 --json")).json.summary.duration_ms >= 299);
});

Deno.test("the cookie jar keeps to domain, path, expiry and Secure", () => {
  const jar = new CookieJar();
  const lines = [
    "host=1; Path=/",
    "wide=2; Domain=.shop.test; Path=/",
    "deep=3",
    "safe=4; Secure; Path=/",
    "old=5; Max-Age=0; Path=/",
    "foreign=6; Domain=other.test",
  ];
  jar.store(new URL("https://www.shop.test/cart/add"), lines);
  const header = (url, written) => jar.headerFor(new URL(url), written);
  assert.equal(header("https://www.shop.test/cart/x"), "deep=3; host=1; wide=2; safe=4");
  assert.equal(header("http://www.shop.test/carts", "host=own"), "host=own; wide=2");
  assert.equal(header("https://api.shop.test/"), "wide=2");
  assert.equal(header("https://other.test/"), undefined);
});
