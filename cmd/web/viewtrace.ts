import { percentEncode } from "../../lib/core/text.ts";
import { listTraces, readTrace } from "../../lib/serve/web/traces.ts";
import { defineCommand } from "../frame/command.ts";
import { projectSite, serveSite, VIEW_FLAGS } from "./site.ts";

export default defineCommand({
  args: [{ name: "id", doc: "a trace's id, or latest (default: the list)", optional: true }],
  flags: VIEW_FLAGS,
  run({ args: [given], flags, interrupt }) {
    const site = projectSite(flags);
    const id = given === "latest" ? listTraces(site.traces)[0]?.id ?? given : given;
    if (id) readTrace(site.traces, id);
    const page = { path: id ? `/traces/${percentEncode(id)}` : "/traces", open: !flags["no-open"], reuse: true };
    return serveSite(site, flags, page, interrupt());
  },
});
