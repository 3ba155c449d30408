/** Arazzo 1.0 and 1.1. Commands import the parts that they need, so that a run loads no more than it uses. */
export * from "./describe.ts";
export { type Description, workflowIn } from "./document/model.ts";
export { loadDescription, readDescription } from "./document/read.ts";
export { DOCUMENT } from "./format/shapes.ts";
export type { ExecutionOptions } from "./execute/context.ts";
export { runWorkflow } from "./execute/run.ts";
export { findDocuments, loadFolder } from "./folder.ts";
export { generateDocument } from "./generate.ts";
export { type SourceOptions, Sources } from "./link/sources.ts";
export { resultOf } from "./record/result.ts";
export { traceOf } from "./record/trace.ts";
export { issuesOf } from "./issues.ts";
export { validateDocument } from "./validate.ts";
