/** Finds a project's files, and names what they hold. It loads nothing that runs a plan. */
export type { Domain } from "../format/data.ts";
export type { ExploreCheck } from "../format/explore.ts";
export {
  FAILING_FINDINGS,
  type FindingName,
  FINDINGS,
  FUZZ_MODES,
  FUZZ_SCOPES,
  type FuzzBlock,
  type FuzzMode,
  type FuzzSettings,
  type Patch,
  type PinnedCase,
  SHRINK_BUDGET,
} from "../format/fuzz.ts";
export type { Workflow } from "../format/graph.ts";
export type { Input } from "../format/node.ts";
export { type Section, section } from "../format/section.ts";
export { statusTargets } from "../format/statuses.ts";
export type { StepFile } from "../format/step.ts";
export { textsOf } from "../format/template.ts";
export { asDeclaredText, coerce, elementType, enumMembers } from "../format/types.ts";
export { isEmpty, SOURCE_KEYS, splitReference, type ValueSource } from "../format/value.ts";
export { type BoundNode, isRead, isReadOnly, methodOf } from "./bound.ts";
export { poolFor, poolValues, readLayers, readVisualizers } from "./files.ts";
export {
  cleanupChain,
  type Graph,
  type GraphNode,
  inputOf,
  namesOf,
  outputOf,
  satisfiers,
  workflowNamed,
} from "./graph.ts";
export {
  archiveFolder,
  DEFAULT_ARCHIVES,
  findManifest,
  locateManifest,
  type Manifest,
  manifestAbove,
  noManifest,
  readManifest,
  requireManifest,
  traceFolder,
} from "./manifest.ts";
export { decodePlanOrRecipe, filterPlans, findPlan, listPlans, type PlanEntry } from "./plans.ts";
export { Project } from "./project.ts";
export { relocate } from "./relocate.ts";
export type { Settings } from "./settings.ts";
export { environmentPath, openTarget } from "./target.ts";
