import { collecting, type Diagnostic } from "../../lib/core/diagnostic.ts";
import { resolve } from "../../lib/core/path.ts";
import { locateManifest, noManifest, readManifest } from "../../lib/suites/graph/project/mod.ts";
import { validateGraph } from "../../lib/suites/graph/check/mod.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { onProblem, report, REPORT_FLAGS } from "./report.ts";

const WORDING = { title: "Graph validation", passed: "OK" } as const;

export default defineCommand({
  flags: {
    graph: flag.text("FILE", "the graph, in place of the manifest's"),
    templates: flag.text("DIR", "the templates, in place of the manifest's"),
    oas: flag.text("FILE", "an OpenAPI file, in place of the graph's"),
    ...REPORT_FLAGS,
  },
  onProblem,
  async run({ flags }) {
    const path = locateManifest(flags.manifest);
    const diagnostics = [] as Diagnostic[];
    const manifest = path === undefined ? undefined : collecting(diagnostics, () => readManifest(path));
    if (diagnostics.length > 0) return report([{ name: "Manifest", diagnostics }], flags, WORDING);
    const graph = flags.graph ?? manifest?.graph;
    if (!graph) throw noManifest();
    const paths = {
      graph,
      templates: flags.templates ?? manifest?.templates,
      domain: manifest?.domain,
      oas: flags.oas && resolve(flags.oas),
    };
    return report((await validateGraph(manifest, paths)).sections, flags, WORDING);
  },
});
