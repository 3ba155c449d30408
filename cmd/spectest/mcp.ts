import { spectestOffer } from "../../lib/serve/mcp/spectest.ts";
import { SuiteDesk } from "../../lib/serve/spectest/desk.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { serveMcp, SERVING_FLAGS, tokenOf } from "../serve/serving.ts";
import { runForJob } from "./perform.ts";

export default defineCommand({
  details: "An assistant starts this, and speaks the Model Context Protocol to it. Every path must lie under the root.",
  flags: { root: flag.text("DIR", "the project's folder", "."), ...SERVING_FLAGS },
  async run({ flags, interrupt }) {
    if (flags.http && !tokenOf()) {
      throw usageProblem("--http needs a token in AAT_MCP_TOKEN, since these tools send requests and write files");
    }
    await using desk = new SuiteDesk(flags.root, runForJob);
    return await serveMcp(spectestOffer(desk), flags, interrupt());
  },
});
