import assert from "node:assert/strict";
import { loadSpec } from "../../lib/contract/openapi/mod.ts";
import { listFiles } from "../../lib/core/files.ts";
import { npmFolder } from "../../scripts/npm-folder.ts";
import { Folder, SHARED } from "../support/mod.ts";

Deno.test("every document of @readme/oas-examples loads, and what generate makes of it validates", async () => {
  const root = await npmFolder("@readme/oas-examples@8.2.2");
  const names = listFiles(root, /\.(json|yaml)$/, true).filter((name) => /^\d\.\d\//.test(name));
  assert.ok(names.length > 100);
  const failures = [];
  const empty = [];
  for (const name of names) {
    using folder = new Folder();
    const path = `${root}/${name}`;
    const spec = loadSpec(path);
    failures.push(...spec.brokenRefs().map(({ message }) => `${name}: ${message}`));
    if (spec.operations.length === 0) {
      assert.match((await folder.aat(["generate", "--oas", path])).stderr, /nothing to generate/);
      empty.push(name);
      continue;
    }
    // The JSON and YAML copies are the same documents, so each is taken through one form of the command.
    const [form, check] = name.endsWith(".json")
      ? [["--project", "."], "validate --strict"]
      : [[], "validate graph --strict --graph graph.yaml --templates templates"];
    for (const args of [["generate", "--oas", path, ...form], check]) {
      const { code, output } = await folder.aat(args);
      if (code !== 0) failures.push(`${name}: ${output}`);
    }
  }
  console.log(`${names.length} documents; with no operations: ${empty.join(", ")}`);
  assert.equal(failures.join("\n"), "");
});

Deno.test("AAT's own petstore project agrees with its description", async () => {
  using folder = new Folder().copy(`${SHARED}/corpora/aat-petstore`);
  assert.match((await folder.aat("validate")).output, /OAS validation: +OK/);
});
