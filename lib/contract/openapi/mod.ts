/** OpenAPI descriptions: `loadSpec` reads one, and the rest asks questions of its operations and schemas. */
export { type BodyCheck, checkRequest, checkResponse, checkValue, type Payload } from "./check.ts";
export { discriminatorOf, subtypesOf } from "./discriminator.ts";
export { exampleOf, type Fill } from "./example.ts";
export type { RemoteSources } from "./files.ts";
export { type BodyKind, bodyKind, matchMedia, preferredMedia } from "./media.ts";
export { type Dialect, SpecNode } from "./node.ts";
export { type DeclaredResponse, type Media, Operation, type Parameter, type RequestBody } from "./operation.ts";
export { checkParameters, matchPath, pathNames, RESERVED_HEADERS } from "./parameters.ts";
export { brokenRefs } from "./refs.ts";
export { factsOf, propertyIn, type SchemaFacts } from "./schema.ts";
export type { SecurityScheme, Server } from "./servers.ts";
export { jsonSchema, loadSpec, parseSpec, Spec } from "./spec.ts";
export { describeViolation, type Violation } from "./violation.ts";
