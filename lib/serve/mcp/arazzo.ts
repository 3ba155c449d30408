/** The MCP server of some Arazzo documents. They are read afresh for each call. */
import { exampleOf, factsOf, jsonSchema, loadSpec, type Spec } from "../../contract/openapi/mod.ts";
import { Problem, problem } from "../../core/diagnostic.ts";
import { basename, displayPath, join, resolve } from "../../core/path.ts";
import { diagnosticsText } from "../../core/place.ts";
import { anyObject, boolean, optional, required, string } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import { Run } from "../../run/run.ts";
import { type Description, type ExecutionOptions, findDocuments, generateDocument } from "../../suites/arazzo/mod.ts";
import { issuesOf, listWorkflows, loadDescription, resultOf, runWorkflow } from "../../suites/arazzo/mod.ts";
import { showWorkflow, type SourceOptions, Sources, validateDocument, workflowIn } from "../../suites/arazzo/mod.ts";
import { confined, inside } from "../confine.ts";
import { jsonResult, type Offer, toolFor } from "./offer.ts";
import { progressOf } from "./progress.ts";

export interface ArazzoSettings {
  files: string[];
  folders: string[];
  /** Where the files that a client names must lie. With none, they may be anywhere. */
  allowed: string[];
  sources: SourceOptions;
  execution: ExecutionOptions;
  archives?: string;
}

const tool = toolFor<ArazzoSettings>();
const WORKFLOW = {
  workflow_id: required(string, "A workflow's id."),
  file: optional(string, "Its document, as list_workflows names it, if several have that id."),
};

/** A document that does not load hides no other. */
async function served({ files, folders }: ArazzoSettings) {
  const paths = [...files, ...folders.flatMap((folder) => findDocuments(folder).map((file) => join(folder, file)))];
  const loaded: { file: string; description: Description }[] = [];
  const broken: { file: string; error: string }[] = [];
  for (const file of new Set(paths.map((path) => displayPath(resolve(path))))) {
    try {
      loaded.push({ file, description: await loadDescription(file) });
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      broken.push({ file, error: diagnosticsText(thrown.diagnostics) });
    }
  }
  return { loaded, broken };
}

async function holderOf(settings: ArazzoSettings, id: string, wanted: string | undefined) {
  const { loaded, broken } = await served(settings);
  const holders = loaded.filter(({ file, description }) => description.workflows.has(id) && (wanted ?? file) === file);
  if (holders.length === 1) return holders[0];
  if (holders.length > 1) {
    const files = holders.map(({ file }) => file).join(", ");
    throw problem("workflow-ambiguous", `workflow "${id}" is in several documents; set file to one of: ${files}`);
  }
  const hint = suggestion(id, loaded.flatMap(({ description }) => [...description.workflows.keys()]), "workflows");
  const faults = broken.map(({ file, error }) => `\n${file} does not load: ${error}`).join("");
  throw problem("workflow-not-found", `workflow "${id}" not found${wanted ? ` in ${wanted}` : hint}${faults}`);
}

/** The file, its sources and its references must all lie in the allowed folders. */
function reading<T>({ allowed }: ArazzoSettings, path: string | undefined, read: () => T): T {
  if (allowed.length > 0 && path !== undefined) inside(allowed, path);
  return allowed.length > 0 ? confined(allowed, read) : read();
}

function describeSpec(spec: Spec): object {
  return {
    title: spec.title,
    version: spec.root.get("info").text("version"),
    servers: spec.servers.map(({ url }) => url),
    endpoints: spec.operations.map(({ method, path, id, summary }) => ({ method, path, operationId: id, summary })),
    schemas: [...spec.schemas].map(([name, schema]) => ({ name, properties: [...factsOf(schema).properties.keys()] })),
    securitySchemes: spec.securitySchemes,
  };
}

