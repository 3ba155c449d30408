import { writeOutput, writeOutputs } from "../lib/core/output.ts";
import { displayPath } from "../lib/core/path.ts";
import { counted } from "../lib/core/text.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { loadProject } from "../lib/suites/graph/check/mod.ts";
import { DOCS_SIGNATURE, singlePage, splitPages } from "../lib/suites/graph/describe/mod.ts";
import { defineCommand, flag, FORCE_FLAG, usageProblem } from "./frame/command.ts";
import { MANIFEST_FLAG } from "./frame/project.ts";

export default defineCommand({
  flags: {
    ...MANIFEST_FLAG,
    graph: flag.text("FILE", "the graph, in place of the manifest's"),
    domain: flag.text("FILE", "the domain file, for example values"),
    "node-docs": flag.text(
      "DIR",
      "a folder of <node>.md notes to include (default: the manifest's docs, else docs/nodes)",
    ),
    output: flag.text(
      "PATH",
      "the file, or - for standard output (default: workflow.md); with --split the folder (docs/api)",
    ),
    title: flag.text("TEXT", "the title (default: the graph's)"),
    split: flag.boolean("write an index and a page for each node"),
    ...FORCE_FLAG,
  },
  run({ flags }) {
    const { split, title, output = split ? "docs/api" : "workflow.md" } = flags;
    if (split && output === "-") throw usageProblem("--split writes several files, so --output cannot be -");
    const { graph, domain, manifest } = loadProject(flags);
    const options = { title, domain, nodeDocs: flags["node-docs"] ?? manifest?.docs ?? "docs/nodes" };
    if (output === "-") {
      stdout.write(singlePage(graph, options));
      return 0;
    }
    const guard = { force: flags.force, signature: DOCS_SIGNATURE };
    let written = displayPath(output);
    if (split) {
      const pages = splitPages(graph, options);
      writeOutputs(output, pages, guard);
      written += `/ (${counted(Object.keys(pages).length, "file")})`;
    } else writeOutput({ path: output, ...guard }, singlePage(graph, options));
    stdout.line(stdout.paint(`Generated documentation: ${written}`));
    return 0;
  },
});
