// Awkward surroundings, in every language: a closed pipe, no HOME, two runs at once, a read-only folder and a full disk.
import assert from "node:assert/strict";
import { Languages } from "../pitfalls/languages.ts";
import { step } from "../suites/arazzo/project.ts";
import { AAT, reply, resultOf, serve } from "../support/mod.ts";
import { ISOLATED_ENV } from "../support/command.ts";
import { suite } from "./acl/support.ts";
import { findProgram, runProgram } from "./servers/programs.ts";

/** Each language asks for `/a`. Only AAT has a cleanup, `/undo`. */
function everyLanguage(server) {
  const folder = new Languages(server, {
    aat: {
      nodes: { a: { call: "GET /a", cleanup: "undo" }, undo: { call: "DELETE /undo" } },
      plans: { p: [{ node: "a" }] },
    },
    arazzo: { operations: { a: "GET /a" }, workflows: { main: [step("a")] } },
    spectest: { p: [{ call: "/a", expect: 200 }] },
    files: { "s.acl": suite({ a: `navigate { url = "${server.url}/a" }\nconsole { path = "log.json" }` }) },
  });
  folder.commands.acl = ["acl", "run", "s.acl", "--output", "out/acl"];
  return folder;
}

/** `under` are the words of a program that changes the surroundings and then starts the command. */
function start(folder, language, { under = [], ...options } = {}) {
  const words = [...under, ...AAT, ...folder.commands[language]];
  const [program, ...args] = words;
  const streams = { stdin: "null", stdout: "piped", stderr: "piped" };
  return new Deno.Command(program, { args, cwd: folder.path, env: ISOLATED_ENV, ...streams, ...options }).spawn();
}

function inEachLanguage(name, check, handler = () => reply(200, "ok")) {
  Deno.test(name, async (test) => {
    for (const language of ["aat", "arazzo", "spectest", "acl"]) {
      await test.step(language, async () => {
        await using server = serve(handler);
        using folder = everyLanguage(server);
        const asked = (path) => server.requests.filter((request) => request.path === path).length;
        await check(folder, language, asked);
      });
    }
  });
}

const outcomes = (folder) =>
  folder.list("out", /^archive\.json$/).map((name) => JSON.parse(folder.read(name)).result.outcome);

function assertRefused({ code, output }, reason) {
  assert.ok([1, 2].includes(code) && reason.test(output), `exit ${code}: ${output}`);
  assert.doesNotMatch(output, /^\s+at /m);
}

inEachLanguage("with both output pipes closed, a run finishes and is archived", async (folder, language, asked) => {
  const child = start(folder, language);
  await Promise.all([child.stdout.cancel(), child.stderr.cancel()]);
  assert.equal((await child.status).code, 0);
  assert.equal(asked("/a"), 1);
  assert.deepEqual(outcomes(folder), ["passed"]);
});

inEachLanguage("a run needs no HOME", async (folder, language) => {
  const { denoDir } = JSON.parse(await runProgram([Deno.execPath(), "info", "--json"]));
  const kept = Object.entries({ ...Deno.env.toObject(), ...ISOLATED_ENV }).filter(([name]) => !/HOME$/.test(name));
  const env = {
    ...Object.fromEntries(kept),
    DENO_DIR: denoDir,
    NPM_CONFIG_USERCONFIG: `${Deno.env.get("HOME")}/.npmrc`,
  };
  const { code, output } = await resultOf(start(folder, language, { clearEnv: true, env }));
  assert.equal(code, 0, output);
  assert.deepEqual(outcomes(folder), ["passed"], output);
});

/** Holds back each answer to `/a` until a second run has asked too. */
function inPairs() {
  let other;
  return async ({ path }) => {
    if (path === "/a" && other) other = void other();
    else if (path === "/a") await new Promise((resolve) => other = resolve);
    return reply(200, "ok");
  };
}

inEachLanguage("two runs at once in one folder each leave a whole archive", async (folder, language) => {
  const results = await Promise.all([1, 2].map(() => resultOf(start(folder, language))));
  for (const { code, output } of results) assert.equal(code, 0, output);
  assert.deepEqual(outcomes(folder), ["passed", "passed"]);
  assert.deepEqual(folder.list("out", /\.(?:tmp|partial)$/), []);
}, inPairs());

inEachLanguage("in a read-only folder, a run says so and sends nothing", async (folder, language, asked) => {
  // Root may write anywhere, until it gives up that right.
  const under = Deno.uid() === 0 ? [findProgram("setpriv"), "--bounding-set=-dac_override"] : [];
  Deno.chmodSync(folder.path, 0o555);
  const result = await resultOf(start(folder, language, { under })).finally(() => Deno.chmodSync(folder.path, 0o700));
  assertRefused(result, /cannot .*: permission denied/);
  assert.equal(asked("/a"), 0);
});

/** A limit on the size of a file stands in for the disk. With its signal ignored, a write past it fails. */
const cramped = (bytes) => ["sh", "-c", `trap '' XFSZ; exec "$@"`, "sh", findProgram("prlimit"), `--fsize=${bytes}`];

inEachLanguage("when the disk fills, a run says so, cleans up and does not pass", async (folder, language, asked) => {
  if (language === "acl") {
    // A browser would meet the limit before we do.
    const steps = 'wait { text = "done" }\nterminal_recording { path = "all.txt" }';
    folder.write({ "s.acl": suite({ a: steps }, 'surface = "tui"') });
    folder.commands.acl.push("--tui-executable=sh", "--tui-arg=-c", "--tui-arg=seq 30000; echo done; read line");
  }
  assertRefused(await resultOf(start(folder, language, { under: cramped(65_536) })), /cannot write .*: file too large/);
  assert.deepEqual(asked("/undo"), language === "aat" ? 1 : 0);
  assert.equal(outcomes(folder).includes("passed"), false);
}, ({ path }) => reply(200, path === "/a" ? "x".repeat(200_000) : "ok"));

inEachLanguage("output that goes to a full disk is not lost in silence", async (folder, language) => {
  const under = ["sh", "-c", 'exec "$@" >/dev/full', "sh"];
  assertRefused(await resultOf(start(folder, language, { under })), /cannot write to standard output: No space left/);
});
