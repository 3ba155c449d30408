/** Every command. A command's code is imported only when it is called. */
import { ACL } from "./acl/table.ts";
import { ARAZZO } from "./arazzo/table.ts";
import type { Entry } from "./frame/command.ts";
import { SPECTEST } from "./spectest/table.ts";
import { WEB } from "./web/table.ts";

export const COMMANDS: Entry = {
  summary: "aat tests APIs as the multi-step flows they really are. Start with: aat demo",
  commands: {
    demo: { summary: "Watch a plan run against a built-in shop", load: () => import("./demo.ts") },
    init: { summary: "Start a project", load: () => import("./init.ts") },
    validate: {
      summary: "Check a project without sending anything",
      load: () => import("./validate/project.ts"),
      commands: {
        graph: {
          summary: "Check the graph, its templates and its contracts",
          load: () => import("./validate/graph.ts"),
        },
        plan: { summary: "Check one plan or recipe", load: () => import("./validate/plan.ts") },
        workflow: { summary: "Check that every workflow composes", load: () => import("./validate/workflow.ts") },
      },
    },
    plan: {
      summary: "Look at plans",
      commands: { list: { summary: "List the plans", load: () => import("./plans.ts") } },
    },
    env: {
      summary: "Look at environments",
      commands: { list: { summary: "List the environments", load: () => import("./environments.ts") } },
    },
    docs: {
      summary: "Write documentation",
      commands: {
        generate: { summary: "Describe the graph in Markdown", load: () => import("./docs.ts") },
        primer: { summary: "Print a guide to writing tests, for assistants", load: () => import("./primer.ts") },
      },
    },
    sandbox: {
      summary: "A shop to practise on",
      commands: {
        serve: { summary: "Run the shop", load: () => import("./sandbox/serve.ts") },
        init: { summary: "Write the shop's project", load: () => import("./sandbox/init.ts") },
      },
    },
    web: WEB,
    prompt: {
      summary: "Draft a recipe from a request in words, with a model",
      load: () => import("./prompt/command.ts"),
    },
    explore: { summary: "Find the faults that take a sequence of calls", load: () => import("./explore.ts") },
    fuzz: { summary: "Fuzz a project's operations, with no plans", load: () => import("./fuzz.ts") },
    triage: { summary: "Say why a run failed: a bug, drift or a flake", load: () => import("./triage.ts") },
    recover: { summary: "Finish the cleanup of runs that were killed", load: () => import("./recover.ts") },
    report: { summary: "Write a report of a run or a batch", load: () => import("./report.ts") },
    export: { summary: "Pack a run or a batch into one file", load: () => import("./export.ts") },
    import: { summary: "Unpack an exported run or batch", load: () => import("./import.ts") },
    arazzo: ARAZZO,
    spectest: SPECTEST,
    acl: ACL,
    coverage: {
      summary: "Show which operations and documented statuses some runs reached",
      load: () => import("./coverage.ts"),
    },
    learn: {
      summary: "Ask a server what its description leaves out, and write plans that pass",
      load: () => import("./learn.ts"),
    },
    generate: {
      summary: "Write a graph, or a whole project, from OpenAPI or gRPC descriptors",
      load: () => import("./generate.ts"),
    },
    run: {
      summary: "Run plans, and read what happened",
      commands: {
        plan: { summary: "Run one plan or recipe", load: () => import("./run/plan.ts") },
        batch: { summary: "Run many plans, in parallel or across layers", load: () => import("./run/batch.ts") },
        show: { summary: "Show a run, a step or a batch", load: () => import("./run/show.ts") },
        replay: {
          summary: "Run today's files against a run's recorded responses",
          load: () => import("./run/replay.ts"),
        },
        diff: { summary: "Show what changed between two runs or batches", load: () => import("./run/diff.ts") },
        merge: { summary: "Join the shards of a batch", load: () => import("./run/merge.ts") },
        history: { summary: "Show which tests are flaky or slow", load: () => import("./run/history.ts") },
        clean: { summary: "Delete old runs", load: () => import("./run/clean.ts") },
        "rebuild-summaries": { summary: "Write every summary.json afresh", load: () => import("./run/rebuild.ts") },
      },
    },
    mcp: {
      summary: "Work with assistants",
      commands: { serve: { summary: "Serve a project to an assistant", load: () => import("./serve/mcp.ts") } },
    },
    dap: { summary: "Debug a plan or a workflow from an editor", load: () => import("./serve/dap.ts") },
    schema: {
      summary: "Print the JSON Schema of a kind of file or of an output",
      load: () => import("./schema/command.ts"),
    },
    completion: {
      summary: "Print a shell's completion script",
      load: async () => ({ default: (await import("./completion/command.ts")).completionCommand(COMMANDS) }),
    },
  },
};
