/** The MCP server of an AAT project: which tools each persona has, and what it calls them. */
import { collecting } from "../../../core/diagnostic.ts";
import { basename } from "../../../core/path.ts";
import type { Offer, Tool } from "../offer.ts";
import { ASSIST_TOOLS } from "./assist.ts";
import { Context, type ServerSettings } from "./context.ts";
import { DOMAIN_TOOLS } from "./domain.ts";
import { NODE_TOOLS } from "./nodes.ts";
import { NOTE_TOOLS } from "./notes.ts";
import { OPENAPI_TOOLS, specFiles } from "./openapi.ts";
import { PLAN_TOOLS } from "./plans.ts";
import { PROMPTS } from "./prompts.ts";
import { REQUEST_TOOLS } from "./requests.ts";
import { RESOURCES } from "./resources.ts";
import { RUN_TOOLS } from "./runs.ts";
import { WORKFLOW_TOOLS } from "./workflows.ts";

/** `remote-api` is `api` without what reads archives. */
export type Persona = "api" | "remote-api" | "test" | "all";

const TOOLS: Record<string, Tool<Context>> = {
  ...NODE_TOOLS,
  ...WORKFLOW_TOOLS,
  ...DOMAIN_TOOLS,
  ...NOTE_TOOLS,
  ...OPENAPI_TOOLS,
  ...PLAN_TOOLS,
  ...REQUEST_TOOLS,
  ...RUN_TOOLS,
  ...ASSIST_TOOLS,
};

/** Tools of both personas, with the names that `api` has for them. */
const API_NAMES: Record<string, string> = {
  list_nodes: "list_api_operations",
  describe_node: "describe_operation",
  trace_workflow: "trace_dependency_chain",
  find_workflows: "search_api",
  inspect_template: "inspect_request_template",
  list_workflows: "list_integration_flows",
  get_workflow_detail: "get_integration_flow",
  list_concepts: "list_concepts",
  list_types: "list_types",
  explain_concept: "explain_concept",
  get_node_documentation: "get_node_documentation",
};

/** The rest are for `test` only. */
const API_ONLY = [
  ...["get_data_flow", "get_response_shape", "explain_field", "list_value_pools", "get_workflow_documentation"],
  ...["get_sample_response", ...Object.keys(OPENAPI_TOOLS)],
];

const apiName = (name: string): string | undefined => API_NAMES[name] ?? API_ONLY.find((one) => one === name);

/** What each persona calls a tool, if it has it. */
const NAMES: Record<Persona, (name: string) => string | undefined> = {
  all: (name) => name,
  test: (name) => (API_ONLY.includes(name) ? undefined : name),
  api: apiName,
  "remote-api": (name) => (name === "get_sample_response" ? undefined : apiName(name)),
};

const INTEGRATING = "This server describes an API from tests that run against it: its operations, the order that " +
  "they go in, and the data that passes between them.";
const TESTING = "This server writes and runs tests of an API. Read aat://primer for the plan format. Draft a plan " +
  "with instantiate_workflow or trace_workflow, then call validate_plan, save_plan and execute_plan, and " +
  "analyze_failure if the run fails.";

/** Throws if the manifest cannot be read. Any other fault in the project is reported by the call that meets it. */
export function projectOffer(settings: ServerSettings, persona: Persona): Offer<Context> {
  const { name, folder } = new Context(settings).manifest;
  const kind = persona === "remote-api" ? "api" : persona;
  const tools = Object.fromEntries(
    Object.entries(TOOLS).flatMap(([own, tool]) => (NAMES[persona](own) ? [[NAMES[persona](own), tool]] : [])),
  );
  return {
    name: ["aat", name ?? basename(folder), ...persona === "all" ? [] : [persona]].join(":"),
    instructions: kind === "api" ? INTEGRATING : TESTING,
    tools,
    unlisted: (context) =>
      collecting([], () => specFiles(context.project))?.length === 0 ? Object.keys(OPENAPI_TOOLS) : [],
    resources: RESOURCES[kind],
    prompts: PROMPTS[kind],
    context: () => new Context(settings),
    hide: (text, context) => context.hide(text),
  };
}
