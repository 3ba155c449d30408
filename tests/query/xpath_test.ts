import assert from "node:assert/strict";
import * as fc from "fast-check";
import { escapeXml, withContent } from "../../lib/query/xml/write.ts";
import { asString, compileXPath, parseXml } from "../../lib/query/xpath/mod.ts";
import { runs, soup, valueOrProblem } from "./generators.ts";

const select = (xml, path) => compileXPath(path)(parseXml(xml));
const text = (xml, path) => asString(select(xml, path));

Deno.test("a bare name matches in any namespace, and a prefix by the root's declaration", () => {
  const xml = '<r xmlns:a="urn:a"><z:x xmlns:z="urn:a">1</z:x><b:x xmlns:b="urn:b">2</b:x><x xmlns="urn:c">3</x></r>';
  assert.deepEqual(["count(//x)", "//a:x", "//b:x", "1 div 10000000"].map((path) => text(xml, path)), [
    "3",
    "1",
    "2",
    "0.0000001",
  ]);
});

Deno.test("malformed XML is refused with its place", () => {
  const cases = {
    "<a>\n<b></a>": /line 2.*<b> is closed by <\/a>/,
    "<a:b/>": /prefix "a" is not declared/,
    "<a>x & y</a>": /&amp;/,
    "<a b='1' b='2'/>": /twice/,
    "<a/><b/>": /after the root/,
    "{}": /expected "<"/,
  };
  for (const [xml, message] of Object.entries(cases)) assert.throws(() => parseXml(xml), message);
});

Deno.test("internal entities expand within a bound, and external ones never load", () => {
  assert.equal(text('<!DOCTYPE a [<!-- ] > --><!ENTITY e "x&amp;y">]><a>&e;</a>', "/a"), "x&y");
  assert.throws(() => parseXml('<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>'), /never loaded/);
  assert.throws(() => parseXml('<!DOCTYPE a [<!ENTITY e "&e;">]><a>&e;</a>'), /AAT_LIMIT_NESTING/);
  const tower = Array.from({ length: 12 }, (_, i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`).join("");
  assert.throws(() => parseXml(`<!DOCTYPE a [<!ENTITY e0 "">${tower}]><a>&e12;</a>`), /XML_ENTITY_CHARACTERS/);
});

Deno.test("nesting past the limit is refused", () => {
  assert.throws(() => parseXml("<a>".repeat(5000)), /AAT_LIMIT_NESTING/);
  for (const open of ["(", "a[", "not("]) assert.throws(() => compileXPath(open.repeat(5000)), /AAT_LIMIT_NESTING/);
});

Deno.test("text written into a document reads back the same", () => {
  const xml = "<r a='1'><e/><f>old</f><g></g></r>";
  fc.assert(
    fc.property(fc.string(), fc.constantFrom("/r/@a", "//e", "//f", "//g", "//f/text()"), (value, path) => {
      assert.equal(text(withContent(xml, select(xml, path)[0], escapeXml(`${value}\r\n`)), path), `${value}\r\n`);
    }),
    runs,
  );
});

Deno.test("any document and any expression give a value or a Problem", () => {
  const documents = soup(
    ..."<>&;'\"]x ",
    "<a>",
    "</a>",
    "<b c='",
    "/>",
    "<!--",
    "-->",
    "<![CDATA[",
    "]]>",
    "<?p",
    "?>",
    "&#",
  );
  const paths = soup(
    ..."/.@*[]()|-=<,1a ",
    "//",
    " or ",
    "text()",
    "count(",
    "name(",
    "'x'",
    "preceding::",
    "namespace::",
  );
  fc.assert(
    fc.property(documents, paths, (xml, path) => {
      for (const around of [`<a>${xml}</a>`, `<!DOCTYPE ${xml}`]) valueOrProblem(() => parseXml(around));
      valueOrProblem(() => text("<a b='1'>x<a/><!--c--></a>", path));
    }),
    runs,
  );
});
