// The web UI in Chromium, used as a person would: by its search, its keys and its buttons.
import assert from "node:assert/strict";
import { chromium } from "npm:playwright-core@1.66.1";
import { billing, env } from "../evidence/project.ts";
import { pastRun, site } from "../evidence/site.ts";
import { BODIES, WIRE_PLAN, wireServer } from "../evidence/wire.ts";
import { generateProject, Tracker } from "../explore/tracker.ts";
import { Folder, reply, serve } from "../support/mod.ts";
import { findProgram } from "./servers/programs.ts";

Deno.test("the pages", async (test) => {
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage();
  page.setDefaultTimeout(15_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const shows = (selector) => page.waitForSelector(selector);
  const focused = () => page.evaluate(() => document.activeElement.dataset.focus ?? document.activeElement.className);
  async function downloaded(label) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText(label, { exact: true }).click(),
    ]);
    return { name: download.suggestedFilename(), bytes: Deno.readFileSync(await download.path()) };
  }

  await test.step("show and download bodies as they came, keep the focus, and follow a saved run", async () => {
    await using server = wireServer();
    using folder = new Folder({ "wire.yaml": WIRE_PLAN });
    await folder.aat(`run plan wire.yaml --base-url ${server.url} --output runs --report html=r.html`);
    await using web = site(folder.at("runs"));
    for (const address of [`file://${folder.at("r.html")}`, web.address("/runs/latest")]) {
      await page.goto(address);
      await shows("pre.code:has-text('\"a\": 2.50')");
      for (const id of ["spaced", "marked", "undeclared", "image"]) {
        await page.click(`a[data-step=${id}]`);
        await shows(`h2:has-text('${id}')`);
        assert.equal(await focused(), `step ${id}`);
        const { name, bytes } = await downloaded("Download");
        assert.deepEqual(bytes, BODIES[id][1], id);
        assert.ok(name.endsWith(`.${BODIES[id][2]}`), name);
      }
      assert.equal(await page.locator("article img").evaluate((image) => image.naturalWidth), 1);
      await page.focus("a[data-step=image]");
      await page.keyboard.press("k");
      await shows("pre.code:has-text('[info] one, two {three}')");
      assert.equal(await focused(), "step log");
      await page.click("a[data-step=flaky]");
      await page.click(".tabs.tab :text('Tries')");
      await shows(":text('Tried again: status 503')");
      assert.equal(await page.locator("article summary").count(), 2);
      assert.equal(await focused(), "tab Tries");
    }
    const link = page.url();
    assert.match(link, /\/runs\/run-.*\/steps\/flaky/);
    page.once("dialog", (dialog) => dialog.accept("kept"));
    await page.keyboard.press("s");
    await page.waitForURL(/\/runs\/kept$/);
    assert.equal((await downloaded("Export")).name, "kept.aar");
    await page.goto(link);
    await page.waitForURL(/\/runs\/kept\/steps\/flaky\?tab=tries$/);
  });

  await test.step("find an old failure among 300 runs, keep the filter, and show the plan's history", async () => {
    using folder = new Folder();
    await pastRun(folder.path, "refund", "failed", 900);
    for (let at = 0; at < 300; at++) await pastRun(folder.path, "smoke", at === 5 ? "failed" : "passed", at);
    await using web = site(folder.path);
    await page.goto(web.address("/"));
    await shows("a.row");
    await page.keyboard.press("/");
    await page.keyboard.type("refund", { delay: 60 });
    await shows("a.row.bad:only-child:has-text('refund')");
    for (const key of ["Enter", "j", "Enter"]) await page.keyboard.press(key);
    await shows("h1:has-text('refund')");
    await page.goBack();
    await shows("a.row.bad:only-child");
    assert.equal(await page.inputValue("input.filter"), "refund");
    await page.fill("input.filter", "smoke");
    await page.click(":text('Show more')");
    await shows("a.row:nth-child(200)");
    assert.match(page.url(), /q=smoke/);
    await page.goto(web.address("/?view=plans"));
    await page.click("a.row:has-text('1 flaky')");
    await shows("a.row.bad:has-text('failed once between two passes')");
  });

  await test.step("follow a running batch through a failed refresh, while its filter has the focus", async () => {
    const gate = Promise.withResolvers();
    await using server = serve(({ path }) => (path === "/wait" ? gate.promise : {}));
    const plan = (path) => ({ steps: [{ request: `GET ${path}` }] });
    using project = billing(server.url, {
      "plans/a.yaml": plan("/a"),
      "plans/b.yaml": plan("/wait"),
      "plans/pay.yaml": { when: "1 > 2", ...plan("/never") },
    });
    const ended = project.aat("run batch --output runs", { env });
    await server.received(2);
    await using web = site(project.at("runs"));
    try {
      await page.goto(web.address("/"));
      await page.click("a.row.busy:has-text('1/3 runs')");
      await shows(":text('1 of 3 runs have ended')");
      await page.focus("input.filter");
      await page.route("**/api/**", (route) => route.abort());
      await shows(".trouble:has-text('not up to date')");
      await page.unroute("**/api/**");
    } finally {
      gate.resolve({});
      await ended;
    }
    await shows("h1 .pill.good");
    await shows(".row:has-text('Skipped: ')");
    assert.equal(await focused(), "filter");
    assert.equal(await page.isVisible(".trouble"), false);
  });

  await test.step("show a stream's messages, a data row, and the smallest fuzz case as failed", async () => {
    const events = 'event: order\nid: 7\ndata: {"total": 3}\n\n';
    await using server = serve(({ path, json }) => {
      if (path === "/events") return reply(200, events, { "Content-Type": "text/event-stream" });
      return json?.name?.length > 20 ? reply(500) : { id: "a1" };
    });
    const steps = [{ id: "feed", connect: "/events" }, { id: "all", via: "feed", receive: { end: true } }];
    using project = billing(server.url, { "plans/feed.yaml": { each: [{ name: "first" }], steps } });
    await using web = site(project.at("runs"));
    await project.aat("run plan feed --row first --output runs", { env });
    await page.goto(web.address("/runs/latest"));
    await shows(".facts:has-text('row first')");
    await page.click(".panel.tab a:text('all')");
    await shows("tr:has-text('order #7'):has-text('{\"total\": 3}')");
    await project.aat("run plan pay --fuzz open --seed 1 --output runs", { env });
    await page.goto(web.address("/runs/latest"));
    await page.click(".panel.view .callout.bad a");
    await shows("a.step.bad[aria-current][data-step*=shrink]");
  });

  await test.step("lead from an explorer's finding to its steps, and tell covered operations from the rest", async () => {
    await using tracker = new Tracker();
    using folder = new Folder();
    await generateProject(folder, tracker);
    tracker.faults = new Set(["strangerDeletes"]);
    await folder.aat(
      "explore deleteTask --seed 1 --stranger other --settle 20ms --max-requests 150 --report html=r.html",
    );
    await page.goto(`file://${folder.at("r.html")}`);
    await shows(".callout.bad:has-text('called as other') ol");
    await page.getByText("Show these steps").first().press("Enter");
    await shows("a.step.bad[aria-current]");
    const shown = await page.locator("a.step:visible").evaluateAll((rows) => rows.map(({ dataset }) => dataset.step));
    assert.deepEqual(shown.filter((id) => !id.startsWith("finding")), []);
    await page.click(".tabs.view :text('Coverage')");
    await shows("tr:has-text('createBoard'):has-text('covered')");
    await shows("tr:has-text('not called')");
  });

  assert.deepEqual(errors, []);
});
