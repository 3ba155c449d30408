// A run is green only if the server has said that all it made is gone.
import assert from "node:assert/strict";
import { HANG, reply, serve } from "../../support/mod.ts";
import { assertOutcomes } from "./project.ts";
import { NEW_PET, petStore, Plans } from "./standalone.ts";

Deno.test("only the server's own word shows that a resource is gone", async () => {
  const ANSWERS = { gone: 410, absent: 404, refused: 403, moved: 303, login: 200 };
  await using server = serve(({ method, path }) =>
    method === "POST" ? {} : reply(ANSWERS[path.slice(1)], {}, { Location: "/login" })
  );
  const removedAt = (path) => [{ request: "POST /things", cleanup: `DELETE /${path}` }];
  using plans = new Plans(
    server,
    Object.fromEntries(["gone", "absent", "refused", "moved"].map((name) => [name, removedAt(name)])),
  );
  assertOutcomes(await plans.runAll(), {
    gone: "passed",
    absent: "passed",
    refused: /resources may remain.*403/,
    moved: /resources may remain.*redirected/,
  });
  assert.equal((await plans.expect(1, "recover --output runs --json")).json.runs.length, 2);
  ANSWERS.refused = ANSWERS.moved = 200;
  await plans.expect(0, "recover --output runs");
});

Deno.test("a create that timed out or was retried may have made something, until the user says otherwise", async () => {
  const store = petStore();
  let failures = 1;
  await using server = serve((request) => {
    if (request.json?.name === "slow") return HANG;
    return request.method === "POST" && failures-- > 0 ? reply(502, {}, { "Retry-After": "0" }) : store(request);
  });
  const slow = { ...NEW_PET, request: { ...NEW_PET.request, json: { name: "slow" }, timeout: "200ms" } };
  using plans = new Plans(server, { retried: [{ ...NEW_PET, retry: { max: 1 } }], slow: [slow] });
  const runs = await plans.runAll();
  assert.match(runs.retried.error, /resources may remain.*may have made something/);
  assert.equal(runs.slow.result.leftovers.length, 1);
  for (const _time of ["first", "again"]) {
    assert.match((await plans.expect(1, "recover --output runs")).stdout, /MAY EXIST[^]*MAY EXIST/);
  }
  await plans.expect(0, `recover --output runs --forget ${runs.retried.metadata.runId} ${runs.slow.metadata.runId}`);
  await plans.expect(0, "recover --output runs");
});
