// No command destroys a user's file.
import assert from "node:assert/strict";
import { FORMAT_NAMES } from "../../lib/report/formats/table.ts";
import { Project } from "../suites/graph/project.ts";
import { Folder, serve } from "../support/mod.ts";

const NOTES = "Written by hand.\n";
const smallProject = (server) =>
  new Project(server, { nodes: { get: { call: "GET /" } }, plans: { p: [{ node: "get" }] } });

Deno.test("an output replaces aat's own earlier file, and a user's only with --force", async () => {
  await using server = serve();
  using project = smallProject(server);
  const reports = FORMAT_NAMES.map((format) => `--report ${format}=out.${format}`).join(" ");
  project.write({ "out.markdown": "", "notes.txt": NOTES });
  for (let round = 0; round < 2; round++) {
    await project.expect(0, `run plan p ${reports} --dump-state state.json`);
    await project.expect(0, "export latest -o run.aar");
  }
  const refused = [
    "run plan p --report junit=notes.txt",
    "run plan p --dump-state notes.txt",
    "run plan p --dump-state out.junit",
    "report latest --format tap -o notes.txt",
    "export latest -o notes.txt",
  ];
  for (const { stderr } of await Promise.all(refused.map((line) => project.expect(2, line)))) {
    assert.match(stderr, /^aat: \S+ already exists[^]*--force\n$/);
  }
  assert.equal(project.read("notes.txt"), NOTES);
  assert.equal(server.calls.length, 2, "a command that was refused sent a request");
  await project.expect(0, "run plan p --report tap=notes.txt --force");
  assert.match(project.read("notes.txt"), /^TAP version 13/);

  Deno.symlinkSync(project.at("plans/p.yaml"), project.at("link.yaml"));
  const [archive] = project.list("", /^archive\.json$/);
  const inputs = ["plans/p.yaml", "env.yaml", "run.aar", archive];
  const before = inputs.map((name) => project.read(name));
  const overInputs = [
    "run plan p --report junit=link.yaml",
    "run plan p --dump-state env.yaml",
    "report run.aar --format tap -o run.aar",
    `export ${archive} -o ${archive}`,
  ];
  for (const { stderr } of await Promise.all(overInputs.map((line) => project.expect(2, `${line} --force`)))) {
    assert.match(stderr, /is an input of this command/);
  }
  await project.expect(2, "run plan p --report junit=plans/p.yaml --force --overlay missing.yaml");
  assert.deepEqual(inputs.map((name) => project.read(name)), before);
  assert.equal(server.calls.length, 3);
});

Deno.test("run clean deletes only old, finished runs that hold nothing but what aat wrote", async () => {
  const archive = (runId) => JSON.stringify({ metadata: { runId }, steps: [], result: { outcome: "passed" } });
  const id = (tag) => `run-20200101-000000-${tag}`;
  const batchId = "batch-20200101-000000-old";
  const batch = { metadata: { batchId }, runs: [{ runId: id("inner") }], result: {} };
  const gone = {
    [`${id("old")}/archive.json`]: archive(id("old")),
    [`${batchId}/batch.json`]: JSON.stringify(batch),
    [`${batchId}/${id("inner")}/archive.json`]: archive(id("inner")),
  };
  const kept = {
    [`${id("annotated")}/archive.json`]: archive(id("annotated")),
    [`${id("annotated")}/notes.md`]: NOTES,
    [`${id("copy")}/archive.json`]: archive(id("old")),
    [`${id("killed")}/archive.partial`]: `{"metadata":{"runId":"${id("killed")}"},"steps":[`,
    [`${id("outage")}/notes.md`]: NOTES,
    "batch-20200101-000000-outage/notes.md": NOTES,
    "run-29990101-000000-new/archive.json": archive("run-29990101-000000-new"),
    "run-odd/archive.json": "{}",
    "keep me/archive.json": archive(id("saved")),
  };
  using folder = new Folder({ ...gone, ...kept });
  const dry = await folder.aat("run clean --output . --dry-run");
  assert.match(
    dry.stdout,
    /would delete: batch-2020.*\n.*\naat: would delete 2 run\(s\), skipped 1 saved, 1 errors\n$/,
  );
  assert.match(dry.stderr, /annotated: it holds notes.md, which aat did not write/);
  assert.match(dry.stderr, /killed: it has not finished/);
  assert.equal(folder.list().length, 12);
  assert.equal((await folder.aat("run clean --output .")).code, 0);
  assert.deepEqual(folder.list(), Object.keys(kept).sort());
});
