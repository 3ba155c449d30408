import assert from "node:assert/strict";
import { KEY, standIn } from "../assist/stand_in.ts";
import { deadUrl, Folder, HANG, resultOf, spawnAat } from "../support/mod.ts";
import { description, generated, INIT, notesServer, SUITE, UPDATE } from "./notes.ts";

const stored = (folder) =>
  [...Deno.readDirSync(`${folder.path}/tests`)].map(({ name }) => name).sort().map((name) =>
    folder.read(`tests/${name}`)
  );

async function idsRun(folder, server, flags = "") {
  const { code, stdout, stderr } = await folder.aat(`spectest run -t ${server.url} --json ${flags}`.trim());
  assert.equal(code, 0, stderr + stdout);
  return JSON.parse(stdout).scenarios.map(({ id }) => id);
}

Deno.test("with no model, the same description gives the same suite, and it passes", async () => {
  await using server = notesServer();
  using folder = await generated();
  using other = await generated();
  assert.equal(folder.read(SUITE), other.read(SUITE));
  assert.deepEqual(await idsRun(folder, server), ["note-lifecycle", "read-health"]);
  assert.match((await folder.aat(INIT)).stderr, /already exists/);
  assert.match((await folder.aat(UPDATE)).stdout, /up to date/);
});

Deno.test("an update rewrites what uses the changed operation, and --only-changed runs just that", async () => {
  await using server = notesServer();
  using folder = await generated();
  folder.write({ [SUITE]: `# our comment\n${folder.read(SUITE)}`, "api.yaml": description("colour") });
  const before = stored(folder);
  assert.match((await folder.aat(`${UPDATE} --dry-run`)).stdout, /1 scenario affected; nothing was written/);
  assert.deepEqual(stored(folder), before);
  assert.equal((await folder.aat(UPDATE)).code, 0);
  assert.match(folder.read(SUITE), /^# our comment[^]*colour/);
  assert.deepEqual(await idsRun(folder, server, "--only-changed"), ["note-lifecycle"]);
});

Deno.test("an update never rewrites a scenario that the user has locked or edited", async () => {
  const edits = [["name: The life of one note", "name: Our own name"], [
    "  - id: note-lifecycle",
    "$&\n    locked: true",
  ]];
  for (const [from, to] of edits) {
    using folder = await generated();
    const edited = folder.read(SUITE).replace(from, to);
    assert.notEqual(edited, folder.read(SUITE));
    folder.write({ [SUITE]: edited, "api.yaml": description("colour") });
    const { stdout, stderr } = await folder.aat(UPDATE);
    assert.match(stdout + stderr, /note-lifecycle/);
    assert.equal(folder.read(SUITE), edited);
  }
});

const scenario = (call) => ({
  scenarios: [{ id: "no-such-note", name: "No such note", steps: [{ call, expect: 404 }] }],
});
const REQUIRED = { "api.yaml": description(), "req.md": "A note that does not exist is not found." };

Deno.test("a model adds scenarios for requirements, and is told what is wrong with an answer", async () => {
  await using server = notesServer();
  await using model = standIn(scenario("GET {notes}/invented"), scenario("GET {notes}/notes/0"));
  using folder = new Folder(REQUIRED);
  const { code, stderr } = await folder.aat(`${INIT} -r req.md`, { env: model.env });
  assert.equal(code, 0, stderr);
  assert.match(JSON.stringify(model.requests[1]), /invented/);
  assert.deepEqual(await idsRun(folder, server), ["no-such-note", "note-lifecycle", "read-health"]);
});

Deno.test("a model that answers badly, or is not there, leaves the suite and its log as they were", async () => {
  using folder = await generated();
  folder.write(REQUIRED);
  const before = stored(folder);
  await using prose = standIn("I cannot help with that.");
  await using unset = standIn(scenario("GET {notes}/notes/{{never_set}}"));
  for (const env of [prose.env, unset.env, { ...prose.env, AAT_LLM_ENDPOINT: deadUrl() }, {}]) {
    const { code, stderr } = await folder.aat(`${UPDATE} -r req.md`, { env });
    assert.equal(code, 1, stderr);
    assert.ok(!stderr.includes(KEY));
    assert.deepEqual(stored(folder), before);
  }
});

Deno.test("Ctrl-C ends the wait for a slow model, and nothing is written", async () => {
  const asked = Promise.withResolvers();
  await using model = standIn(() => {
    asked.resolve();
    return HANG;
  });
  using folder = new Folder(REQUIRED);
  const child = spawnAat(`${INIT} -r req.md`, { cwd: folder.path, env: model.env });
  await asked.promise;
  child.kill("SIGINT");
  assert.equal((await child.output()).code, 130);
  assert.throws(() => folder.read(SUITE));
});

Deno.test("config keeps the key in a private file and never prints it, and generate and triage use it", async () => {
  await using model = standIn(scenario("GET {notes}/notes/0"));
  await using server = notesServer();
  using folder = new Folder(REQUIRED);
  const env = { SPECTEST_CONFIG_DIR: `${folder.path}/config` };
  const setKey = () => {
    const child = spawnAat("spectest config set api-key", { cwd: folder.path, env, stdin: "piped" });
    new Blob([`${KEY}\n`]).stream().pipeTo(child.stdin);
    return resultOf(child);
  };
  const results = [
    await folder.aat(`spectest config init --provider openai --model m --endpoint ${model.url}/v1`, { env }),
    await setKey(),
    await folder.aat("spectest config list", { env }),
    await folder.aat(`${INIT} -r req.md`, { env }),
  ];
  for (const { code, stdout, stderr } of results) {
    assert.equal(code, 0, stderr);
    assert.ok(!(stdout + stderr).includes(KEY));
  }
  assert.equal(Deno.statSync(`${folder.path}/config/credentials.yaml`).mode & 0o777, 0o600);
  assert.equal(model.requests.length, 1);
  folder.write({ [SUITE]: folder.read(SUITE).replace("expect: 404", "expect: 200") });
  await folder.aat(`spectest run -t ${server.url} --triage`, { env });
  assert.ok(model.requests.length > 1);
});
