import assert from "node:assert/strict";
import { DOCS, referencePages } from "../../scripts/docs.ts";

Deno.test("the committed reference pages are current, and their links lead to headings", async () => {
  for (const [name, text] of Object.entries(await referencePages())) {
    const committed = Deno.readTextFileSync(`${DOCS}/${name}`).replaceAll("\r\n", "\n");
    assert.ok(committed === text, `docs/${name} is out of date; run: deno task docs`);
    const anchors = [...text.matchAll(/^#+ (.*)$/gm)].map(([, title]) => title.toLowerCase().replaceAll(" ", "-"));
    for (const [, target] of text.matchAll(/\]\(#([^)]+)\)/g)) {
      assert.equal(anchors.filter((anchor) => anchor === target).length, 1, `${name}: #${target}`);
    }
  }
});
