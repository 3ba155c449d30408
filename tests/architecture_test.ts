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

/** Every import, of types and lazy ones too, as `{ file, target }`. */
const IMPORTS = SOURCES.flatMap((file) => {
  const matches = [...read(file).matchAll(/(?:from |import\(|^import )"(\.[^"]+\.ts)"/gm)];
  return matches.map((match) => ({ file, target: join(dirname(file), match[1]) }));
});

function importsWhere(isWrong) {
  return IMPORTS.filter(isWrong).map(({ file, target }) => `${file} imports ${target}`);
}

/** The circles among edges, each as the path around it. */
function circlesIn(edges) {
  const next = Map.groupBy(edges, ({ file }) => file);
  const finished = new Set();
  const circles = [];
  function visit(name, path) {
    if (path.includes(name)) return circles.push([...path.slice(path.indexOf(name)), name].join(" → "));
    if (finished.has(name)) return;
    for (const target of new Set(next.get(name)?.map(({ target }) => target))) visit(target, [...path, name]);
    finished.add(name);
  }
  for (const name of next.keys()) visit(name, []);
  return circles;
}

/** An import as one between two rooms of the innermost folder that holds both files. A loose file is a room too. */
function betweenRooms({ file, target }) {
  const from = file.split("/");
  const to = target.split("/");
  const depth = from.findIndex((part, index) => part !== to[index]) + 1;
  return { file: from.slice(0, depth).join("/"), target: to.slice(0, depth).join("/") };
}

Deno.test("imports point down the floors", () => {
  assert.deepEqual(SOURCES.filter((file) => layerOf(file) < 0), []);
  assert.deepEqual(importsWhere(({ file, target }) => layerOf(target) < layerOf(file)), []);
});

Deno.test("no suite imports another, or a report", () => {
  const isForeign = (file, target) =>
    target.startsWith("lib/report/") || (suiteOf(target) ?? suiteOf(file)) !== suiteOf(file);
  assert.deepEqual(importsWhere(({ file, target }) => suiteOf(file) && isForeign(file, target)), []);
});

Deno.test("no files, and no rooms of one folder, import each other in a circle", () => {
  assert.deepEqual(circlesIn(IMPORTS.map(betweenRooms)), []);
});

Deno.test("the rooms of suites/graph lie in the order that data passes through them", () => {
  const rooms = ["format", "project", "compose", "check", "execute", "recovery"];
  const placeOf = (path) => rooms.findIndex((room) => path.startsWith(`lib/suites/graph/${room}/`));
  assert.deepEqual(importsWhere(({ file, target }) => placeOf(file) >= 0 && placeOf(target) > placeOf(file)), []);
});

Deno.test("code outside suites/graph imports only its five doors", () => {
  const doors = ["mod.ts", "engine.ts", "project/mod.ts", "check/mod.ts", "describe/mod.ts"];
  const isHidden = (path) => suiteOf(path) === "graph" && !doors.includes(path.replace("lib/suites/graph/", ""));
  assert.deepEqual(importsWhere(({ file, target }) => suiteOf(file) !== "graph" && isHidden(target)), []);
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
