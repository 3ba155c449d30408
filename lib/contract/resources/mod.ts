/** From an API description to the tests that it implies. `inferLifecycles(spec.operations)` is the way in. */
export { acceptedBy, returnedBy } from "./entity.ts";
export type { Gap, Key, Resource } from "./infer.ts";
export { type Call, type Echo, type Inference, inferLifecycles, type Lifecycle } from "./lifecycle.ts";
export type { Origin } from "./origin.ts";
export type { Field, Value } from "./values.ts";
export { pathKeys } from "./wiring.ts";
export { camelCase, claim, folded, wordsOf } from "./words.ts";
