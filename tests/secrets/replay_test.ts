// An archive that hides a value still replays and diffs, and hiding excuses no other change.
import assert from "node:assert/strict";
import { Languages } from "../pitfalls/languages.ts";
import { serve } from "../support/mod.ts";

const schema = { type: "object", properties: { token: { type: "string", pattern: "^tk-" }, otp: { type: "integer" } } };
const responses = { 200: { description: "ok", content: { "application/json": { schema } } } };

function plan(name) {
  const user = { type: "fieldEquals", path: "user", value: { name, password: "pw-83c1d07e" }, raw: true };
  const assertions = [user, { type: "predicate", expr: 'token != "[REDACTED]" && token != ""' }];
  return [{ node: "login", values: { password: "{{random 12}}" }, assertions }];
}

Deno.test("checks and contracts on hidden values keep their recorded results in a replay", async (test) => {
  let count = 0;
  await using server = serve(() => ({
    token: `tk-5e1f00${++count}`,
    otp: 482_913,
    user: { name: "ann", password: "pw-83c1d07e" },
  }));
  const login = {
    stepId: "login",
    operationId: "login",
    successCriteria: [{ context: "$response.body#/token", type: "regex", condition: "^tk-" }],
  };
  using project = new Languages(server, {
    aat: {
      nodes: {
        login: {
          call: "POST /login?password={{password}}",
          inputs: { password: "string" },
          outputs: { token: "string" },
        },
      },
      plans: { p: plan("ann") },
    },
    arazzo: { operations: { login: ["POST /login", { responses }] }, workflows: { main: [login] } },
  });
  await project.each(
    test,
    { flags: { aat: [], arazzo: ["--oas-validate"] } },
    async ({ archives: [archive], steps }) => {
      assert.deepEqual(steps[0].response.body, {
        token: "[REDACTED]",
        otp: "[REDACTED]",
        user: { name: "ann", password: "[REDACTED]" },
      });
      await project.expect(0, ["run", "replay", archive]);
    },
  );
  const [first] = project.list("out/aat", /^archive\.json$/);
  const { archives: [second] } = await project.run("aat");
  await project.expect(0, ["run", "diff", first, second, "--values", "--exit-code"]);
  project.write({ "plans/p.yaml": { execution: { steps: plan("bob") } } });
  await project.expect(1, ["run", "replay", first]);
});
