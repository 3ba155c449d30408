// What counts as a secret, and that one is hidden however it is written.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseJson } from "../../lib/core/json.ts";
import { Secrets } from "../../lib/core/secrets.ts";
import { isSensitiveName, isSensitiveSetting } from "../../lib/core/sensitive/names.ts";
import { formEncode, utf8 } from "../../lib/core/text.ts";
import { credentialPlaceholders } from "../../lib/run/foresight.ts";
import { Redactor } from "../../lib/run/redaction.ts";
import { Body } from "../../lib/transport/body.ts";
import { soup } from "../query/generators.ts";

const OPTIONS = { seed: 15, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 300) };

Deno.test("a name says secret, setting or neither", () => {
  const secret = "password newPassword password_confirmation user[password] PGPASSWORD ADMIN_PASS client_secret " +
    "refresh_token accesstoken X-Api-Key APIKey privateKey aws_secret_access_key Private-Token TOKEN_ADMIN secret_id " +
    "Authorization Set-Cookie JSESSIONID jwt client_token";
  const setting = "STRIPE_KEY X-Shed-Key key X-Amz-Signature";
  const neither = "nextPageToken page_token continuationToken Idempotency-Key idempotencyToken token_type tokenUrl " +
    "tokenId passwordExpiresAt max_tokens passenger author secretary public_key sortKey WWW-Authenticate " +
    "Access-Control-Allow-Credentials checkoutSessionId hasPassword";
  assert.deepEqual(secret.split(" ").filter((name) => !isSensitiveName(name)), []);
  assert.deepEqual(setting.split(" ").filter((name) => isSensitiveName(name) || !isSensitiveSetting(name)), []);
  assert.deepEqual(neither.split(" ").filter(isSensitiveSetting), []);
});

Deno.test("a known secret is hidden in every encoding, and nothing around it is", () => {
  const json = (text) => JSON.stringify(text).slice(1, -1);
  const encodings = [
    (text) => text,
    json,
    (text) => json(json(text)),
    (text) => json(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    formEncode,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => text.replace(/[^\w]/gu, (character) => `&#${character.codePointAt(0)};`),
  ];
  const secretText = fc.string({ unit: fc.constantFrom(...'abZ19 +/&"\\%=é😀\n'), minLength: 6, maxLength: 90 })
    .map((middle) => `S${middle}E`);
  fc.assert(
    fc.property(
      fc.array(secretText, { minLength: 1, maxLength: 8 }),
      fc.constantFrom(...encodings),
      (values, encode) => {
        const secrets = new Secrets();
        for (const value of values) secrets.add(value);
        const around = (text) => `%20\\n<${text}>&amp;`;
        assert.equal(
          secrets.hide(values.map(encode).map(around).join()),
          values.map(() => around("[REDACTED]")).join(),
        );
        for (const user of ["", "u:", "us:er"]) {
          assert.match(secrets.hide(utf8(user + values[0]).toBase64()), /^.{0,8}\[REDACTED\].{0,4}$/);
        }
      },
    ),
    OPTIONS,
  );
});

Deno.test("a secret is found in a long text too, even with its letters escaped", () => {
  const secrets = new Secrets();
  secrets.add("key/51c9e07ab3");
  const padding = "x ".repeat(50_000);
  for (const written of ["key%2F51c9e07ab3", "key/51%63%39e07ab3", "key/51\\u00639e07ab3", "key/51&#99;9e07ab3"]) {
    assert.equal(secrets.hide(padding + written).slice(padding.length), "[REDACTED]", written);
  }
});

Deno.test("fields are hidden by name in each kind of body, which keeps its shape", () => {
  const hidden = (text, status) =>
    new Redactor(new Secrets()).body(new Body(text), status).text.replaceAll("[REDACTED]", "#");
  const cases = {
    '{"password": "a\\"b", "pin": 1, "API key":"k"}': '{"password": "#", "pin": 1, "API key":"#"}',
    '{"passcode":123456,"input_tokens":12000,"secret":true}': '{"passcode":"#","input_tokens":12000,"secret":true}',
    '{"tokens":[{"name":"ci","sha1":"f0"},"t"],"a":"b"}': '{"tokens":[{"name":"ci","sha1":"#"},"#"],"a":"b"}',
    '{"auth":{"client_token":"t","lease":"1h"},"session":"open"}':
      '{"auth":{"client_token":"#","lease":"1h"},"session":"open"}',
    '{"data":"{\\"token\\":\\"t\\"}","next":"/a?token=","b":"c"}':
      '{"data":"{\\"token\\":\\"#\\"}","next":"/a?token=","b":"c"}',
    "user=ann&user%5Bpassword%5D=p%26q&key=1": "user=ann&user%5Bpassword%5D=#&key=1",
    '<a token="t"><w:Password Type="x">p</w:Password></a>': '<a token="#"><w:Password Type="x">#</w:Password></a>',
    '--b\r\nContent-Disposition: form-data; name="secret"\r\n\r\ns\r\n--b--':
      '--b\r\nContent-Disposition: form-data; name="secret"\r\n\r\n#\r\n--b--',
  };
  for (const [text, expected] of Object.entries(cases)) assert.equal(hidden(text), expected);
  const complaint = '{"password":["is too short"]}';
  assert.equal(hidden(complaint, 422), complaint);
});

Deno.test("a JSON body stays JSON, and hides what the same value hides", () => {
  const key = fc.constantFrom("password", "credentials", "auth", "name", "items", "token=", 'a"token');
  const leaf = fc.oneof(fc.constantFrom("x-1", "", '"', "\\", "token=", 12345678, null, true));
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof({ maxDepth: 3 }, leaf, fc.array(tie("tree"), { maxLength: 3 }), fc.dictionary(key, tie("tree"))),
  }));
  fc.assert(
    fc.property(tree, (value) => {
      const redactor = new Redactor(new Secrets());
      redactor.secrets.add("12345678");
      const { text } = redactor.body(new Body(JSON.stringify(value)));
      assert.equal(JSON.stringify(redactor.data(parseJson(text))), JSON.stringify(redactor.data(value)));
      assert.doesNotMatch(text, /12345678|"password":"x-1"/);
    }),
    OPTIONS,
  );
});

