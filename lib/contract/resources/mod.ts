/** From an API description to the tests that it implies. `inferLifecycles(spec.operations)` is the way in. */
export { isQuery, isReading, readObstacle, writeObstacle } from "./conduct.ts";
export { acceptedBy, collectionOf, literals, nounOf, pathShape, returnedBy } from "./entity.ts";
export { withoutRealHosts } from "./hosts.ts";
export type { Gap, Key } from "./infer.ts";
export { type Echo, inferLifecycles, type Lifecycle } from "./lifecycle.ts";
export { keyNames } from "./origin.ts";
export { type Page, pageOf } from "./page.ts";
export { inferListedReads, inferReads, type ListedRead } from "./reads.ts";
export { type Removal, removalOf } from "./removal.ts";
export { type NamedRoute, riskOf } from "./risk.ts";
export { inferSingletons, type Singleton } from "./singletons.ts";
export { type Field, freshValue, isNaming, isProse, isReference, isSeeding, type OperationCall } from "./values.ts";
export { inferVisits, type Visit } from "./visits.ts";
export { pathKeys } from "./wiring.ts";
export { camelCase, claim, folded, singular, wordsOf } from "./words.ts";
