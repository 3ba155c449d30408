import type { Entry } from "../frame/command.ts";

export const WEB: Entry = {
  summary: "Look through runs in a browser",
  load: () => import("./serve.ts"),
  commands: {
    view: { summary: "Open a run, a batch or an exported file", load: () => import("./view.ts") },
    viewtrace: { summary: "Open a trace of aat prompt", load: () => import("./viewtrace.ts") },
  },
};
