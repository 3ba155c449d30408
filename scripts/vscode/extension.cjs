// Starts `aat dap` for VS Code, and tells its YAML extension which schema a file in an AAT project has.
const fs = require("node:fs");
const path = require("node:path");

const MANIFESTS = ["aat-project.yaml", "aat-project.yml"];

/** Windows finds neither `aat.cmd` nor `aat.exe` under the bare name. */
function onPath(name) {
  if (process.platform !== "win32" || path.extname(name)) return name;
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = folders.flatMap((folder) => [".exe", ".cmd"].map((end) => path.resolve(folder, name + end)));
  return candidates.find((candidate) => fs.existsSync(candidate)) ?? name;
}

/** A name such as `templates/x.yaml` says nothing outside a project, so the manifest is looked for first. */
function kindOf(file, patterns) {
  for (let folder = path.dirname(file), last; folder !== last; last = folder, folder = path.dirname(folder)) {
    if (!MANIFESTS.some((name) => fs.existsSync(path.join(folder, name)))) continue;
    const inside = path.relative(folder, file).split(path.sep).join("/");
    return Object.keys(patterns).find((kind) => patterns[kind].some((pattern) => new RegExp(pattern).test(inside)));
  }
}

/** With no launch.json, F5 debugs the open file. */
function completed(configuration, type, editor) {
  if (configuration.plan || configuration.spec || !editor) return configuration;
  const key = /^["{\s]*arazzo"?\s*:/m.test(editor.document.getText()) ? "spec" : "plan";
  return { type, request: "launch", name: "Debug this file", ...configuration, [key]: editor.document.fileName };
}

exports.activate = async (context, vscode = require("vscode")) => {
  for (const type of ["aat", "arazzo"]) {
    context.subscriptions.push(
      vscode.debug.registerDebugConfigurationProvider(type, {
        resolveDebugConfiguration: (_, configuration) => completed(configuration, type, vscode.window.activeTextEditor),
      }),
      vscode.debug.registerDebugAdapterDescriptorFactory(type, {
        createDebugAdapterDescriptor: ({ configuration, workspaceFolder }) =>
          new vscode.DebugAdapterExecutable(
            onPath(configuration.runtimeExecutable ?? vscode.workspace.getConfiguration("aat").get("path")),
            configuration.runtimeArgs ?? ["dap"],
            { cwd: configuration.runtimeCwd ?? workspaceFolder?.uri.fsPath },
          ),
      }),
    );
  }
  const read = (name) => fs.readFileSync(path.join(context.extensionPath, "schemas", name), "utf8");
  const patterns = JSON.parse(read("patterns.json"));
  const yaml = await vscode.extensions.getExtension("redhat.vscode-yaml")?.activate();
  const schemaFor = (resource) => {
    const kind = kindOf(vscode.Uri.parse(resource).fsPath, patterns);
    return kind && `aat://schemas/${kind}.json`;
  };
  yaml?.registerContributor("aat", schemaFor, (uri) => read(path.posix.basename(uri)));
};
