// Every code block of the docs is validated here, or run by tests/real/docs, or listed as neither.
import assert from "node:assert/strict";
import { everyEntry } from "../../cmd/frame/every.ts";
import { locate, parse } from "../../cmd/frame/parse.ts";
import { COMMANDS } from "../../cmd/table.ts";
import { kindOf } from "../../lib/core/files.ts";
import { dirname, join } from "../../lib/core/path.ts";
import { prepare, readLaunch } from "../../lib/serve/dap/launch.ts";
import { ROOT } from "../support/mod.ts";
import { Desk } from "./desk.ts";
import { blocksOf, commandsOf, NOT_RUN, PAGES, proseOf, read } from "./pages.ts";

const BLOCKS = PAGES.flatMap(blocksOf);
const COMMAND_LINES = BLOCKS.filter(({ language }) => language === "sh").flatMap(commandsOf).map((one) => one.command);

async function checkWords(words) {
  const located = locate(COMMANDS, words);
  assert.ok(located.entry.load, words.join(" "));
  assert.equal(parse((await located.entry.load()).default, located).problem?.message, undefined, words.join(" "));
}

/** The two kinds of JSON that go into another program's settings. */
async function checkSettings({ mcpServers, type, request, name: _, ...launch }, desk) {
  if (mcpServers) return Promise.all(Object.values(mcpServers).map(({ args }) => checkWords(args)));
  assert.equal(type, "aat");
  assert.equal(request, "launch");
  await prepare(readLaunch({ ...launch, plan: join(desk.project, launch.plan) }));
}

Deno.test("every aat command line in the docs names a command, and only flags that it has", async () => {
  const lines = COMMAND_LINES.flatMap((line) => /^(?:\w+=\S+ )*aat (.*)/.exec(line)?.[1] ?? []);
  assert.ok(lines.length > 80);
  for (const line of lines) {
    const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/["']/g, ""));
    const end = words.findIndex((word) => /^(?:[|&;]|2?>)/.test(word));
    await checkWords(words.slice(0, end < 0 ? undefined : end));
  }
});

Deno.test("every command and flag that the prose names exists", async () => {
  const entries = await everyEntry(COMMANDS);
  const flagsUnder = (name) =>
    entries.filter(({ words }) => ["aat", ...words].join(" ").startsWith(name))
      .flatMap(({ command }) => ["help", "version", ...Object.keys(command?.flags ?? {})]);
  // The pages name these to say that they are not supported.
  const lacking = ["dev"];
  for (const page of PAGES.filter((one) => one !== "docs/commands.md")) {
    for (const [, code] of proseOf(page).matchAll(/`([^`]+)`/g)) {
      if (!/^(?:aat\s|--\w)/.test(code)) continue;
      const { entry, name, rest } = locate(COMMANDS, code.replace(/^aat\s/, "").split(/\s+/));
      assert.ok(entry.load || !/^[a-z]/.test(rest[0] ?? ""), `${page}: ${code}`);
      for (const [, flag] of code.matchAll(/(?<!\S)--(\w[\w-]*)/g)) {
        assert.ok(flagsUnder(name).includes(flag) || lacking.includes(flag), `${page}: ${code}`);
      }
    }
  }
});

Deno.test("every block is a command, its output, or a file that validates where the page puts it", async (test) => {
  for (const page of PAGES) {
    const blocks = blocksOf(page).filter(({ language }) => language !== "sh" && language !== "text");
    if (blocks.length === 0) continue;
    await test.step(page, async () => {
      using desk = new Desk(page);
      for (const block of blocks) {
        if (block.file) await desk.paste(block);
        else if (block.language === "json") await checkSettings(JSON.parse(block.text), desk);
        else assert.fail(`${block.place}: start the block with a comment that names its file, or make it sh or text`);
        if (block.language === "ts") assert.match(read(page), /^deno test -A$/m, `${block.place}: nothing runs it`);
      }
      await desk.check();
    });
  }
});

Deno.test("all that is listed as not run is still in the docs", () => {
  const texts = [...COMMAND_LINES, ...BLOCKS.map(({ text }) => text)];
  assert.deepEqual(Object.keys(NOT_RUN).filter((start) => !texts.some((text) => text.startsWith(start))), []);
});

Deno.test("every link in the docs leads to a file and a heading, and the README lists every page", () => {
  for (const page of PAGES) {
    for (
      const [, path, anchor] of proseOf(page).replace(/`[^`\n]*`/g, "").matchAll(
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
