/** The front door: opens a project, and runs or recovers its plans. */
export { batchJobs, type NewJobRun, rowJobs } from "./batch.ts";
export { varsOfPlan } from "./check/environment.ts";
export { runAndDump } from "./dump.ts";
export { previewRequest } from "./execute/preview.ts";
export { stateOutput } from "./execute/state.ts";
export { recoverRuns } from "./recovery/runs.ts";
export { type Hooks, type NewRun, Workspace } from "./workspace.ts";
