/** Loads and checks projects and plans, without running them. */
export { isMarker } from "../compose/autowire.ts";
export { allSteps, idOf, type Plan, type PlannedStep } from "../compose/plan.ts";
export { readWorkflow } from "../compose/workflow.ts";
export { planYaml } from "../compose/write.ts";
export { Descriptions, type NamedFile } from "../contract/descriptions.ts";
export { loadPlan, loadProject } from "./load.ts";
export { checkRows, knownIssueNotes } from "./plans.ts";
export { validateGraph, validateProject } from "./project.ts";
export { checkWorkflow, composeWorkflow, isBase, unfedInputs } from "./workflows.ts";
