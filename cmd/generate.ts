/** `aat generate`: a graph and templates, or a whole project, from a description, a collection or a recording. */
import { layoutOf } from "../lib/author/draft/layout.ts";
import { graphText } from "../lib/author/draft/texts.ts";
import { writeDraft } from "../lib/author/draft/write.ts";
import { draftProject, summaryOf } from "../lib/author/generate.ts";
import { warning } from "../lib/core/diagnostic.ts";
import { readStandardInput } from "../lib/core/files.ts";
import { toYaml } from "../lib/core/yaml/write.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
import { defineCommand } from "./frame/command.ts";
import { showWarnings } from "./frame/dispatch.ts";
import { GENERATE_FLAGS, sourceOf } from "./generate_flags.ts";

export default defineCommand({
  details: "Nothing is written if any of the files exists, unless --force is given.",
  flags: GENERATE_FLAGS,
  async run({ flags }) {
    const source = sourceOf(flags);
    if (source.kind === "curl") {
      const { planFromCurl } = await import("../lib/author/curl/mod.ts");
      const line = source.location === "-" ? readStandardInput().text : source.location;
      const { plan, warnings, instructions } = planFromCurl(line, flags.server);
      stdout.write(toYaml(plan));
      showWarnings(warnings.map((text) => warning("not-honoured", text)));
      stderr.line(...instructions.map((text) => stderr.paint(`Set the variable ${text}`)));
      return 0;
    }
    const { project, "output-graph": graph, "output-templates": templates, "output-env": environment } = flags;
    const layout = layoutOf({ project, graph, templates, environment });
    const choice = { operations: flags.operation, paths: flags.path, server: flags.server };
    const draft = await draftProject(source, choice, layout);
    writeDraft(draft, layout, flags.force);
    const isPreview = layout.graph === undefined;
    if (isPreview) stdout.write(graphText(draft, layout.folder));
    showWarnings(draft.warnings.map((text) => warning("not-generated", text)));
    const screen = isPreview ? stderr : stdout;
    screen.line(...summaryOf(draft, layout).map((line) => screen.paint(line)));
    return 0;
  },
});