const TOOLS = {
  list_workflows: tool({
    description: "List the workflows that can be run, with their inputs and outputs.",
    parameters: {},
    async call(_, settings) {
      const { loaded, broken } = await served(settings);
      return jsonResult([
        ...loaded.flatMap(({ file, description }) => listWorkflows(description).map((one) => ({ ...one, file }))),
        ...broken,
      ]);
    },
  }),
  describe_workflow: tool({
    description: "Describe a workflow: its inputs, steps, outputs and sources.",
    parameters: WORKFLOW,
    async call({ workflow_id: id, file: wanted }, settings) {
      const { description, file } = await holderOf(settings, id, wanted);
      return jsonResult(showWorkflow(workflowIn(description, id), file));
    },
  }),
  run_workflow: tool({
    description: "Run a workflow and give its outputs.",
    parameters: {
      ...WORKFLOW,
      inputs: optional(anyObject, "The workflow's inputs."),
      dry_run: optional(boolean, "Give the requests instead of sending them."),
      parallel: optional(boolean, "Start each step as soon as those that it needs have passed."),
    },
    effect: "acts",
    async call({ workflow_id: id, file, inputs = {}, dry_run: dryRun, parallel }, settings, call) {
      const { description } = await holderOf(settings, id, file);
      const run = new Run({ archives: settings.archives, signal: call.signal, listeners: [progressOf(call)] });
      const options = { ...settings.execution, dryRun, parallel: parallel ?? settings.execution.parallel };
      const ran = await runWorkflow(run, description, id, inputs, options, new Sources(settings.sources));
      if (ran.report.faults.length > 0) throw ran.report.faults[0];
      const result = resultOf({ ...ran, outputs: run.redactor.data(ran.outputs) });
      return jsonResult(result, result.kind === "error");
    },
  }),
  validate_spec: tool({
    description: "Check an Arazzo document and its sources.",
    parameters: { file_path: required(string, "The document's path.") },
    async call({ file_path: file }, settings) {
      const sources = new Sources(settings.sources);
      const { description, problems, valid } = await reading(settings, file, () => validateDocument(file, sources));
      const { error, warning } = Object.groupBy(problems, ({ severity }) => severity);
      const about = valid && description && {
        version: description.document.arazzo,
        title: description.document.info.title,
        workflows: description.workflows.size,
        sources: description.sources.size,
      };
      return jsonResult({
        valid,
        file,
        ...about,
        errors: error && issuesOf(error),
        warnings: warning && issuesOf(warning),
      });
    },
  }),
  generate_workflow: tool({
    description:
      "Write Arazzo YAML that creates, reads, updates and deletes the resources of an OpenAPI description. " +
      "It saves nothing: put it beside that description.",
    parameters: { file_path: required(string, "The OpenAPI description's path.") },
    call: ({ file_path: file }, settings) =>
      reading(settings, file, () => {
        const { yaml, workflows, gaps } = generateDocument(loadSpec(file), `./${encodeURIComponent(basename(file))}`);
        return jsonResult({ yaml, workflows, warnings: gaps.map(({ subject, reason }) => `${subject}: ${reason}`) });
      }),
  }),
  describe_openapi: tool({
    description: "List an OpenAPI description's endpoints, schemas and security schemes.",
    parameters: { file_path: required(string, "Its path.") },
    call: ({ file_path: file }, settings) => reading(settings, file, () => jsonResult(describeSpec(loadSpec(file)))),
  }),
  generate_example: tool({
    description: "Make a value that fits a JSON Schema.",
    parameters: {
      schema: required(anyObject, "The schema."),
      field_name: optional(string, "The name of the field that the value is for, as a hint."),
    },
    call: ({ schema, field_name }, settings) =>
      reading(settings, undefined, () => JSON.stringify(exampleOf(jsonSchema(schema), "full", field_name), null, 2)),
  }),
};

export function arazzoOffer(settings: ArazzoSettings): Offer<ArazzoSettings> {
  return { name: "aat:arazzo", tools: TOOLS, context: () => settings };
}
