import assert from "node:assert/strict";
import { chromium } from "npm:playwright-core@1.66.1";
import { description, generated, notesServer, SUITE } from "../spectest/notes.ts";
import { reply, serve, spawnAat } from "../support/mod.ts";
import { findProgram } from "./servers/programs.ts";

async function startUi(folder) {
  const child = spawnAat("spectest ui --no-open --port 0", { cwd: folder.path });
  let printed = "";
  for await (const chunk of child.stdout.values({ preventCancel: true })) {
    if (/http:\S+\s/.test(printed += new TextDecoder().decode(chunk))) break;
  }
  const { origin } = new URL(/http:\S+/.exec(printed)[0]);
  return { origin, [Symbol.asyncDispose]: async () => void (child.kill(), await child.output()) };
}

Deno.test("a suite is shown, updated and run from its pages, and from nowhere else", async () => {
  await using server = notesServer();
  await using broken = serve(({ path }) => reply(path === "/" ? 200 : 500));
  using folder = await generated();
  await using ui = await startUi(folder);
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage();
  page.setDefaultTimeout(20_000);
  const shows = (text) => page.getByText(text).first().waitFor();
  const press = (label) => page.getByText(label, { exact: true }).first().click();
  const run = async (url) => {
    await page.goto(`${ui.origin}/suite?view=run`);
    await page.fill("[name=targets]", url);
    await page.check("[name=triage]");
    await press("Start the run");
  };

  await page.goto(ui.origin);
  await press("Suite");
  await shows("The life of one note");
  await shows("4/4");
  folder.write({ "api.yaml": description("colour") });
  await press("Update");
  await page.fill("[name=apis]", "notes=api.yaml");
  await press("Preview");
  await shows("POST {notes}/notes");
  assert.doesNotMatch(folder.read(SUITE), /colour/);
  await press("Apply");
  await shows("✓ passed");
  assert.match(folder.read(SUITE), /colour/);

  await run(server.url);
  await shows("note-lifecycle: passed");
  await run(broken.url);
  await shows("2 scenarios failed");
  await press("Steps and triage");
  await page.locator("a[data-to^='/runs/']").first().click();
  await shows("by rules");
  await page.goto(`${ui.origin}/suite`);
  await press("read-health");
  await page.locator("a[data-to^='/runs/']").nth(1).waitFor();

  for (const headers of [{}, { Origin: server.url }]) {
    const answer = await fetch(`${ui.origin}/api/suite/runs?targets=${server.url}`, { method: "POST", headers });
    await answer.body.cancel();
    assert.equal(answer.status, 403);
  }
});
