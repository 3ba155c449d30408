/** From an API description to the tests that it implies. `inferLifecycles(spec.operations)` is the way in. */
export { acceptedBy } from "./entity.ts";
export type { Gap, Key } from "./infer.ts";
export { type Call, type Echo, inferLifecycles, type Lifecycle } from "./lifecycle.ts";
export type { Field } from "./values.ts";
export { pathKeys } from "./wiring.ts";
export { camelCase, claim, wordsOf } from "./words.ts";
