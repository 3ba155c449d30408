// The built extension, against a stand-in for VS Code's API.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { writeExtension } from "../../scripts/vscode/build.ts";
import { Folder } from "../support/mod.ts";

Deno.test("the extension starts aat dap on the open file, and gives schemas only inside a project", async () => {
  using folder = new Folder({ "project/aat-project.yaml": "" });
  writeExtension(folder.at("built"));
  const manifest = JSON.parse(folder.read("built/package.json"));
  const { url } = manifest.contributes.yamlValidation.find(({ fileMatch }) => fileMatch.includes("spectest.yaml"));
  assert.ok(JSON.stringify(JSON.parse(folder.read(`built/${url}`))).includes('"scenarios"'));
  const providers = {};
  const factories = {};
  const yaml = [];
  const document = { fileName: "flow.yaml", getText: () => "# A flow\narazzo: 1.0.1\n" };
  await createRequire(import.meta.url)(folder.at(`built/${manifest.main}`)).activate({
    subscriptions: [],
    extensionPath: folder.at("built"),
  }, {
    debug: {
      registerDebugConfigurationProvider: (type, provider) => (providers[type] = provider),
      registerDebugAdapterDescriptorFactory: (type, factory) => (factories[type] = factory),
    },
    DebugAdapterExecutable: Array,
    Uri: { parse: (fsPath) => ({ fsPath }) },
    window: { activeTextEditor: { document } },
    workspace: { getConfiguration: () => ({ get: () => "my-aat" }) },
    extensions: {
      getExtension: () => ({ activate: () => ({ registerContributor: (...given) => yaml.push(...given) }) }),
    },
  });
  assert.deepEqual(Object.keys(factories), manifest.contributes.debuggers.map(({ type }) => type));
  const configuration = providers.aat.resolveDebugConfiguration(undefined, {});
  assert.equal(configuration.type, "aat");
  assert.equal(configuration.spec, "flow.yaml");
  const started = factories.aat.createDebugAdapterDescriptor({
    configuration,
    workspaceFolder: { uri: { fsPath: "here" } },
  });
  assert.deepEqual(started, ["my-aat", ["dap"], { cwd: "here" }]);
  const [, schemaFor, contentOf] = yaml;
  assert.equal(JSON.parse(contentOf(schemaFor(folder.at("project/plans/deep/a.yaml")))).title, "AAT plan");
  assert.equal(schemaFor(folder.at("chart/templates/a.yaml")), undefined);
});
