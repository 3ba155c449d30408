// Each stated limit stops what passes it, within a cap on memory and processor time.
import assert from "node:assert/strict";
import { LIMITS } from "../../../lib/core/limits.ts";
import { STATED } from "./stated.ts";

Deno.test("no limit is left untried", () => {
  const tried = Object.keys(STATED).filter((name) => Object.keys(STATED[name]).length > 0);
  assert.deepEqual(tried.sort(), Object.keys(LIMITS).sort());
});

for (const [name, ways] of Object.entries(STATED)) {
  Deno.test(`the limit ${name} holds`, async (test) => {
    for (const [way, pass] of Object.entries(ways)) {
      await test.step(way, async () => {
        const result = await pass();
        if (!result) return;
        const said = `exit ${result.code}: ${result.output.slice(0, 700)}\n…\n${result.output.slice(-700)}`;
        // A process that meets a cap is ended by a signal.
        assert.ok([0, 1, 2, 130].includes(result.code) && result.output.includes(`AAT_LIMIT_${name}`), said);
      });
    }
  });
}
