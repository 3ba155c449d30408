/** Arazzo 1.0 and 1.1. Commands import the parts that they need, so that a run loads no more than it uses. */
export * from "./describe.ts";
export type { Description, Workflow } from "./document/model.ts";
export { loadDescription, readDescription } from "./document/read.ts";
export { DOCUMENT } from "./document/shapes.ts";
export type { ExecutionOptions } from "./execute/context.ts";
export { runWorkflow, workflowIn, type WorkflowRun } from "./execute/run.ts";
export { generateDocument } from "./generate.ts";
export { type SourceOptions, Sources } from "./link/sources.ts";
export { exportOf } from "./record/export.ts";
export { dryRunRequests, resultOf } from "./record/result.ts";
export { traceOf } from "./record/trace.ts";
export { issuesOf, validateDocument } from "./validate.ts";
