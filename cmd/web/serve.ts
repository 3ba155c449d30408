import { defineCommand, flag } from "../frame/command.ts";
import { projectSite, serveSite, WEB_FLAGS } from "./site.ts";

export default defineCommand({
  details: "Set AAT_WEB_TOKEN to choose the token, or to ask for one on loopback too.",
  flags: { ...WEB_FLAGS, open: flag.boolean("also open it in the browser") },
  run: ({ flags, interrupt }) => serveSite(projectSite(flags), flags, { path: "/", open: flags.open }, interrupt()),
});
