// Exports are zip files, which come back whole or are refused.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { unzip, zip } from "../../lib/run/archive/zip.ts";
import { runs } from "../query/generators.ts";

const files = fc.array(fc.tuple(fc.stringMatching(/^[a-zé]{1,8}$/), fc.uint8Array({ maxLength: 40 })), {
  minLength: 1,
  maxLength: 3,
});
const contents = (bytes) => unzip(bytes).map(({ name, read }) => [name, Uint8Array.from(read())]);

Deno.test("a zip reads back, and a damaged one gives only true contents or a plain refusal", () => {
  fc.assert(
    fc.property(files, fc.nat(), fc.nat(255), fc.boolean(), (entries, at, byte, isCut) => {
      const whole = zip(entries);
      assert.deepEqual(contents(whole), entries);
      let read = [];
      try {
        read = contents(isCut ? whole.slice(0, at % whole.length) : whole.with(at % whole.length, byte));
      } catch (thrown) {
        assert.ok(["Error", "Problem"].includes(thrown.name), thrown.stack);
      }
      for (const [, content] of read) assert.ok(entries.some(([, original]) => original.join() === content.join()));
    }),
    runs,
  );
});
