// What CI reads when a run goes wrong: exit codes, JUnit, and reports that hold no credential.
import assert from "node:assert/strict";
import { asString, compileXPath, parseXml } from "../../lib/query/xpath/mod.ts";
import { step } from "../suites/arazzo/project.ts";
import { deadUrl, reply, serve } from "../support/mod.ts";
import { Languages } from "./languages.ts";

const ask = (xml, query) => asString(compileXPath(query)(parseXml(xml)));
const COUNTS =
  "concat(count(//error), count(//testcase/error), //testsuite/@errors, count(//testcase), //testsuite/@tests)";
const tests = (url, name = "p", env) => ({
  aat: { nodes: { a: { call: "GET /a" } }, plans: { [name]: [{ node: "a" }] }, env },
  arazzo: { operations: { a: "GET /a" }, workflows: { main: [step("a")] } },
  spectest: { p: [{ call: `${url}/a`, expect: 200 }] },
});

Deno.test("no response is an error inside its JUnit case, which gives back a name full of markup", async (test) => {
  await using server = serve();
  // Windows allows only the first of these in a file's name.
  const dead = deadUrl();
  const name = Deno.build.os === "windows" ? "R&D" : 'R&D "trial" <b>';
  using folder = new Languages(dead, tests(dead, name));
  folder.commands.spectest[3] = server.url;
  Deno.renameSync(folder.at("flow.arazzo.yaml"), folder.at(folder.commands.arazzo[2] = `${name}.yaml`));
  const flags = ["--report", "junit=r.xml"];
  const options = {
    code: { aat: 2, arazzo: 1, spectest: 1 },
    flags: { aat: flags, arazzo: [...flags, "--format", "junit"], spectest: flags },
  };
  await folder.each(test, options, ({ stdout }, language) => {
    const names = { aat: name, arazzo: `${name}.yaml::main`, spectest: "p" };
    assert.equal(ask(folder.read("r.xml"), "string(//testcase/@name)"), names[language]);
    for (const xml of [folder.read("r.xml"), ...language === "arazzo" ? [stdout] : []]) {
      assert.equal(ask(xml, COUNTS), "11111", xml);
      assert.match(ask(xml, "string(//error/@message)"), /connection refused/);
    }
  });
});

Deno.test("an unknown environment and a refused connection exit 2, and a failed check 1", async () => {
  await using server = serve(() => reply(500, {}));
  const environments = { up: { apiBaseUrl: server.url }, down: { apiBaseUrl: deadUrl() } };
  using folder = new Languages(server, { aat: tests().aat, files: { "env.yaml": { environments } } });
  const results = await Promise.all(["absent", "down", "up"].map((name) => folder.aat(`run plan p --env ${name}`)));
  assert.deepEqual(results.map(({ code }) => code), [2, 2, 1]);
  assert.match(results[0].stderr, /environment "absent"/);
});

Deno.test("a key given on the command line and echoed by the server is in no console output or report", async (test) => {
  const key = "ak-77d03be5c1";
  await using server = serve(({ headers }) => reply(500, { got: headers.get("x-api-key") }));
  const auth = { type: "apikey", headerName: "X-Api-Key", credentials: { key: { source: "literal", value: "${k}" } } };
  const files = { "env.yaml": { environments: { dev: { apiBaseUrl: server.url, auth } } } };
  using folder = new Languages(server, { ...tests(), spectest: undefined, files });
  const reports = ["--report", "junit=out/r.xml", "--report", "html=out/r.html"];
  const flags = {
    aat: [...reports, "--env", "dev", "--var", `k=${key}`],
    arazzo: [...reports, "-H", `X-Api-Key: ${key}`],
  };
  await folder.each(test, { code: 1, flags }, async ({ output, sent }, language) => {
    assert.equal(sent[0].headers.get("x-api-key"), key);
    assert.match(output, /"got": ?"\[REDACTED\]"/);
    const json = await folder.run(language, [...flags[language], "--json"]);
    const outputs = {
      output,
      json: json.output,
      ...Object.fromEntries(folder.list("out").map((one) => [one, folder.read(one)])),
    };
    assert.deepEqual(Object.keys(outputs).filter((name) => outputs[name].includes(key)), []);
  });
});
