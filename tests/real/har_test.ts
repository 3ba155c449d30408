import assert from "node:assert/strict";
import { chromium } from "npm:playwright-core@1.66.1";
import { Folder } from "../support/mod.ts";
import { startGitea } from "./servers/gitea.ts";
import { findProgram } from "./servers/programs.ts";

/** Signs in, makes a repository, opens an issue and comments on it. */
async function useInBrowser(gitea, harPath) {
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const context = await browser.newContext({ recordHar: { path: harPath }, baseURL: gitea.url });
  const page = await context.newPage();
  await page.goto("/user/login");
  await page.fill("#user_name", gitea.user);
  await page.fill("#password", gitea.password);
  await page.click("form button.primary");
  await page.goto("/repo/create");
  await page.fill("#repo_name", "recorded");
  await page.click("form button.primary");
  await page.goto(`/${gitea.user}/recorded/issues/new`);
  await page.fill("#issue_title", "From a recording");
  await page.click("#new-issue button.primary");
  await page.waitForURL(/issues\/1$/);
  await page.fill("#comment-form textarea[name=content]", "A comment");
  await page.click("#comment-button");
  await page.waitForURL(/issuecomment/);
  await context.close();
}

Deno.test("what Chromium recorded on one Gitea passes as a plan on a fresh one", async () => {
  using folder = new Folder();
  await using recorded = await startGitea();
  await using fresh = await startGitea();
  await useInBrowser(recorded, folder.at("gitea.har"));
  const generated = await folder.aat(`generate --har gitea.har --project out --server ${fresh.url}`);
  assert.equal(generated.code, 0, generated.output);
  const plan = folder.read("out/plans/gitea.yaml");
  assert.equal(plan.includes(recorded.password), false);
  const ran = await folder.aat("run batch --manifest out", { env: { PASSWORD: fresh.password } });
  assert.equal(ran.code, 0, generated.output + plan + ran.output);
  const headers = { authorization: `Basic ${btoa(`${fresh.user}:${fresh.password}`)}` };
  const comments = await fetch(`${fresh.url}/api/v1/repos/${fresh.user}/recorded/issues/1/comments`, { headers });
  assert.deepEqual((await comments.json()).map(({ body }) => body), ["A comment"]);
});
