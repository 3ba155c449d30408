// The docs' commands parse, their YAML decodes, and their links lead somewhere.
import assert from "node:assert/strict";
import { locate, parse } from "../cmd/frame/parse.ts";
import { COMMANDS } from "../cmd/table.ts";
import { kindOf, listFiles } from "../lib/core/files.ts";
import { dirname, join } from "../lib/core/path.ts";
import { parseYaml } from "../lib/core/yaml/mod.ts";
import { FILE_KINDS } from "../lib/suites/graph/format/kinds.ts";
import { ROOT } from "./support/mod.ts";

const PAGES = [
  "README.md",
  ...["docs", "examples"].flatMap((folder) =>
    listFiles(join(ROOT, folder), /\.md$/, true).map((name) => `${folder}/${name}`)
  ),
];
const read = (page) => Deno.readTextFileSync(join(ROOT, page));
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]);

/** Pages whose YAML belongs to another language or another tool. */
const FOREIGN = /arazzo|spectest|acl|reports|examples\/ci/;

Deno.test("every aat command line in the docs names a command, and only flags that it has", async () => {
  const lines = PAGES.flatMap((page) =>
    blocks(page, "sh").flatMap((block) => block.replaceAll("\\\n", " ").match(/(?<=^|[;&] |^\w+=\S+ )aat .*/gm) ?? [])
  );
  assert.ok(lines.length > 40);
  for (const line of lines) {
    const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/["']/g, ""));
    const end = words.findIndex((word) => /^(?:[#|&;]|2?>)/.test(word));
    const located = locate(COMMANDS, words.slice(1, end < 0 ? undefined : end));
    assert.ok(located.entry.load, line);
    assert.equal(parse((await located.entry.load()).default, located).problem?.message, undefined, line);
  }
});

Deno.test("every YAML example is a valid part of some project file", () => {
  const shapes = new Set(Object.values(FILE_KINDS).flatMap((kind) => kind.shapes));
  for (const shape of shapes) for (const part of shape.parts ?? []) shapes.add(part);
  const isStrict = (shape) => shape.fields || (shape.label.startsWith("list of") && shape.parts[0].fields);
  for (const page of PAGES) {
    for (const text of blocks(page, "yaml")) {
      const node = parseYaml({ path: page, text });
      const fits = (shape) => {
        const problems = [];
        shape.decode(node, problems, "the example");
        return problems.every(({ code }) => code === "missing-key");
      };
      assert.ok(FOREIGN.test(page) || [...shapes].filter(isStrict).some(fits), `${page}:\n${text}`);
    }
  }
});

Deno.test("every link in the docs leads to a file and a heading, and the README lists every page", () => {
  for (const page of PAGES) {
    for (
      const [, path, anchor] of read(page).replace(/^```[^]*?^```|`[^`\n]*`/gm, "").matchAll(
        /\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g,
      )
    ) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(kindOf(join(ROOT, target)), `${page} links to ${target}`);
      const slugs = anchor &&
        read(target).match(/(?<=^#+ ).*/gm).map((title) =>
          title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
        );
      assert.ok(!anchor || slugs.includes(anchor), `${page} links to ${target}#${anchor}`);
    }
  }
  assert.deepEqual(PAGES.filter((page) => page.startsWith("docs/") && !read("README.md").includes(`(${page})`)), []);
});
