// Every kind of file that users write means the same however an editor saved it.
import assert from "node:assert/strict";
import { parseYaml, toJson } from "../../lib/core/yaml/mod.ts";
import { dedent, Folder, serve } from "../support/mod.ts";
import { everyFile } from "./every_file.ts";

const HOME = "dossier privé";
const toYml = (text) => text.replaceAll(".yaml", ".yml");
const same = (text) => text;

/** How each changes a file's name and its content. */
const SAVINGS = {
  "a byte order mark and CRLF": [same, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  "tabs where they are allowed, and .yml": [toYml, (text, name) => {
    const tabbed = /\.ya?ml$/.test(name) ? text.replace(/(?<=^\w+): (?![[{])/gm, ":\t") : text.replaceAll("  ", "\t");
    return toYml(tabbed);
  }],
};

for (const [saving, [named, saved]] of Object.entries(SAVINGS)) {
  Deno.test(`every kind of file is found and read, in folders with spaces and accents: ${saving}`, async () => {
    await using server = serve(() => ({ state: "prêt" }));
    const files = Object.entries(everyFile(server.url));
    using folder = new Folder(
      Object.fromEntries(files.map(([name, text]) => [`${HOME}/${named(name)}`, saved(dedent(text), name)])),
    );
    const run = async (args, options) => {
      const { code, output } = await folder.aat(named(args), { cwd: folder.at(HOME), ...options });
      assert.equal(code, args === "acl doctor" ? 2 : 0, output);
      return output;
    };
    const config = folder.at(`${HOME}/config`);
    const elsewhere = {
      cwd: folder.write({ "other/x": "" }).at("other"),
      env: { XDG_CONFIG_HOME: config, APPDATA: config },
    };
    const [docs, suite, doctor] = await Promise.all([
      run("docs generate --output -"),
      run("acl check web/menu.acl --json"),
      run("acl doctor"),
      run("validate --strict", Deno.build.os === "darwin" ? {} : elsewhere),
      run("run batch --overlay overlays/extra.yaml --report html=r.html"),
      run("arazzo test flows -i dish=$DISH --oas-validate"),
      run(`spectest run -t ${server.url}`),
    ]);
    assert.deepEqual(server.requests.flatMap(({ json }) => json?.join(" ") ?? []).sort(), [
      "pâté",
      "soufflé purée",
      "éclair pâte crêpe brûlée rosé maïs",
    ]);
    assert.match(docs + suite + doctor + folder.read(`${HOME}/r.html`), /tôt[^]*Entrée[^]*démarrer[^]*Voilà/);
  });
}

Deno.test("a tab may separate YAML's parts, and stays a tab inside a value", () => {
  const text = 'a: [b\tc, "d\te"]\t# f\ng:\t|\n  h\ti\n';
  assert.deepEqual({ ...toJson(parseYaml({ path: "tabs.yaml", text })) }, { a: ["b\tc", "d\te"], g: "h\ti\n" });
});

Deno.test("a no-break space after a key is named, though the parser fails on a later line", () => {
  const parse = () => parseYaml({ path: "pasted.yaml", text: "a: 1\nb:\n  c:\u00a02\n  d: 3\n" });
  assert.throws(parse, ({ diagnostics }) => /line 3 has a no-break space/.test(diagnostics[0].advice));
});

Deno.test("a name whose accents are encoded otherwise, a broken visualizer and a missing default project are each told", async () => {
  await using server = serve(() => ({ state: "prêt" }));
  using folder = new Folder(everyFile(server.url)).write({ "visualizers/visualizers.yaml": "visualisers: []" });
  using empty = new Folder();
  const [accents, visualizer, lost] = await Promise.all([
    folder.aat(["run", "batch", "--env", "été".normalize("NFD")]),
    folder.aat("run batch --report html=r.html"),
    empty.aat("plan list", { env: { AAT_PROJECT: "moved" } }),
  ]);
  assert.match(accents.output, /did you mean "été"\? It looks the same, but its accents are encoded otherwise/);
  assert.match(visualizer.stderr, /warning: .*unknown key "visualisers"/);
  assert.match(lost.stderr, /nor in moved \(AAT_PROJECT\)/);
});

Deno.test("validate warns of a visualizer whose node is misspelt", async () => {
  using folder = new Folder(everyFile("http://127.0.0.1:1")).write({
    "visualizers/visualizers.yaml": { visualizers: [{ id: "v", file: "v.html", match: { node: "absent" } }] },
    "visualizers/v.html": "<p>",
  });
  const { code, output } = await folder.aat("validate");
  assert.equal(code, 0, output);
  assert.match(output, /"v" is never shown: there is no node "absent"/);
});
