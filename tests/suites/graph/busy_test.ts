import assert from "node:assert/strict";
import { Folder, reply, serve } from "../../support/mod.ts";

Deno.test("a busy server is asked again, unless the step expects that answer", async () => {
  const asked = new Set();
  await using server = serve(({ method, path }) => {
    const isFirst = !asked.has(method + path);
    asked.add(method + path);
    return isFirst ? reply(method === "POST" ? 429 : 503) : { id: 7 };
  });
  using folder = new Folder({
    "env.yaml": { environment: "test", apiBaseUrl: server.url, settings: { busyRetries: 1 } },
    "plan.yaml": {
      steps: [
        { request: "GET /maintenance", check: "status == 503" },
        { request: "POST /pets", cleanup: { request: "DELETE /pets/7" } },
      ],
    },
  });
  const ran = await folder.aat("run plan plan.yaml --env-config env.yaml");
  assert.equal(ran.code, 0, ran.output);
  assert.deepEqual(server.calls, ["GET /maintenance", "POST /pets", "POST /pets", "DELETE /pets/7", "DELETE /pets/7"]);
});
