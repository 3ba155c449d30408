/** `aat arazzo serve`. */
import { problem } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { arazzoOffer } from "../../lib/serve/mcp/arazzo.ts";
import { loadDescription, loadFolder } from "../../lib/suites/arazzo/mod.ts";
import { checkServerNames } from "../../lib/suites/arazzo/link/servers.ts";
import { flag, usageProblem } from "../frame/command.ts";
import { serveMcp, SERVING_FLAGS, tokenOf } from "../serve/serving.ts";
import { arazzoCommand } from "./frame.ts";
import { EXECUTION_FLAGS, executionFrom, sourcesFrom } from "./options.ts";
import { showSkipped } from "./tables.ts";

export default arazzoCommand("serve", {
  details:
    "An assistant starts this, and speaks the Model Context Protocol to it. The flags of run apply to every run.",
  args: [{ name: "spec", doc: "Arazzo documents", optional: true, variadic: true }],
  flags: {
    dir: flag.list("DIR", "also serve the documents under this folder"),
    "allowed-dir": flag.list("DIR", "refuse any file that a client names outside these folders"),
    ...EXECUTION_FLAGS,
    ...SERVING_FLAGS,
  },
  async run({ args: files, flags, interrupt }) {
    const { dir: folders, "allowed-dir": allowed, output: archives } = flags;
    if (flags.http && !tokenOf()) {
      throw usageProblem("--http needs a token in AAT_MCP_TOKEN, since these tools send requests and read files");
    }
    const stray = allowed.find((folder) => kindOf(folder) !== "folder");
    if (stray) throw problem("dir-read", `cannot read ${stray}: it is not a folder`);
    const sources = sourcesFrom(flags);
    const found = await Promise.all(folders.map(loadFolder));
    const named = await Promise.all(files.map((file) => loadDescription(file, flags)));
    showSkipped(found.flatMap(({ skipped }) => skipped));
    const underFolders = found.flatMap(({ loaded }) => loaded.map(({ description }) => description));
    await checkServerNames([...named, ...underFolders], sources);
    const settings = { files, folders, allowed, archives, sources: sources.options, execution: executionFrom(flags) };
    return await serveMcp(arazzoOffer(settings), flags, interrupt());
  },
});
