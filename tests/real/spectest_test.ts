import assert from "node:assert/strict";
import { Folder } from "../support/mod.ts";
import { startGitea } from "./servers/gitea.ts";

Deno.test("a SpecTest suite passes against a real Gitea", async () => {
  await using gitea = await startGitea();
  const basic = btoa(`${gitea.user}:${gitea.password}`);
  const signedIn = { Authorization: "token {{token}}" };
  const step = (call, expect, more) => ({
    call: call.replace(" ", " {git}/api/v1"),
    expect,
    headers: signedIn,
    ...more,
  });
  const repo = "/repos/{{user}}/{{repo}}";
  using folder = new Folder({
    "tests/spectest.yaml": {
      version: 1,
      input: "openapi",
      servers: ["git"],
      apis: ["POST {git}/api/v1/user/repos"],
      seed: { account: { vars: { user: gitea.user, credential: basic, label: "a/b & c?" } } },
      setup: {
        login: {
          steps: [step("POST /users/{{user}}/tokens", 201, {
            headers: { Authorization: "Basic {{credential}}" },
            body: { name: "t-{{random}}", scopes: ["all"] },
            save: { token: "body.sha1" },
          })],
        },
        repo: {
          use: ["login"],
          vars: { repo: "r-{{random}}" },
          steps: [step("POST /user/repos", 201, { body: { name: "{{repo}}", private: true } })],
        },
      },
      scenarios: [{
        id: "issue-life",
        name: "An issue is opened, found by its label and closed",
        setup: ["repo"],
        steps: [
          step(`POST ${repo}/labels`, 201, { body: { name: "{{label}}", color: "#00aabb" }, save: { id: "body.id" } }),
          step(`POST ${repo}/issues`, 201, { body: { title: "One", labels: ["{{id}}"] } }),
          step(`GET ${repo}/issues?labels={{label}}`, 200, {
            save: { n: "body.0.number", found: "body.0.labels.0.name", total: "header.X-Total-Count" },
          }),
          step(`PATCH ${repo}/issues/{{n}}`, 201, { body: { state: "closed" } }),
          step(`DELETE ${repo}`, 204),
        ],
      }, {
        id: "private",
        name: "A private repository is hidden from strangers",
        setup: ["repo"],
        steps: [step(`GET ${repo}`, 404, { headers: {} }), step(`DELETE ${repo}`, 204)],
      }],
    },
  });
  const { code, output } = await folder.aat(`spectest run -t git=${gitea.url}`);
  assert.equal(code, 0, output);
  const report = JSON.parse(folder.read("reports/report.json"));
  assert.equal(report.passed_scenarios, 2);
  assert.equal(report.passed_checks, 11);
  assert.deepEqual(report.records[4].extracted, { n: 1, found: "a/b & c?", total: "1" });
  assert.equal(JSON.parse(report.records[0].response_body).sha1, "[REDACTED]");
  for (const path of folder.list("reports")) assert.ok(!folder.read(path).includes(basic), path);
});
