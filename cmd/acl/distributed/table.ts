/** The commands of coordinators and workers. */
import type { Entry } from "../../frame/command.ts";
import type { ProtocolName } from "./schema.ts";

function schema(summary: string, name: ProtocolName): Entry {
  return { summary, load: async () => ({ default: (await import("./schema.ts")).schemaCommand(name) }) };
}

export const DISTRIBUTED: Entry = {
  summary: "Spread a suite over workers",
  commands: {
    plan: { summary: "Print which worker would run each scenario", load: () => import("./plan.ts") },
    run: { summary: "Run a suite on its workers", load: () => import("./run.ts") },
    schema: schema("Print the JSON Schemas of a plan and of a result", "distributed"),
  },
};

export const WORKER: Entry = {
  summary: "Run the scenarios that a coordinator sends",
  commands: {
    serve: { summary: "Take jobs on a loopback port", load: () => import("./serve.ts") },
    inventory: { summary: "Print what this machine can run", load: () => import("./inventory.ts") },
    schema: schema("Print the JSON Schema of an inventory", "inventory"),
    remote: {
      summary: "The protocol of jobs",
      commands: { schema: schema("Print the JSON Schemas of the job protocol", "jobs") },
    },
    artifacts: {
      summary: "The protocol of reports and evidence",
      commands: { schema: schema("Print the JSON Schemas of the artifact protocol", "artifacts") },
    },
  },
};
