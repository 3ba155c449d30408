import assert from "node:assert/strict";
import { Folder, serve } from "../support/mod.ts";
import { item, rawJson, serveShop, SHOP_COLLECTION } from "./postman_shop.ts";

async function expect(folder, code, args, env) {
  const result = await folder.aat(args, { env });
  assert.equal(result.code, code, result.output);
  return result;
}

const allText = (folder) => folder.list("out").map((name) => folder.read(name)).join("\n");

Deno.test("a collection becomes plans that pass, hold no credential, and are not overwritten", async () => {
  await using server = serveShop();
  using folder = new Folder({ "c.json": `\ufeff${JSON.stringify(SHOP_COLLECTION)}` });
  const { stdout } = await expect(folder, 0, `generate --postman c.json --project out --server ${server.url}`);
  assert.match(stdout, /Translated 7 of 7 tests[^]*PASSWORD: the field password/);
  assert.doesNotMatch(allText(folder), /pass-4711|shop\.example/);
  assert.deepEqual(folder.list("out/plans"), ["out/plans/01-health.yaml", "out/plans/02-lamp-shop.yaml"]);
  await expect(folder, 0, "validate --strict --manifest out");
  await expect(folder, 0, "run batch --manifest out", { PASSWORD: "pass-4711-word" });
  assert.equal(server.requests.length, 6);
  assert.match((await expect(folder, 2, "generate --postman c.json --project out")).stderr, /nothing was written/);
});

const BODY = {
  id: 7,
  name: "Rex",
  tags: ["a", "b"],
  none: null,
  zero: 0,
  owner: { age: "30" },
  pets: [{ n: 1 }, { n: 2 }],
};

/** Each is a script that passes on {@link BODY}, and a twin that fails. */
const SCRIPTS = [
  ["pm.expect(j.name).to.equal('Rex')", "pm.expect(j.name).to.not.equal('Rex')"],
  ["pm.expect(j.owner).to.deep.equal({age: '30'})", "pm.expect(j.owner).to.eql({age: 30})"],
  [
    "pm.expect(j).to.have.nested.property('owner.age').that.is.a('string')",
    "pm.expect(j).to.not.have.property('none')",
  ],
  ["pm.expect(j.nope).to.be.undefined; pm.expect(j.none).to.not.exist", "pm.expect(j.zero).to.be.ok"],
  ["pm.expect(j.tags).to.have.members(['b', 'a']).and.lengthOf(2)", "pm.expect(j.tags).to.have.lengthOf.above(2)"],
  ["pm.expect(j.pets).to.deep.include({n: 2}); pm.expect(j).to.include({id: 7})", "pm.expect(j.tags).to.be.empty"],
  [
    "pm.expect(j.name).to.match(/^r/i); pm.expect(j.owner).to.have.all.keys('age')",
    "pm.expect(j).to.have.all.keys('id')",
  ],
  ["tests.a = j.owner.age == 30 && typeof j.id === 'number'", "tests['a'] = j.owner.age == 31 || !j.name"],
  [
    "for (let i = 0; i < j.pets.length; i++) pm.expect(j.pets[i].n).to.be.above(0)",
    "for (const p of j.pets) pm.expect(p.n).to.eql(1)",
  ],
  [
    "if (j.id > 9) pm.expect(j.nope).to.eql(1); else pm.expect(`${j.name}-${j.id}`).to.eql('Rex-7')",
    "if (j.id) tests.a = false",
  ],
  [
    "function has(k) { return j.hasOwnProperty(k) } ['id', 'name'].forEach(k => { tests[k] = has(k) })",
    "tests.a = j.pets.every(p => p.n > 1)",
  ],
  ["pm.response.to.be.json; pm.response.to.have.jsonBody('pets[1].n', 2)", "pm.response.to.have.header('X-Nope')"],
];

Deno.test("a translated assertion passes and fails as its script would", async () => {
  await using server = serve(() => BODY);
  const scripts = SCRIPTS.flat().map((script) => `const j = pm.response.json();\npm.test("t", () => { ${script} });`);
  const folders = scripts.map((test, index) => ({ name: `f${index}`, item: [item("r", "GET", server.url, { test })] }));
  using folder = new Folder({ "c.json": JSON.stringify({ item: folders }) });
  assert.doesNotMatch((await expect(folder, 0, "generate --postman c.json --project out")).stdout, /Not translated/);
  const { runs } = (await expect(folder, 1, "run batch --manifest out --json --parallel 8")).json;
  for (const [index, script] of SCRIPTS.flat().entries()) {
    assert.equal(runs[index].outcome, index % 2 === 0 ? "passed" : "failed", script);
  }
});

