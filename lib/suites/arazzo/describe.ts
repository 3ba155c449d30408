/** What `list`, `steps`, `show` and `catalog` say of documents, in arazzo-cli's shapes. */
import { type Diagnostic, Problem, problem } from "../../core/diagnostic.ts";
import { kindOf, listFiles, readSource } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { asText } from "../../core/text.ts";
import { inputsOf } from "./document/inputs.ts";
import type { Description, Workflow } from "./document/model.ts";
import { loadDescription } from "./document/read.ts";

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
  return written.steps.map((step, position) => {
    const { stepId, description, operationPath: url, operationId, channelPath, action, timeout, dependsOn } = step;
    const correlationId = step.correlationId === undefined ? undefined : asText(step.correlationId);
    const referencedWorkflow = step.workflowId;
    return {
      stepId,
      description,
      url,
      operationId,
      channelPath,
      referencedWorkflow,
      action,
      timeout,
      correlationId,
      dependsOn,
      position,
    };
  });
}

const sourcesOf = ({ sources }: Description) =>
  [...sources.values()].map(({ name, url, type = "openapi" }) => ({ name, url, type }));

export function showWorkflow(workflow: Workflow, file: string) {
  const inputs = inputsOf(workflow).sort((a, b) => a.name < b.name ? -1 : 1);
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

/** At the start of a line in YAML, or after any member in JSON. */
const ARAZZO_KEY = /(?:^["']?|[{,]\s*")arazzo["']?\s*:\s*["']?\d/m;

/** The Arazzo documents under a folder, relative to it: those named so, and those that have an `arazzo` key. */
export function findDocuments(folder: string): string[] {
  if (kindOf(folder) !== "folder") throw problem("dir-read", `cannot read ${folder}: it is not a folder`);
  return listFiles(folder, /\.(?:ya?ml|json)$/i, true).filter((file) => {
    if (/(?:^|\/)node_modules\//.test(file)) return false;
    if (/(?:^|[/.])arazzo\.\w+$/i.test(file)) return true;
    try {
      return ARAZZO_KEY.test(readSource(join(folder, file)).text);
    } catch {
      return false;
    }
  });
}

/** The documents under a folder that load, and the first error of each that does not. */
export async function loadFolder(folder: string) {
  const loaded: { file: string; description: Description }[] = [];
  const skipped: { file: string; cause: Diagnostic }[] = [];
  for (const file of findDocuments(folder)) {
    try {
      loaded.push({ file, description: await loadDescription(join(folder, file)) });
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      skipped.push({ file, cause: thrown.diagnostics[0] });
    }
  }
  return { loaded, skipped };
}
