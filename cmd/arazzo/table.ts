/** The `aat arazzo` commands, which are arazzo-cli's. */
import type { Entry } from "../frame/command.ts";

export const ARAZZO: Entry = {
  summary: "Run, check and generate Arazzo workflows",
  commands: {
    run: { summary: "Run a workflow", load: () => import("./run.ts") },
    test: { summary: "Run every workflow in some files or folders", load: () => import("./test.ts") },
    replay: { summary: "Run a workflow again from its trace, offline", load: () => import("./replay.ts") },
    validate: { summary: "Check a document and its sources", load: () => import("./validate.ts") },
    list: { summary: "List a document's workflows", load: () => import("./list.ts") },
    steps: { summary: "List a workflow's steps", load: () => import("./steps.ts") },
    catalog: { summary: "List the documents under a folder", load: () => import("./catalog.ts") },
    show: { summary: "Describe a workflow found under a folder", load: () => import("./show.ts") },
    generate: {
      summary: "Write workflows for the resources of an OpenAPI description",
      load: () => import("./generate.ts"),
    },
    serve: { summary: "Serve workflows to an assistant", load: () => import("./serve.ts") },
    schema: { summary: "Print the JSON Schema of a command's output", load: () => import("./schema.ts") },
  },
};
