/** From values to a request. Nothing here knows a template syntax, and nothing is sent. */
export { type BuiltRequest, FORM_TYPE, type Payload, RequestBuilder } from "./builder.ts";
export { bracketedForm } from "./form.ts";
export { mediaTypeOfFile, type Part } from "./multipart.ts";
export { bodyPosition, type Position, writerAt } from "./positions.ts";
export { AddressWriter, joinUrl, UrlWriter } from "./url.ts";
export { type Conventions, Writer } from "./writer.ts";
