// In every language, a write that a redirect would turn into a GET fails unless the step names that status.
import assert from "node:assert/strict";
import { Languages } from "../pitfalls/languages.ts";
import { reply, serve } from "../support/mod.ts";

function project(server, status) {
  const criteria = [{ condition: `$statusCode == ${status}` }];
  return new Languages(server, {
    aat: {
      nodes: { order: { call: "POST /orders" } },
      plans: { p: [{ node: "order", assertions: [{ type: "status", expect: status }] }] },
    },
    arazzo: {
      operations: { order: "POST /orders" },
      workflows: { main: [{ stepId: "order", operationId: "order", successCriteria: criteria }] },
    },
    spectest: { main: [{ call: "POST {api}/orders", expect: status }] },
  });
}

for (const [status, code] of [[200, 1], [302, 0]]) {
  Deno.test(`a POST that is sent on to a login page, in a step that expects ${status}, exits ${code}`, async (test) => {
    await using server = serve(({ method }) => (method === "POST" ? reply(302, "", { Location: "/login" }) : {}));
    using languages = project(server, status);
    await languages.each(test, { code }, ({ sent, steps }) => {
      assert.deepEqual(sent.map(({ path }) => path), ["/orders"]);
      assert.equal(steps[0].response.status, 302);
    });
  });
}
