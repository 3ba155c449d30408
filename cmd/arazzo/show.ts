/** `aat arazzo show`. */
import { problem } from "../../lib/core/diagnostic.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { loadFolder, showWorkflow } from "../../lib/suites/arazzo/describe.ts";
import { flag } from "../frame/command.ts";
import { arazzoCommand, WORKFLOW_ARGUMENT } from "./frame.ts";
import { showSkipped, stepTable, table } from "./tables.ts";

export default arazzoCommand("show", {
  args: [WORKFLOW_ARGUMENT],
  flags: { dir: flag.text("DIR", "the folder to search", ".") },
  async run({ args: [id], flags }) {
    const { loaded, skipped } = await loadFolder(flags.dir);
    const holders = loaded.filter(({ description }) => description.workflows.has(id));
    if (holders.length === 0) {
      showSkipped(skipped);
      const hint = suggestion(id, loaded.flatMap(({ description }) => [...description.workflows.keys()]));
      throw problem("workflow-not-found", `workflow "${id}" not found under ${flags.dir}${hint}`);
    }
    if (holders.length > 1) {
      throw problem(
        "workflow-ambiguous",
        `workflow "${id}" is in several documents: ${holders.map(({ file }) => file).join(", ")}`,
      );
    }
    const shown = showWorkflow(holders[0].description.workflows.get(id)!, holders[0].file);
    if (flags.json) {
      stdout.json(shown);
      return 0;
    }
    const inputs = Object.entries(shown.inputs).map((
      [name, it],
    ) => [name, it.type, it.required ? "yes" : "no", it.description]);
    stdout.line(
      stdout.paint(id, "bold") + stdout.paint(shown.summary ? `: ${shown.summary}` : ""),
      stdout.paint(`${shown.file} (${shown.title})`, "dim"),
      ...inputs.length > 0 ? ["", ...table([["INPUT", "TYPE", "REQUIRED", "DESCRIPTION"], ...inputs])] : [],
      "",
      ...stepTable(shown.steps),
      "",
      ...table([["SOURCE", "TYPE", "URL"], ...shown.sources.map(({ name, type, url }) => [name, type, url])]),
      ...shown.outputs.length > 0 ? ["", stdout.paint(`Outputs: ${shown.outputs.join(", ")}`)] : [],
    );
    return 0;
  },
});
