import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compileJsonPath } from "../../lib/query/jsonpath/mod.ts";
import { compileXPath, parseXml } from "../../lib/query/xpath/mod.ts";
import { joinUrl, RequestBuilder, UrlWriter, writerAt } from "../../lib/request/mod.ts";
import { runs } from "../query/generators.ts";

/** Writes `template` with `value` in place of each `@`. */
function written(position, template, value) {
  const writer = writerAt(position);
  for (const [index, text] of template.split("@").entries()) {
    if (index > 0) writer.value(value);
    writer.literal(text);
  }
  return writer.finish();
}

Deno.test("any text arrives as that text, in each position", () => {
  const signs = fc.constantFrom(..."a0 /?#&=+%.\"'\\<>]{}:,\né😀", "]]>");
  fc.assert(
    fc.property(fc.string({ unit: signs }), (text) => {
      const url = new URL(written("address", "http://host/x@?q=@", text));
      assert.equal(decodeURIComponent(url.pathname), `/x${text}`);
      assert.deepEqual([...url.searchParams], [["q", text]]);
      assert.deepEqual([...new URLSearchParams(written("form", "q=@", text))], [["q", text]]);
      assert.deepEqual(JSON.parse(written("json", '{"k\\"": "@", "bare": @}', `x${text}`)), {
        'k"': `x${text}`,
        bare: `x${text}`,
      });
      const xml = parseXml(written("xml", '<a b="@">@<![CDATA[@]]></a>', text));
      assert.equal(compileXPath("string(/a)")(xml), text + text);
      assert.equal(compileXPath("string(/a/@b)")(xml), text);
      for (const quote of `"'`) {
        assert.equal(compileXPath(written("xpath", `${quote}@${quote}`, text))(xml), text);
        assert.equal(compileJsonPath(written("jsonpath", `$[${quote}@${quote}]`, text))({ [text]: 1 }).length, 1);
      }
      assert.match(text, new RegExp(written("regex", "^@$", text)));
    }),
    runs,
  );
});

Deno.test("a value cannot lead to another path or host", () => {
  for (const template of ["/pets/@", "/pets/@/toys", "/pets/@?force=true", "/pets/@.json", "/pets/@:cancel", "@"]) {
    assert.throws(() => written("path", template, ""), /an empty value in the path/, template);
  }
  assert.throws(() => written("path", "/pets/@/toys", ".."), /the path segment "\.\."/);
  assert.throws(() => written("path", "/pets/.@", "."), /the path segment "\.\."/);
  assert.throws(() => written("address", "http://@/pets", "other/x?"), /only a name and a port/);
  assert.throws(() => written("address", "@/pets", ""), /an empty value at the start/);
  assert.equal(written("path", "/pets@/@all?q=@", ""), "/pets/all?q=");
  assert.equal(written("address", "@&n=1", "http://host/a?b=c"), "http://host/a?b=c&n=1");
});

Deno.test("a raw value may leave a segment empty", () => {
  const writer = new UrlWriter();
  writer.literal("/pets/");
  writer.rawValue("");
  assert.equal(writer.finish(), "/pets/");
  assert.equal(writer.hasEmptyValue, true);
});

Deno.test("the builder merges headers, cookies and queries", () => {
  const builder = new RequestBuilder("GET");
  builder.setHeaders({ accept: "a", Cookie: "x=1" });
  builder.setHeader("Accept", "b");
  builder.addCookie("y", "2;3");
  builder.addQuery("tag", ["a b", "c"]);
  const { url, headers } = builder.finish("http://host/v1/?key=k?", "pets?sort=name");
  assert.equal(url, "http://host/v1/pets?sort=name&tag=a%20b&tag=c&key=k?");
  assert.deepEqual({ ...headers }, { Accept: "b", Cookie: "x=1; y=2%3B3" });
  assert.throws(() => builder.setHeader("Note", "a\r\nAdmin: yes"), /line break/);
  assert.equal(joinUrl("http://host/", ""), "http://host");
});

Deno.test("a multipart body keeps the subtype, parameters and boundary that were set", () => {
  function build(givenType, content = "text") {
    const builder = new RequestBuilder("POST");
    builder.setHeader("Content-Type", givenType);
    builder.setBody({ kind: "multipart", parts: [{ name: "a", content }] });
    const built = builder.finish("http://host", "/");
    return { type: built.headers["Content-Type"], text: new TextDecoder().decode(built.content) };
  }
  assert.equal(
    build('multipart/related; type="text/xml"').type,
    'multipart/related; type="text/xml"; boundary=aat-boundary-0',
  );
  assert.equal(build("application/json").type, "multipart/form-data; boundary=aat-boundary-0");
  assert.equal(
    build("multipart/mixed", "aat-boundary-0 aat-boundary-12").type,
    "multipart/mixed; boundary=aat-boundary-2",
  );
  const own = build('multipart/mixed; boundary="mine"');
  assert.equal(own.type, 'multipart/mixed; boundary="mine"');
  assert.match(own.text, /^--mine\r\n.*\r\n--mine--\r\n$/s);
  assert.throws(() => build("multipart/mixed; boundary=mine", "--mine"), /holds the boundary/);
});
