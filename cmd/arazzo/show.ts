/** `aat arazzo show`. */
import { stdout } from "../../lib/report/terminal/screen.ts";
import { showWorkflow } from "../../lib/suites/arazzo/describe.ts";
import { loadFolder, onlyWorkflow } from "../../lib/suites/arazzo/folder.ts";
import { flag } from "../frame/command.ts";
import { arazzoCommand, WORKFLOW_ARGUMENT } from "./frame.ts";
import { showSkipped, stepTable, table } from "./tables.ts";

export default arazzoCommand("show", {
  args: [WORKFLOW_ARGUMENT],
  flags: { dir: flag.text("DIR", "the folder to search", ".") },
  async run({ args: [id], flags }) {
    const { loaded, skipped } = await loadFolder(flags.dir);
    if (!loaded.some(({ description }) => description.workflows.has(id))) showSkipped(skipped);
    const { workflow, file } = onlyWorkflow(loaded, id, flags.dir);
    const shown = showWorkflow(workflow, file);
    if (flags.json) {
      stdout.json(shown);
      return 0;
    }
    const inputs = Object.entries(shown.inputs).map(([name, { type, required, description }]) => {
      return [name, type, required ? "yes" : "no", description];
    });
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
