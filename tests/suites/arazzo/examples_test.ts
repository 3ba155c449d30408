import assert from "node:assert/strict";
import { startSandbox } from "../../../lib/sandbox/mod.ts";
import { aat, Folder, reply, ROOT, serve } from "../../support/mod.ts";
import { api } from "./project.ts";

const start = (options) => startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: false, latency: 0, ...options });

function servers({ shopUrl, paymentsUrl }) {
  return [`--server=http://127.0.0.1:8765=${shopUrl}`, `--server=http://127.0.0.1:8766=${paymentsUrl}`];
}

Deno.test("the examples pass against the sandbox, within their API's description", async () => {
  await using sandbox = await start();
  const result = await aat(["arazzo", "test", "examples/arazzo", "--oas-validate", "--json", ...servers(sandbox)], {
    cwd: ROOT,
  });
  assert.equal(result.code, 0);
  assert.equal(result.json.summary.passed, 3);
  assert.equal(result.stderr, "");
});

Deno.test("generated workflows pass against an API that works, and fail against one that forgets an update", async () => {
  const note = {
    type: "object",
    required: ["title"],
    properties: { id: { type: "integer", readOnly: true }, title: { type: "string" } },
  };
  const content = { "application/json": { schema: note } };
  const requestBody = { required: true, content };
  const responses = { 200: { content } };
  const paths = {
    "/notes": { post: { operationId: "createNote", requestBody, responses } },
    "/notes/{id}": { get: { responses }, put: { requestBody, responses }, delete: { responses: { 204: {} } } },
  };
  const security = {
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: "apiKey", in: "query", name: "k" } } },
  };
  let stored = undefined;
  let forgets = false;
  await using server = serve(({ method, json, url }) => {
    if (url.searchParams.get("k") !== "open-sesame") return reply(401);
    if (method === "POST" || (method === "PUT" && !forgets)) stored = { id: 7, ...json };
    if (method !== "DELETE") return stored ?? reply(404);
    stored = undefined;
    return reply(204);
  });
  using folder = new Folder({ "my api.yaml": api(server.url, paths, security) });
  assert.equal((await folder.aat(["arazzo", "generate", "--spec", "my api.yaml", "-o", "flows/crud.yaml"])).code, 0);
  const again = await folder.aat(["arazzo", "generate", "--spec", "my api.yaml", "-o", "flows/crud.yaml"]);
  assert.match(again.stderr, /already exists/);
  const run = () => folder.aat("arazzo run flows/crud.yaml crud-note -i key=open-sesame --strict-inputs");
  assert.deepEqual((await run()).json, { noteId: 7 });
  assert.deepEqual(server.requests.map(({ method }) => method), ["POST", "GET", "PUT", "GET", "DELETE", "GET"]);
  forgets = true;
  const { stderr } = await run();
  assert.match(stderr, /FAILED: step read-updated-note/);
  assert.doesNotMatch(stderr, /open-sesame/);
});
