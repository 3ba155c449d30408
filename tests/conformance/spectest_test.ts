import assert from "node:assert/strict";
import { join } from "node:path";
import { suiteHash } from "../../lib/suites/spectest/hash.ts";
import { SHARED } from "../support/command.ts";

Deno.test("a suite has the hash that SpecTest pins for it", () => {
  const notes = Deno.readTextFileSync(join(SHARED, "spec/spectest-suites.md"));
  const [, pinned, suite] = /is `([\da-f]{12})` for:\s+(\{.*\})/.exec(notes);
  assert.equal(suiteHash(JSON.parse(suite)), pinned);
});
