import { serveDebugger } from "../../lib/serve/dap/mod.ts";
import { defineCommand } from "../frame/command.ts";
import { standardChannel } from "./channel.ts";

export default defineCommand({
  details: "An editor starts this, and speaks the Debug Adapter Protocol to it on standard input and output.",
  flags: {},
  async run({ interrupt }) {
    await serveDebugger(standardChannel(interrupt()));
    return 0;
  },
});
