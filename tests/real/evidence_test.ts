// Reports against outside parsers, the CI examples against the programs that read them, and the pages in Chromium.
import assert from "node:assert/strict";
import validator from "npm:har-validator@5.1.5";
import { chromium } from "npm:playwright-core@1.66.1";
import { serveWeb } from "../../lib/serve/web/server.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { billing, billingServer, env, failing, plan, STEPS } from "../evidence/project.ts";
import { ROOT } from "../support/mod.ts";
import { Project } from "../suites/graph/project.ts";
import { deadUrl } from "../support/server.ts";
import { findProgram, runProgram } from "./servers/programs.ts";

const MARKUP = "</script><img src=x>]]>\u0001\uffff";

Deno.test("JUnit and HAR pass outside parsers", async () => {
  await using server = billingServer({ "GET /accounts/a1": { note: MARKUP } });
  using project = billing(server.url, { "plans/bad.yaml": plan(failing()) });
  await project.aat("run batch --report junit=j.xml --report har=h.har", { env });
  assert.equal(
    (await runProgram([findProgram("xmllint"), "--xpath", "count(//testcase/failure)", project.at("j.xml")])).trim(),
    "1",
  );
  assert.equal((await validator.har(JSON.parse(project.read("h.har")))).log.entries.length, 10);
});

Deno.test("JUnit gives back an awkward name, and counts a step with no response as an error in its case", async () => {
  const name = 'Tax & "duty" <EU>';
  using project = new Project(deadUrl(), { nodes: { get: { call: "GET /" } }, plans: { [name]: [{ node: "get" }] } });
  await project.expect(2, "run batch --report junit=j.xml");
  const read = async (query) =>
    (await runProgram([findProgram("xmllint"), "--xpath", query, project.at("j.xml")])).trim();
  assert.equal(await read("string(//testcase/@name)"), name);
  assert.equal(
    await read("concat(count(//testcase/error), //testsuite/@errors, count(//testcase), //testsuite/@tests)"),
    "1111",
  );
});

Deno.test("actionlint accepts the workflow", async () => {
  assert.equal(await runProgram([findProgram("actionlint"), `${ROOT}/examples/ci/github-actions.yml`]), "");
});

Deno.test("the pages follow a live run of 1,000 steps and a 50 MB body, and work offline", async () => {
  const gate = Promise.withResolvers();
  const large = { items: Array.from({ length: 500_000 }, (_, id) => ({ id, text: "x".repeat(80) })) };
  await using server = billingServer({ "GET /accounts/a1": () => gate.promise, "GET /accounts/large": large });
  const read = (id, accountId) => ({ id, node: "readAccount", values: { accountId } });
  const many = Array.from({ length: 1000 }, (_, at) => read(`s${at}`, "a2"));
  using project = billing(server.url, {
    "plans/pay.yaml": plan([...STEPS.slice(0, 2), ...many, read("large", "large"), failing()[2]]),
  });
  const ended = project.aat("run plan pay --output runs --report html=r.html", { env });
  await using web = serveWeb({
    host: "127.0.0.1",
    port: 0,
    shelf: new Shelf(project.at("runs")),
    extras: () => ({ visualizers: [] }),
  });
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(web.address("/"));
  await page.click("a.row.busy");
  await page.waitForSelector("h1:has-text('running')");
  gate.resolve({ note: MARKUP });
  await ended;
  for (const offline of [false, true]) {
    if (offline) await page.goto(`file://${project.at("r.html")}`);
    await page.waitForSelector("article .callout:has-text('<img src=x>')");
    assert.equal(await page.locator("img").count(), 0);
    await page.keyboard.press("k");
    await page.waitForSelector("article :text('This is the start of')");
    assert.match(page.url(), /\/steps\/large$/);
    if (offline) continue;
    await page.fill("article input", "items.499999.id");
    await page.keyboard.press("Enter");
    await page.waitForSelector("pre.code:has-text('499999')");
  }
  assert.deepEqual(errors, []);
});