Deno.test("a script that cannot be translated is listed, kept, and fails validate --strict and the run", async () => {
  await using server = serve();
  const test = `pm.test("ok", () => pm.response.to.be.ok);
    pm.sendRequest({ url: "/x", header: { token: "sk-live-99887766" } }, () => {});
    const unused = moment().format();`;
  const items = [
    item("first", "GET", `${server.url}/1`, { test }),
    item("second", "GET", `${server.url}/2`, { test: "if (" }),
  ];
  using folder = new Folder({ "c.json": JSON.stringify({ item: items }) });
  const { stdout } = await expect(folder, 0, "generate --postman c.json --project out");
  assert.match(stdout, /first: pm.sendRequest\(\) has no counterpart.*\n.*second: it is not valid JavaScript/);
  assert.doesNotMatch(stdout + allText(folder), /sk-live|moment/);
  assert.match((await expect(folder, 1, "validate --strict --manifest out")).stdout, /"first" has a todo/);
  assert.match((await expect(folder, 1, "run batch --manifest out")).stdout, /2 steps have a todo/);
  assert.deepEqual(server.calls, ["GET /1", "GET /2"]);
});

Deno.test("every body mode, kind of authentication and scope of variable carries over", async () => {
  await using server = serve();
  const auth = (type, settings) => ({ type, [type]: Object.entries(settings).map(([key, value]) => ({ key, value })) });
  const post = (name, body, more) => item(name, "POST", `{{host}}/${name}`, { body, ...more });
  const items = [
    post("form", {
      mode: "urlencoded",
      urlencoded: [{ key: "a", value: "{{who}} & {{size}}" }, { key: "a", value: "{{$randomInt}}" }],
    }),
    post("parts", {
      mode: "formdata",
      formdata: [{ key: "f", type: "file", src: "note.txt" }, { key: "t", value: "{{color}}" }],
    }),
    post("file", { mode: "file", file: { src: "note.txt" } }, {
      auth: auth("basic", { username: "ann", password: "{{pw}}" }),
    }),
    post("graphql", { mode: "graphql", graphql: { query: "{ a { b }}", variables: '{"n": 1}' } }),
    post("raw", rawJson('{"a": {"n": {{size}}}}'), {
      auth: auth("apikey", { key: "k", value: "query-key-1", in: "query" }),
    }),
  ];
  const environment = (name, who) =>
    JSON.stringify({
      name,
      values: [{ key: "host", value: server.url }, { key: "who", value: who }, { key: "pw", value: "hunter-22" }],
    });
  using folder = new Folder({
    "c.json": JSON.stringify({
      item: items,
      auth: auth("bearer", { token: "root-token-1" }),
      variable: [{ key: "who", value: "nobody" }],
    }),
    "dev.json": environment("Dev", "Ann"),
    "prod.json": environment("Prod EU", "Bob"),
    "g.json": JSON.stringify({ _postman_variable_scope: "globals", values: [{ key: "color", value: "red" }] }),
    "rows.csv": "size;other\r\n3;x\r\n",
    "note.txt": "a note",
  });
  const files = ["c.json", "dev.json", "prod.json", "g.json", "rows.csv"].map((name) => `--postman ${name}`).join(" ");
  await expect(folder, 0, `generate ${files} --project out`);
  assert.doesNotMatch(allText(folder), /root-token|hunter|query-key/);
  await expect(folder, 0, "run batch --manifest out --env prod-eu", { TOKEN: "t-1", PW: "p-1", API_KEY: "k-1" });
  const [form, parts, file, graphql, raw] = server.requests;
  assert.match(form.body, /^a=Bob\+%26\+3&a=\d+$/);
  assert.equal(form.headers.get("authorization"), "Bearer t-1");
  assert.match(parts.body, /filename="note.txt"[^]*a note[^]*red/);
  assert.equal(file.body, "a note");
  assert.equal(file.headers.get("authorization"), `Basic ${btoa("ann:p-1")}`);
  assert.deepEqual(graphql.json, { query: "{ a { b }}", variables: { n: 1 } });
  assert.deepEqual(raw.json, { a: { n: 3 } });
  assert.equal(raw.path, "/raw?k=k-1");
  assert.equal(raw.headers.get("authorization"), null);
});

Deno.test("a broken or foreign file is refused by its cause", async () => {
  const cases = {
    "cut.json": ['{"item": [{"name": "a', /not valid JSON: it ends too soon/],
    "v1.json": ['{"requests": []}', /export it again, as Collection v2.1/],
    "api.json": ['{"openapi": "3.0.0"}', /import it with --oas/],
    "empty.json": ['{"item": []}', /holds no request/],
    "env.json": ['{"values": []}', /0 collections/],
  };
  using folder = new Folder(Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [name, text])));
  await Promise.all(
    Object.entries(cases).map(async ([name, [, said]]) => {
      assert.match((await expect(folder, 2, `generate --postman ${name} --project out`)).stderr, said);
    }),
  );
  assert.deepEqual(folder.list("out"), []);
});
