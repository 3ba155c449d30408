/** A template: how one operation's request is written, and how its outputs are read. */
import { error } from "../../../core/diagnostic.ts";
import { anything, boolean, duration, either, type Infer, integerFrom, mapOf, oneOf } from "../../../core/shape/mod.ts";
import { optional, record, refine, required, spanOf, text, withOrigin, withRules } from "../../../core/shape/mod.ts";
import { fillable, form, multipart } from "./form.ts";
import { bodyPath, rpcName } from "./node.ts";

const ruleRecord = withRules(
  record("extract rule", {
    path: optional(bodyPath, "A GJSON path into the response body."),
    header: optional(text, "A response header (or gRPC trailer) to read instead."),
    fields: optional(mapOf(bodyPath), "For a list: rebuilds each element with these names, from these paths."),
    optional: optional(boolean, "Leaves the output out when the response lacks it."),
    default: optional(anything, "The value when the response lacks it or has null."),
  }),
  (rule, complain) => {
    if (rule.default === null) delete rule.default;
    if (rule.header && (rule.path || rule.fields)) complain("header", "header cannot be combined with path or fields");
    if (!rule.header && !rule.path) complain(undefined, "an extract rule needs a path or a header");
    if (rule.optional && rule.default !== undefined) complain("default", "a rule takes optional or default, not both");
    if (rule.fields && !Array.isArray(rule.default ?? [])) complain("default", "with fields, default must be a list");
  },
);
export type ExtractRule = Infer<typeof ruleRecord>;

const rule = either<ExtractRule>({ scalar: refine(bodyPath, (path, at) => withOrigin({ path }, at)), map: ruleRecord });

const request = record("request", {
  method: optional(text, "HTTP: the method."),
  path: optional(fillable, "HTTP: the path and query, after the base URL."),
  headers: optional(
    mapOf(fillable),
    "HTTP: headers. One that is a single placeholder is left out when that has no value.",
  ),
  body: optional(fillable, "HTTP: the body, as text. Values are escaped to suit its Content-Type."),
  form: optional(form, "HTTP: a URL-encoded body, as fields."),
  multipart: optional(multipart, "HTTP: a multipart/form-data body, as parts."),
  rpc: optional(rpcName, "gRPC: the method."),
  metadata: optional(mapOf(fillable), "gRPC: metadata."),
  message: optional(fillable, "gRPC: the request message, as JSON."),
  stream: optional(
    record("stream", {
      max: optional(integerFrom(1), "Stops after this many messages."),
      timeout: optional(duration, "Stops after this long."),
    }),
    "gRPC: when to stop reading a server stream.",
  ),
});

const response = record("response", {
  extract: optional(mapOf(rule), "A rule or a path for each output."),
  transform: optional(text, "A Lua script that returns the outputs."),
}, { refused: { validate: "check responses with assertions in the plan, or link the node to an OpenAPI operation" } });

const KEYS = {
  http: { needed: ["method", "path"], others: ["headers", "body", "form", "multipart"] },
  grpc: { needed: ["rpc"], others: ["metadata", "message", "stream"] },
};

export const templateFile = withRules(
  record("template", {
    adapter: required(text, "The name that nodes use for this template."),
    protocol: optional(oneOf(["http", "grpc"]), "Default: `http`."),
    request: required(request, "What is sent."),
    response: optional(response, "What is read."),
  }),
  ({ protocol = "http", request }, _complain, problems) => {
    const complain = (key: string | undefined, message: string): void => {
      problems.push(error("invalid-value", message, spanOf(request, key)));
    };
    const { needed, others } = KEYS[protocol];
    const foreign = Object.keys(request).filter((key) => ![...needed, ...others].includes(key));
    const fix = protocol === "http" ? "set protocol: grpc to use it" : "it belongs to HTTP templates";
    for (const key of foreign) {
      complain(key, `${key} cannot be used in ${protocol === "http" ? "an HTTP" : "a gRPC"} template; ${fix}`);
    }
    for (const key of foreign.length > 0 ? [] : needed) {
      if (!(key in request)) complain(undefined, `request is missing the required key "${key}"`);
    }
    const bodies = ["body", "form", "multipart"].filter((key) => key in request);
    if (bodies.length > 1) complain(bodies[1], `a request takes ${bodies[0]} or ${bodies[1]}, not both`);
    const type = Object.entries(request.headers ?? {}).find(([name]) => /^content-type$/i.test(name))?.[1].text;
    if (request.form && type && !/x-www-form-urlencoded/i.test(type)) {
      complain("form", `a form is sent as application/x-www-form-urlencoded, but the Content-Type says ${type}`);
    }
  },
);

export type Template = Infer<typeof templateFile>;
