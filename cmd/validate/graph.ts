import { resolve } from "../../lib/core/path.ts";
import { findManifest, noManifest } from "../../lib/suites/graph/project/manifest.ts";
import { validateGraph } from "../../lib/suites/graph/validate/project.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { onProblem, report, REPORT_FLAGS } from "./report.ts";

export default defineCommand({
  flags: {
    graph: flag.text("FILE", "the graph, in place of the manifest's"),
    templates: flag.text("DIR", "the templates, in place of the manifest's"),
    oas: flag.text("FILE", "an OpenAPI file, in place of the graph's"),
    ...REPORT_FLAGS,
  },
  onProblem,
  async run({ flags }) {
    const manifest = findManifest(flags.manifest);
    const graph = flags.graph ?? manifest?.graph;
    if (!graph) throw noManifest();
    const paths = {
      graph,
      templates: flags.templates ?? manifest?.templates,
      domain: manifest?.domain,
      oas: flags.oas && resolve(flags.oas),
    };
    return report((await validateGraph(manifest, paths)).sections, flags, { title: "Graph validation", passed: "OK" });
  },
});
