// Fuzzes issue creation on a real Gitea, with the Swagger file that it serves.
import assert from "node:assert/strict";
import { Folder, ROOT } from "../support/mod.ts";
import { startGitea } from "./servers/gitea.ts";

Deno.test("each finding on Gitea's issue creation is confirmed by its curl line, and nothing is left", async () => {
  await using gitea = await startGitea();
  using project = new Folder().copy(`${ROOT}/examples/gitea`);
  const authorization = `Basic ${btoa(`${gitea.user}:${gitea.password}`)}`;
  const api = async (path, init) =>
    await (await fetch(gitea.url + path, { ...init, headers: { authorization, "content-type": "application/json" } }))
      .json();
  const graph = project.read("graph.yaml").replace(
    "    adapter: createIssue\n",
    "$&    oas: { operationId: issueCreateIssue }\n",
  );
  project.write({
    "graph.yaml": `oas: swagger.json\n${graph}`,
    "swagger.json": JSON.stringify(await api("/swagger.v1.json")),
  });
  const env = { GITEA_USER: gitea.user, GITEA_PASSWORD: gitea.password };
  const { json, output } = await project.aat(`run plan issues --fuzz first --json --var url=${gitea.url}`, { env });
  assert.ok(json.summary.fuzz.cases > 50, output);
  assert.deepEqual(await api("/api/v1/user/repos"), []);

  await api("/api/v1/user/repos", { method: "POST", body: '{"name": "confirm"}' });
  for (const { got, curl } of json.findings) {
    const command = `${
      curl.replace("[REDACTED]", authorization.split(" ")[1]).replace(/aat-\w{8}/, "confirm")
    } -s -w '\\n%{http_code}'`;
    const { stdout } = await new Deno.Command("sh", { args: ["-c", command], env: { no_proxy: "127.0.0.1" } }).output();
    const lines = new TextDecoder().decode(stdout).trim().split("\n");
    assert.equal(lines.at(-1), got.slice(0, 3), command);
  }
  // Gitea's Swagger file cannot say where null is allowed, which must not count against its answers or its leniency.
  assert.deepEqual(json.findings.map(({ finding, cases }) => [finding, ...cases]), [[
    "accepted-invalid",
    "title.above-max-length",
  ]]);
});
