/** Puts a step's parameters into its request, in the styles that the operation declares. */
import type { Parameter as DeclaredParameter } from "../../../contract/openapi/parts.ts";
import { factsOf } from "../../../contract/openapi/schema.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import type { Secrets } from "../../../core/secrets.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { asText, percentEncode } from "../../../core/text.ts";
import { describedForm } from "../../../request/described.ts";
import { bodyPosition, FORM_TYPE, type RequestBuilder, UrlWriter } from "../../../request/mod.ts";
import { EXPLODED_FORM, inlineText, SIMPLE } from "../../../request/styles.ts";
import { identityOf } from "../document/compiler.ts";
import type { Parameter } from "../document/model.ts";
import { quiet } from "../expression/scope.ts";
import type { Endpoint } from "../link/link.ts";
import { type Gaps, refusingAs } from "./gaps.ts";

const INVALID_VALUE = "invalid-parameter-value";

/** OpenAPI says to ignore a declaration of these headers. */
const IGNORED_DECLARATIONS = ["header accept", "header content-type", "header authorization"];

export class ParameterWriter {
  /** What `$request.path` reads. */
  readonly pathValues: JsonObject = dictionary();
  readonly #segments = new Map<string, string>();
  readonly #declared: Map<string, DeclaredParameter>;

  constructor(
    readonly builder: RequestBuilder,
    readonly endpoint: Endpoint,
    readonly gaps: Gaps,
    readonly secrets: Secrets,
  ) {
    this.#declared = new Map(endpoint.operation.parameters.map((declared) => [identityOf(declared), declared]));
  }

  writeAll(): void {
    // Cookies go last, since a Cookie header would replace them.
    const isCookie = (parameter: Parameter): number => Number(parameter.in === "cookie");
    for (const parameter of this.endpoint.parameters.toSorted((a, b) => isCookie(a) - isCookie(b))) {
      refusingAs(INVALID_VALUE, parameter.span, () => this.#write(parameter));
    }
  }

  /** The required parameters that the step does not name, and that no header of the run stands in for. */
  unnamedRequired(): DeclaredParameter[] {
    const { parameters } = this.endpoint;
    const named = new Set([...parameters.map(identityOf), ...IGNORED_DECLARATIONS]);
    return this.endpoint.operation.parameters.filter((declared) => {
      return declared.required && !named.has(identityOf(declared)) && !this.#isGivenOtherwise(declared);
    });
  }

  #isGivenOtherwise({ name, in: location, schema }: DeclaredParameter): boolean {
    const { builder, endpoint: { parameters } } = this;
    if (location === "path") return true; // One that is missing is reported when the path is written.
    if (location === "header") return builder.headerValue(name) !== undefined;
    if (location === "cookie") return builder.headerValue("Cookie")?.includes(`${name}=`) === true;
    if (parameters.some((given) => given.in === "querystring")) return true;
    // An object is sent as its properties, which a step may name one by one.
    const hasParts = location === "querystring" || factsOf(schema).type === "object";
    return hasParts && parameters.some((given) => given.in === "query" && !this.#declared.has(identityOf(given)));
  }

  /** The operation's path with its parameters filled in. In a dry run, one that has no value stays as it is. */
  path(): string {
    const writer = new UrlWriter();
    // Some descriptions tell operations on one path apart with a fragment, which is never sent.
    const pieces = this.endpoint.operation.path.replace(/#.*/, "").split(/\{([^{}]+)\}/);
    for (const [index, piece] of pieces.entries()) {
      const segment = this.#segments.get(piece);
      if (index % 2 === 0) writer.literal(piece);
      else if (segment !== undefined) writer.encodedSegment(segment);
      else {
        this.gaps.refuse(`the path parameter "${piece}" has no value`);
        writer.literal(`{${piece}}`);
      }
    }
    return refusingAs(INVALID_VALUE, undefined, () => writer.finish());
  }

  #write(parameter: Endpoint["parameters"][number]): void {
    const { name, in: location } = parameter;
    if (location === undefined) return;
    if (location === "querystring") return this.#writeQueryString(parameter);
    const identity = identityOf(parameter);
    const declared = this.#declared.get(identity);
    const isApiKey = this.endpoint.apiKeys.includes(identity);
    const read = this.gaps.read(parameter.value, "text", true);
    const { value } = read;
    const what = `the ${location} parameter "${name}"`;
    if (value === undefined || value === null || (Array.isArray(value) && value.length === 0 && declared?.required)) {
      // Without its credential a request would be made as nobody. One that a later step fetches is not due yet.
      const isCredential = isApiKey || "secret" in parameter || identity === "header authorization";
      const lacksCredential = isCredential && (read.surprises.length > 0 || ("secret" in parameter && !read.isEarly));
      if (declared?.required || location === "path" || lacksCredential) {
        this.gaps.refuse(`${what} has no value`, read.absences);
      } else this.gaps.allow(what, read);
      return;
    }
    if (this.gaps.scope.originals.isBinary(value)) throw problem(INVALID_VALUE, `${what} cannot carry a binary value`);
    if ("secret" in parameter) this.secrets.add(asText(parameter.secret(quiet(this.gaps.scope))));
    else if (isApiKey) this.secrets.suspect(asText(value));
    if ((isApiKey || "secret" in parameter) && location === "header") this.secrets.addHeaderName(name);
    this.#place(parameter, declared?.mediaType ? asText(value) : value, declared);
    if (location === "path") this.pathValues[name] = value;
  }

  #place({ name, in: location, allowReserved }: Parameter, value: Json, declared?: DeclaredParameter): void {
    const { builder } = this;
    if (location === "query") {
      const { style, explode } = declared ?? EXPLODED_FORM;
      builder.addQuery(name, value, { style, explode, allowReserved: allowReserved ?? declared?.allowReserved });
    } else if (location === "cookie") builder.addCookie(name, value, declared);
    else if (location === "header") builder.setHeader(name, inlineText(name, value, declared ?? SIMPLE, String));
    else this.#segments.set(name, inlineText(name, value, declared ?? SIMPLE, percentEncode));
  }

  /** A whole query string: a form as it is written, or any other media type encoded as one value. */
  #writeQueryString({ name, value: readValue }: Parameter): void {
    const declared = this.endpoint.operation.parameters.find((each) => each.in === "querystring");
    const position = bodyPosition(declared?.mediaType ?? FORM_TYPE);
    const read = this.gaps.read(readValue, position);
    const { value } = read;
    const what = `the querystring parameter "${name}"`;
    if (value === undefined || value === null) {
      if (declared?.required) this.gaps.refuse(`${what} has no value`, read.absences);
      else this.gaps.allow(what, read);
    } else if (position !== "form") this.builder.addEncodedQuery(percentEncode(asText(value)));
    else if (isObject(value)) this.builder.addEncodedQuery(describedForm(value, declared?.media?.encoding));
    else if (typeof value !== "string") throw problem(INVALID_VALUE, `${what} must be text or a mapping`);
    else this.builder.addEncodedQuery(value.replace(/^\?/, "").replace(/[^\x21-\x7e]+|#/g, percentEncode));
  }
}
