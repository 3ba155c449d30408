/** What `list`, `steps`, `show` and `catalog` say of documents, in arazzo-cli's shapes. */
import { asText, compareText } from "../../core/text.ts";
import { inputsOf } from "./document/inputs.ts";
import type { Description, Workflow } from "./document/model.ts";

const outputNames = ({ outputs }: Workflow) => outputs.map(({ name }) => name).sort();

export function listWorkflows({ workflows }: Description) {
  return [...workflows.values()].map((workflow) => ({
    id: workflow.id,
    summary: workflow.written.summary,
    inputs: inputsOf(workflow).map(({ name }) => name).sort(),
    outputs: outputNames(workflow),
  }));
}

/** In the order written. */
export function listSteps({ written }: Workflow) {
  return written.steps.map((step, position) => ({
    stepId: step.stepId,
    description: step.description,
    url: step.operationPath ?? step["x-operation"]?.url,
    operationId: step.operationId,
    channelPath: step.channelPath,
    referencedWorkflow: step.workflowId,
    action: step.action,
    timeout: step.timeout,
    correlationId: step.correlationId === undefined ? undefined : asText(step.correlationId),
    dependsOn: step.dependsOn,
    position,
  }));
}

const sourcesOf = ({ sources }: Description) =>
  [...sources.values()].map(({ name, url, type = "openapi" }) => ({ name, url, type }));

export function showWorkflow(workflow: Workflow, file: string) {
  const inputs = inputsOf(workflow).sort((a, b) => compareText(a.name, b.name));
  return {
    id: workflow.id,
    file,
    title: workflow.description.document.info.title,
    summary: workflow.written.summary,
    step_count: workflow.steps.length,
    steps: listSteps(workflow),
    inputs: Object.fromEntries(
      inputs.map(({ name, type = "any", required, description }) => [name, { type, required, description }]),
    ),
    outputs: outputNames(workflow),
    sources: sourcesOf(workflow.description),
  };
}

export function catalogEntry(description: Description, file: string) {
  const { title, description: about, version } = description.document.info;
  return {
    file,
    title,
    description: about,
    version,
    sources: sourcesOf(description),
    workflows: listWorkflows(description),
  };
}
