// Follows each page as its reader would: builds aat, pastes the files, types the commands, and compares the output.
import assert from "node:assert/strict";
import { delimiter, dirname } from "node:path";
import { startSandbox } from "../../../lib/sandbox/mod.ts";
import { Desk } from "../../docs/desk.ts";
import { blocksOf, commandsOf, isListed, PAGES } from "../../docs/pages.ts";
import { Folder, ISOLATED_ENV, reply, ROOT, serve } from "../../support/mod.ts";
import { runProgram } from "../servers/programs.ts";
import { SETTINGS } from "./settings.ts";
import { Terminal } from "./terminal.ts";

/** Without what changes from run to run: times, ports, ids and the width of columns. */
function steady(text) {
  return text.replace(/\b[\d.]+ ?m?s\b|(?<=127\.0\.0\.1:)\d+|run-\d[\w-]+|(?<=\/items\/|"id":")i\d+|(?<=s\/)\d+/g, "#")
    .split("\n").map((line) => line.trim().replace(/ +/g, " ")).join("\n").trim();
}

async function follow(page, blocks, dist) {
  await using stack = new AsyncDisposableStack();
  const desk = stack.use(new Desk(page));
  const bugs = blocks.some(({ text }) => /sandbox serve --bugs/.test(text));
  const shop = stack.use(await startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: 0, latency: 0, bugs }));
  const stray = stack.use(serve(() => reply(502)));
  const PATH = [dist, dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter);
  const terminal = new Terminal(desk, stray.url, { ...ISOLATED_ENV, PATH, NO_COLOR: "1" });
  terminal.servers = { 8765: shop.shopUrl, 8766: shop.paymentsUrl, 8767: shop.grpcUrl };
  const outputs = await SETTINGS[page]?.({ terminal, desk, stack }) ?? [];
  for (const block of blocks) {
    if (block.file) await desk.paste({ ...block, text: terminal.filled(block.text) });
    else if (block.language === "sh") {
      for (const { command, code } of commandsOf(block)) if (!isListed(command)) await terminal.type(command, code);
    } else if (block.language === "text") {
      const output = await outputs.shift()?.() ?? terminal.lastOutput;
      assert.ok(steady(output).includes(steady(block.text)), `${block.place} is not in:\n${output}`);
    }
  }
  assert.deepEqual(stray.calls, [], "requests went to a port that nothing stands in for");
}

Deno.test("the docs work as they are written", async (test) => {
  using build = new Folder();
  await runProgram([Deno.execPath(), "task", "-q", "build", build.at("dist")], { cwd: ROOT });
  for (const page of PAGES.filter((one) => one.includes(Deno.env.get("AAT_DOCS_PAGE") ?? ""))) {
    const blocks = blocksOf(page).filter(({ language, text }) => language !== "text" || !isListed(text));
    if (blocks.length > 0) await test.step(page, () => follow(page, blocks, build.at("dist")));
  }
});
