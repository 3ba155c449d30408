/** From an API description to the tests that it implies. `inferLifecycles(spec.operations)` is the way in. */
export { acceptedBy } from "./entity.ts";
export type { Gap, Key } from "./infer.ts";
export { type Echo, inferLifecycles, type Lifecycle } from "./lifecycle.ts";
export { inferReads } from "./reads.ts";
export { type NamedRoute, riskOf } from "./risk.ts";
export type { Field, OperationCall } from "./values.ts";
export { pathKeys } from "./wiring.ts";
export { camelCase, claim, wordsOf } from "./words.ts";
