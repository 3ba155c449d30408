/** OpenAPI descriptions: `loadSpec` reads one, and the rest asks questions of its operations and schemas. */
export { inclusiveBounds } from "./bounds.ts";
export { checkRequestBody, checkValue } from "./check.ts";
export { discriminatorOf, subtypesOf } from "./discriminator.ts";
export { exampleOf } from "./example.ts";
export { checkRequest, checkResponse } from "./exchange.ts";
export { badKeywords } from "./keywords.ts";
export { bodyKind, preferredMedia } from "./media.ts";
export { SpecNode } from "./node.ts";
export { Operation } from "./operation.ts";
export { RESERVED_HEADERS } from "./parameters.ts";
export type { Media, Parameter } from "./parts.ts";
export { matchPath, pathNames } from "./paths.ts";
export { brokenRefs } from "./refs.ts";
export { factsOf, propertyIn, propertyNames, type SchemaFacts } from "./schema.ts";
export type { SecurityScheme, Server } from "./servers.ts";
export { jsonSchema, loadSpec, parseSpec, Spec } from "./spec.ts";
export { describeViolation, NOT_CHECKED } from "./violation.ts";