Deno.test("the placeholders that go where credentials do are known before anything is sent", () => {
  const redactor = new Redactor(new Secrets());
  redactor.secrets.addHeaderName("X-Tenant");
  const written = {
    headers: { Authorization: "Bearer {{a}}", "x-tenant": "{{b}}", "X-Trace": "{{no}}" },
    url: "/pets/{{no}}?access_token={{c}}&page_token={{no}}",
    data: ['{"password": {{d}}, "name": "{{no}}"}', { client_secret: "{{e}}" }],
  };
  const found = credentialPlaceholders(redactor, written, /\{\{(\w+)\}\}/g);
  assert.deepEqual(found.map(([, name]) => name), ["a", "b", "c", "d", "e"]);
});

Deno.test("a secret is hidden in each encoding, and a short one only as a whole value", () => {
  const ascii = (text) =>
    text.replace(/[^ -~]|[<>&]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const encodings = [
    (text) => text,
    encodeURIComponent,
    formEncode,
    JSON.stringify,
    (text) => ascii(JSON.stringify(text)),
    (text) => JSON.stringify(JSON.stringify(text)),
  ];
  fc.assert(
    fc.property(soup("a", "Z", " ", "/", "+", '"', "\\", "é", "🙂", "&", "%", "\n"), fc.nat(2), (middle, offset) => {
      const secrets = new Secrets();
      const secret = `START${middle}END`;
      secrets.add(secret);
      for (const encode of encodings) assert.doesNotMatch(secrets.hide(`x ${encode(secret)} y`), /START|END/);
      assert.match(secrets.hide(utf8("u".repeat(offset) + secret).toBase64()), /^.{0,3}\[REDACTED\].{0,4}$/);
    }),
    OPTIONS,
  );
  const secrets = new Secrets();
  secrets.add("demo");
  assert.deepEqual(["demo", "a demo run", '{"demo": "demo"}', "/x?p=demo&q=demos"].map((text) => secrets.hide(text)), [
    "[REDACTED]",
    "a demo run",
    '{"demo": "[REDACTED]"}',
    "/x?p=[REDACTED]&q=demos",
  ]);
});
