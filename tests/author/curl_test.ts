import assert from "node:assert/strict";
import { planFromCurl } from "../../lib/author/curl/mod.ts";
import { Folder, serve } from "../support/mod.ts";

const requestOf = (line) => JSON.parse(JSON.stringify(planFromCurl(line).plan.steps[0].request));

Deno.test("one request gives one plan, however its line is quoted", () => {
  const lines = [
    String
      .raw`curl 'http://h.test/a' -H 'Content-Type: application/json' --data-raw $'{"say":"it\'s caf\xc3\xa9 \u0021"}' --compressed`,
    String.raw`$ curl -sS -XPOST "http://h.test/a" \
      --header "Content-Type:application/json" -d "{\"say\":\"it's café !\"}" | jq .`,
    String.raw`curl ^"http://h.test/a^" ^
      -H ^"Content-Type: application/json^" ^
      --data-raw ^"^{^\^"say^\^":^\^"it's café ^!^\^"^}^"`,
    "curl.exe h.test/a `\r\n -H 'content-type: application/json' --data-binary '{\"say\":\"it'\\''s café !\"}'",
  ];
  for (const line of lines) {
    assert.deepEqual(requestOf(line), { method: "POST", path: "http://h.test/a", json: { say: "it's café !" } }, line);
  }
});

Deno.test("curl's options become the request's keys", () => {
  assert.equal(requestOf("curl -G h.test/s?a=1 --data-urlencode 'q=a b&c'"), "GET http://h.test/s?a=1&q=a%20b%26c");
  assert.equal(requestOf("curl -I $API/pets"), "HEAD {{env.API}}/pets");
  assert.deepEqual(requestOf("curl h.test -d a=1 -d a=%202 -m 5").form, { a: ["1", " 2"] });
  assert.deepEqual(requestOf("curl h.test -F 'p=@a.png;type=image/png' -F n=x").multipart, {
    p: { file: "a.png", contentType: "image/png" },
    n: "x",
  });
  assert.deepEqual(requestOf("curl -T a.bin h.test/a"), { method: "PUT", path: "http://h.test/a", file: "a.bin" });
});

Deno.test("what cannot be honoured is named", () => {
  assert.match(
    planFromCurl("curl -sk -x proxy:1 https://h.test").warnings.join("\n"),
    /^-k is not honoured.*\n-x is not honoured/,
  );
  assert.throws(
    () => planFromCurl("curl --heder 'a: b' h.test"),
    /--heder cannot be honoured \(did you mean "--header"/,
  );
  assert.throws(() => planFromCurl("curl 'h.test"), /never closed/);
  assert.throws(() => planFromCurl('curl h.test -H "a: $(cat x)"'), /runs another command/);
  assert.throws(() => planFromCurl("curl -X GET h.test -d a=1"), /GET request cannot be sent with a body/);
});

Deno.test("the printed plan sends the request, with its credentials from variables and its braces as text", async () => {
  await using server = serve();
  using folder = new Folder();
  const line =
    `curl -u ann:pw-secret-1 'https://h.test/a?api_key=key-secret-2' -b 'lang=en; sid=sid-secret-3' --json '{"t": "{{env.HOME}}", "client_secret": "body-secret-4"}'`;
  const { stdout, stderr } = await folder.aat(["generate", "--curl", line, "--server", server.url]);
  assert.doesNotMatch(stdout + stderr, /secret-\d/);
  assert.match(stderr, /Set the variable API_KEY: the query api_key/);
  folder.write({ "p.yaml": stdout });
  const ran = await folder.aat("run plan p.yaml", {
    env: { PASSWORD: "p", API_KEY: "k", SID: "s", CLIENT_SECRET: "c" },
  });
  assert.equal(ran.code, 0, ran.output);
  const [{ path, headers, json }] = server.requests;
  assert.equal(path, "/a?api_key=k");
  assert.equal(headers.get("authorization"), `Basic ${btoa("ann:p")}`);
  assert.equal(headers.get("cookie"), "lang=en; sid=s");
  assert.deepEqual(json, { t: "{{env.HOME}}", client_secret: "c" });
});
