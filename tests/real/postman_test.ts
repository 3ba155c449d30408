// Newman and the imported project, side by side against one local server.
import assert from "node:assert/strict";
import { layoutOf } from "../../lib/author/draft/layout.ts";
import { writeDraft } from "../../lib/author/draft/write.ts";
import { draftFromPostman } from "../../lib/author/postman/mod.ts";
import { listFiles } from "../../lib/core/files.ts";
import { basename } from "../../lib/core/path.ts";
import { validateProject } from "../../lib/mod.ts";
import { fieldsOf, serveEcho } from "../author/echo_api.ts";
import { serveShop, SHOP_COLLECTION } from "../author/postman_shop.ts";
import { Folder, reply, serve, SHARED } from "../support/mod.ts";
import { findProgram } from "./servers/programs.ts";

const CORPUS = `${SHARED}/corpora/postman`;
const COLLECTIONS = listFiles(CORPUS, /postman_collection\.json$/, true);

/** The collections that keep a todo, each with the cause. docs/importing.md has their count. */
const UNTRANSLATED = {
  "comma-test-csv": /GET request cannot be sent with a body/,
  "head-requests": /HEAD request cannot be sent with a body/,
  "request-body-with-get": /GET request cannot be sent with a body/,
  "echo-v2": /digest/,
  "inherited-entities": /digest/,
  "set-next-request": /setNextRequest/,
};

/** What each client adds of its own. */
const CLIENT_HEADERS = /^(?:user-agent|postman-token|accept.*|cache-control|connection|content-length|host)$/;

async function essenceOf(request) {
  const { method, url, headers, body } = request;
  const own = [...headers].filter(([name]) => !CLIENT_HEADERS.test(name)).map(([name, value]) =>
    `${name}: ${value.split("; boundary")[0]}`
  );
  const essence = {
    method,
    path: url.pathname,
    query: [...url.searchParams],
    headers: own,
    body: await fieldsOf(request) ?? body,
  };
  // Dynamic variables differ from run to run.
  return JSON.stringify(essence).replace(/[\da-f]{8}-[\da-f-]{27}/g, "UUID").replace(
    /(?<=(?:RandomId|TimeCreated)",")\d+/g,
    "N",
  );
}

async function newman(folder, collection, stray) {
  const stem = collection.replace(/collection\.json$/, "");
  const options = { "-e": "environment.json", "-g": "globals.json", "-d": "data.json", "--iteration-data": "data.csv" };
  const files = Object.entries(options).flatMap((
    [flag, ending],
  ) => (folder.list().includes(stem + ending) ? [flag, stem + ending] : []));
  const env = { HTTP_PROXY: stray.url, HTTPS_PROXY: stray.url, NO_PROXY: "127.0.0.1" };
  const args = ["run", collection, ...files, "--silent"];
  return (await new Deno.Command(findProgram("newman"), { args, cwd: folder.path, env }).output()).success;
}

/** Runs both against `server`, and gives each one's verdict and requests. */
async function sideBySide(folder, collection, server, secrets) {
  await using stray = serve(() => reply(502));
  const taken = () => Promise.all(server.requests.splice(0).map(essenceOf));
  const theirs = { passed: await newman(folder, collection, stray), requests: await taken() };
  server.reset?.();
  const { code, output } = await folder.aat("run batch --manifest out", { env: secrets });
  assert.deepEqual(stray.calls, []);
  return { theirs, ours: { passed: code === 0, requests: await taken(), output } };
}

/** A copy of a collection's files that names the local server, imported. */
async function imported(collection, server) {
  const folder = new Folder();
  const stem = collection.replace(/collection\.json$/, "");
  for (
    const name of listFiles(CORPUS, /./, true).filter((one) => one.startsWith(stem) || one.endsWith("upload-file.csv"))
  ) {
    const bytes = Deno.readFileSync(`${CORPUS}/${name}`);
    // The one UTF-16 file is saved as UTF-8, as our message asks.
    const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8", { ignoreBOM: true }).decode(bytes)
      .replace(/"protocol": "https"/g, '"protocol": "http"')
      .replace(
        /"host": \[\s*(?:"postman-echo",\s*"com"|"localhost")\s*\](?:,\s*"port": "\d+")?/g,
        `"host": ["127.0.0.1"], "port": "${new URL(server.url).port}"`,
      )
      .replace(/postman-echo\.com|localhost:\d+/g, new URL(server.url).host)
      .replaceAll("https://", "http://");
    folder.write({ [name]: text });
  }
  const { code, output } = await folder.aat(`generate --postman ${collection} --project out`);
  assert.equal(code, 0, output);
  return folder;
}

Deno.test("every collection of the corpus imports and loads, and only the listed ones keep a todo", async () => {
  assert.equal(COLLECTIONS.length, 24);
  const tests = { translated: 0, all: 0 };
  for (const collection of COLLECTIONS) {
    using folder = new Folder();
    const draft = draftFromPostman([`${CORPUS}/${collection}`], { project: folder.path });
    writeDraft(draft, layoutOf({ project: folder.path }), false);
    const errors = (await validateProject(folder.path)).filter(({ severity }) => severity === "error");
    assert.deepEqual(errors, [], collection);
    assert.match(draft.gaps.join(), UNTRANSLATED[basename(collection).split(".")[0]] ?? /^$/, collection);
    const [, translated, all] = /Translated (\d+) of (\d+)/.exec(draft.notes.join());
    tests.translated += Number(translated);
    tests.all += Number(all);
  }
  assert.deepEqual(tests, { translated: 136, all: 139 });
});

Deno.test("a collection that translates sends what Newman sends, and reaches its verdict", async (test) => {
  for (const collection of COLLECTIONS) {
    if (UNTRANSLATED[basename(collection).split(".")[0]]) continue;
    await test.step(collection, async () => {
      await Promise.all([false, true].map(async (isWrong) => {
        await using server = serveEcho({ isWrong });
        using folder = await imported(collection, server);
        const { theirs, ours } = await sideBySide(folder, collection, server, { PASSWORD: "password" });
        assert.equal(ours.passed, theirs.passed, ours.output);
        if (theirs.passed) assert.deepEqual(ours.requests.toSorted(), theirs.requests.toSorted());
      }));
    });
  }
});

Deno.test("so does a collection with a login, folders and the usual assertions, for each fault of its server", async () => {
  for (const fault of [undefined, "price", "missing field", "not deleted", "open door"]) {
    await using server = serveShop(fault);
    using folder = new Folder({
      "shop.postman_collection.json": JSON.stringify(SHOP_COLLECTION).replaceAll("https://shop.example", server.url),
    });
    await folder.aat("generate --postman shop.postman_collection.json --project out");
    const { theirs, ours } = await sideBySide(folder, "shop.postman_collection.json", server, {
      PASSWORD: "pass-4711-word",
    });
    assert.equal(theirs.passed, fault === undefined, fault);
    assert.equal(ours.passed, theirs.passed, ours.output);
    if (theirs.passed) assert.deepEqual(ours.requests, theirs.requests);
  }
});
