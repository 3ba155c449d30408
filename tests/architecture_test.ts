// The rules of the code's layout, which docs/architecture.md explains.
import assert from "node:assert/strict";
import { listFiles } from "../lib/core/files.ts";
import { dirname, join } from "../lib/core/path.ts";
import { VERSION } from "../lib/core/version.ts";
import { ROOT } from "./support/mod.ts";

const LAYERS = [
  "main.ts",
  "cmd/",
  "lib/mod.ts",
  "lib/sandbox/",
  "lib/serve/",
  "lib/assist/",
  "lib/explore/",
  "lib/author/",
  "lib/suites/",
  "lib/report/",
  "lib/run/",
  "lib/environment/",
  "lib/transport/",
  "lib/request/",
  "lib/expr/",
  "lib/contract/",
  "lib/query/",
  "lib/core/",
];
const read = (path) => Deno.readTextFileSync(join(ROOT, path));
const SOURCES = [
  "main.ts",
  ...["cmd", "lib"].flatMap((folder) =>
    listFiles(join(ROOT, folder), /\.ts$/, true).map((name) => `${folder}/${name}`)
  ),
];
const layerOf = (path) => LAYERS.findIndex((prefix) => path.startsWith(prefix));
const suiteOf = (path) => /^lib\/suites\/(\w+)/.exec(path)?.[1];

Deno.test("imports point down the layers, and no suite imports another or a report", () => {
  const faults = SOURCES.flatMap((file) =>
    [...read(file).matchAll(/(?:from |import\(|^import )"(\.[^"]+\.ts)"/gm)].map((match) =>
      join(dirname(file), match[1])
    ).filter((target) => {
      const crosses = suiteOf(file) &&
        (target.startsWith("lib/report/") || (suiteOf(target) ?? suiteOf(file)) !== suiteOf(file));
      return layerOf(file) < 0 || layerOf(target) < layerOf(file) || crosses;
    }).map((target) => `${file} imports ${target}`)
  );
  assert.deepEqual(faults, []);
});

Deno.test("only main.ts exits, only the screen prints, and no file is a drawer of odds and ends", () => {
  assert.deepEqual(SOURCES.filter((file) => /Deno\.exit\(/.test(read(file))), ["main.ts"]);
  assert.deepEqual(SOURCES.filter((file) => /\bconsole\.(?:log|error|warn)\(/.test(read(file))), []);
  assert.deepEqual(SOURCES.filter((file) => /\/(?:utils?|helpers?|common)\b/.test(file)), []);
});

Deno.test("the version is stated alike everywhere, and the lock file names no registry", () => {
  for (const file of ["deno.json", "package.json"]) assert.equal(JSON.parse(read(file)).version, VERSION);
  assert.doesNotMatch(read("deno.lock"), /tarball|https?:/);
});
