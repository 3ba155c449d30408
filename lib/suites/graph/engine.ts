/** The parts of the engine that code which drives steps itself needs, as the fuzzer does. */
export { withoutVariants } from "./compose/mutations.ts";
export { prerequisites } from "./compose/order.ts";
export { type BoundSource, idOf, type Plan, type PlannedStep, uniqueId } from "./compose/plan.ts";
export { referencesOf, renamed } from "./compose/references.ts";
export { rawInputs } from "./execute/call.ts";
export type { Caller } from "./execute/caller.ts";
export { Cleaner } from "./execute/cleaner.ts";
export type { Flow } from "./execute/flow.ts";
export { beginCleanup } from "./execute/owed.ts";
export { driveSteps, type ExecuteOptions, type Fuzzer } from "./execute/plan.ts";
export { buildRequest, type PreparedRequest, type RequestContext, type RequestValues } from "./execute/request.ts";
export { throttlingOnly, whileBusy, withRetries } from "./execute/retry.ts";
export { registerSecrets } from "./execute/secrets.ts";
export { type Answer, send } from "./execute/send.ts";
export { failureOf, runStep } from "./execute/step.ts";
export { checkContract } from "./execute/verdict.ts";
export { resolveInputs } from "./resolve/inputs.ts";
export { StepScope } from "./resolve/scope.ts";
