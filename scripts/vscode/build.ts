/** Writes the VS Code extension, ready for `vsce package`: `deno task vscode [FOLDER]`. */
import { writeAtomically } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { VERSION } from "../../lib/core/version.ts";
import { LAUNCH } from "../../lib/serve/dap/launch.ts";
import { DOCUMENT } from "../../lib/suites/arazzo/mod.ts";
import { fileSchema, KIND_NAMES, patternsOf } from "../../lib/suites/graph/describe/mod.ts";
import { suiteFile } from "../../lib/suites/spectest/format.ts";
import { ROOT } from "../root.ts";

const properties = {
  ...Object.fromEntries(
    Object.entries(LAUNCH).map(([name, { shape, doc }]) => [name, { ...shape.schema(), description: doc }]),
  ),
  runtimeExecutable: { type: "string", description: "The program to start, in place of the setting aat.path." },
  runtimeArgs: { type: "array", items: { type: "string" }, description: 'Its arguments. Default: ["dap"].' },
  runtimeCwd: { type: "string", description: "Its working directory. Default: the workspace folder." },
};

const manifest = {
  name: "aat",
  displayName: "AAT",
  description: "Debug AAT plans and Arazzo workflows, and complete their keys.",
  version: VERSION,
  publisher: "aat",
  engines: { vscode: "^1.80.0" },
  categories: ["Debuggers", "Testing"],
  main: "./extension.js",
  files: ["extension.js", "schemas"],
  activationEvents: ["onDebug", "onLanguage:yaml"],
  contributes: {
    breakpoints: [{ language: "yaml" }, { language: "json" }],
    // The second type is the one that launch configurations for arazzo-cli have.
    debuggers: [["aat", "AAT plan", "plan"], ["arazzo", "Arazzo workflow", "spec"]].map(([type, label, key]) => ({
      type,
      label,
      languages: type === "aat" ? ["yaml"] : undefined,
      configurationAttributes: { launch: { properties } },
      initialConfigurations: [{ type, request: "launch", name: `Debug this ${label}`, [key]: "${file}" }],
    })),
    yamlValidation: [
      { fileMatch: ["*.arazzo.yaml", "*.arazzo.yml", "arazzo.yaml"], url: "./schemas/arazzo.json" },
      { fileMatch: ["spectest.yaml", "spectest.yml"], url: "./schemas/spectest.json" },
    ],
    configuration: {
      title: "AAT",
      properties: { "aat.path": { type: "string", default: "aat", scope: "machine", description: "The aat program." } },
    },
  },
};

export function writeExtension(folder: string): void {
  const json = (name: string, value: object): void =>
    writeAtomically(join(folder, name), JSON.stringify(value, null, 2));
  const copy = (name: string, to: string): void =>
    writeAtomically(join(folder, to), Deno.readFileSync(join(ROOT, "scripts/vscode", name)));
  json("package.json", manifest);
  json("schemas/arazzo.json", DOCUMENT.schema());
  json("schemas/spectest.json", suiteFile.schema());
  json("schemas/patterns.json", Object.fromEntries(KIND_NAMES.map((kind) => [kind, patternsOf(kind)])));
  for (const kind of KIND_NAMES) json(`schemas/${kind}.json`, fileSchema(kind));
  copy("extension.cjs", "extension.js");
  copy("README.md", "README.md");
}

if (import.meta.main) writeExtension(Deno.args[0] ?? join(ROOT, "dist/vscode"));
