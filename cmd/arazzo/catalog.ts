/** `aat arazzo catalog`. */
import { stdout } from "../../lib/report/terminal/screen.ts";
import { catalogEntry } from "../../lib/suites/arazzo/describe.ts";
import { loadFolder } from "../../lib/suites/arazzo/folder.ts";
import { arazzoCommand } from "./frame.ts";
import { showSkipped, workflowTable } from "./tables.ts";

export default arazzoCommand("catalog", {
  args: [{ name: "dir", doc: "a folder to search" }],
  flags: {},
  async run({ args: [folder], flags }) {
    const { loaded, skipped } = await loadFolder(folder);
    const entries = loaded.map(({ description, file }) => catalogEntry(description, file));
    showSkipped(skipped);
    if (flags.json) stdout.json(entries);
    else if (entries.length === 0) stdout.line(stdout.paint(`No Arazzo documents under ${folder}`));
    for (const { file, title, version, workflows } of flags.json ? [] : entries) {
      stdout.line(
        `${stdout.paint(file, "bold")}  ${stdout.paint(`${title} ${version}`)}`,
        ...workflowTable(workflows, "  "),
        "",
      );
    }
    return 0;
  },
});
