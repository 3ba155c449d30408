/** OpenAPI descriptions: `loadSpec` reads one, and the rest asks questions of its operations and schemas. */
export { checkRequest, checkResponse, checkValue } from "./check.ts";
export { discriminatorOf, subtypesOf } from "./discriminator.ts";
export { exampleOf } from "./example.ts";
export { bodyKind, preferredMedia } from "./media.ts";
export { SpecNode } from "./node.ts";
export { type Media, Operation, type Parameter } from "./operation.ts";
export { checkParameters, matchPath, pathNames, RESERVED_HEADERS } from "./parameters.ts";
export { brokenRefs } from "./refs.ts";
export { factsOf, propertyIn, propertyNames, type SchemaFacts } from "./schema.ts";
export type { SecurityScheme, Server } from "./servers.ts";
export { jsonSchema, loadSpec, parseSpec, Spec } from "./spec.ts";
export { describeViolation } from "./violation.ts";
