import manifest from "../examples/starter/aat-project.yaml" with { type: "text" };
import environment from "../examples/starter/env.yaml" with { type: "text" };
import graph from "../examples/starter/graph.yaml" with { type: "text" };
import smoke from "../examples/starter/plans/smoke.yaml" with { type: "text" };
import createItem from "../examples/starter/templates/createItem.yaml" with { type: "text" };
import deleteItem from "../examples/starter/templates/deleteItem.yaml" with { type: "text" };
import getItem from "../examples/starter/templates/getItem.yaml" with { type: "text" };
import { basename, join, resolve } from "../lib/core/path.ts";
import { shellQuote } from "../lib/core/text.ts";
import { toYaml } from "../lib/core/yaml/write.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { writeProject } from "../lib/author/draft/write.ts";
import { defineCommand, flag } from "./frame/command.ts";

export default defineCommand({
  args: [{ name: "dir", doc: "the project's folder (default: this one)", optional: true }],
  flags: { force: flag.boolean("overwrite files that exist") },
  run({ args: [folder = "."], flags }) {
    const files = {
      "aat-project.yaml": manifest.replace(/^name: .*\n/m, () => toYaml({ name: basename(resolve(folder)) })),
      "env.yaml": environment,
      "graph.yaml": graph,
      "templates/createItem.yaml": createItem,
      "templates/getItem.yaml": getItem,
      "templates/deleteItem.yaml": deleteItem,
      "plans/smoke.yaml": smoke,
    };
    writeProject(folder, files, { force: flags.force, withSchemas: true });
    stdout.line(
      ...Object.keys(files).map((name) => stdout.paint(`  wrote ${join(folder, name)}`)),
      "",
      "Put your API's address in env.yaml, and its operations in graph.yaml and templates/. Then:",
      ...folder === "." ? [] : [stdout.paint(`  cd ${shellQuote(folder)}`)],
      "  aat validate",
      "  aat run plan smoke",
    );
    return 0;
  },
});
