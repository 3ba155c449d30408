/** A template: how one operation's request is written, and how its outputs are read. */
import { oncePer } from "../../../core/memo.ts";
import { type Diagnostic, error, lineSpan, positionOf, type Span } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { anything, boolean, duration, either, type Infer, integerFrom, mapOf, oneOf } from "../../../core/shape/mod.ts";
import { optional, originOf, record, refine, required, spanOf, text, withOrigin } from "../../../core/shape/mod.ts";
import { withRules } from "../../../core/shape/mod.ts";
import { entryOf, type YamlNode } from "../../../core/yaml/node.ts";
import { textsWithPlaceholders } from "../../../expr/parse.ts";
import { parseTemplate } from "../../../expr/template.ts";
import { checkPlaceholderSyntax } from "./checked.ts";
import { type Fillable, fillable, form, multipart } from "./form.ts";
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

const graphql = withRules(
  record("graphql", {
    query: required(text, "The query or mutation."),
    variables: optional(anything, "Its variables, written as `json` is."),
    operationName: optional(text, "Which of several operations to run."),
    allowErrors: optional(boolean, "Lets a reply that has `errors` pass."),
  }),
  ({ query }, complain) => {
    if (query.includes("{{")) complain("query", "a GraphQL query holds no placeholders; pass values in variables");
  },
);

export const REQUEST_FIELDS = {
  method: optional(text, "HTTP: the method."),
  path: optional(fillable, "HTTP: the path and query after the base URL, a whole URL, or one placeholder with a link."),
  query: optional(mapOf(anything), "HTTP: query parameters. A list repeats the pair, and an absent value is left out."),
  headers: optional(
    mapOf(fillable),
    "HTTP: headers. One that is a single placeholder is left out when that has no value.",
  ),
  json: optional(anything, "HTTP: a JSON body. A single placeholder keeps its type, and an absent one drops its key."),
  body: optional(fillable, "HTTP: the body, as text. Values are escaped to suit its Content-Type."),
  form: optional(form, "HTTP: a URL-encoded body, as fields."),
  multipart: optional(multipart, "HTTP: a multipart/form-data body, as parts."),
  file: optional(fillable, "HTTP: a file whose bytes are the body, relative to this file."),
  graphql: optional(graphql, "HTTP: a GraphQL request. A reply with `errors` fails the step."),
  redirects: optional(
    boolean,
    "HTTP: `false` follows no redirect, and `true` also those that turn a write into a GET.",
  ),
  timeout: optional(duration, "The most time for this request, in place of the environment's."),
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
};

export const requestRecord = record("request", REQUEST_FIELDS);
export type RequestTemplate = Infer<typeof requestRecord>;

const response = record("response", {
  extract: optional(mapOf(rule), "A rule or a path for each output."),
  transform: optional(text, "A Lua script that returns the outputs."),
}, { refused: { validate: "check responses with assertions in the plan, or link the node to an OpenAPI operation" } });

const BODY_KEYS = ["json", "body", "form", "multipart", "file", "graphql"];

const KEYS = {
  http: { needed: ["method", "path"], others: ["query", "headers", ...BODY_KEYS, "redirects", "timeout"] },
  grpc: { needed: ["rpc"], others: ["metadata", "message", "stream", "timeout"] },
};

/** The parts of a request that are YAML values with placeholders in their strings. */
export function valueNodesOf(request: YamlNode | undefined): { key: string; node: YamlNode }[] {
  const variables = entryOf(entryOf(request, "graphql")?.value, "variables");
  return [entryOf(request, "query"), entryOf(request, "json"), variables].flatMap((entry) =>
    entry ? { key: entry.key.text, node: entry.value } : []
  );
}

/** Checks that a request's keys suit its protocol and each other. */
export function checkRequestKeys(request: RequestTemplate, protocol: "http" | "grpc", problems: Diagnostic[]): void {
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
  const bodies = BODY_KEYS.filter((key) => key in request);
  if (bodies.length > 1) complain(bodies[1], `a request takes ${bodies[0]} or ${bodies[1]}, not both`);
  const type = Object.entries(request.headers ?? {}).find(([name]) => /^content-type$/i.test(name))?.[1].text;
  if (request.form && type && !/x-www-form-urlencoded/i.test(type)) {
    complain("form", `a form is sent as application/x-www-form-urlencoded, but the Content-Type says ${type}`);
  }
  for (const { node } of valueNodesOf(originOf(request))) checkPlaceholderSyntax(node, problems, parseTemplate);
}

export const templateFile = withRules(
  record("template", {
    adapter: required(text, "The name that nodes use for this template."),
    protocol: optional(oneOf(["http", "grpc"]), "Default: `http`."),
    request: required(requestRecord, "What is sent."),
    response: optional(response, "What is read."),
  }),
  ({ protocol = "http", request }, _complain, problems) => checkRequestKeys(request, protocol, problems),
);

export type Template = Infer<typeof templateFile>;

/** One text of a request, under its key. A field is left out when it is one placeholder that has no value. */
export interface RequestText {
  key: string;
  text: Fillable;
  isField: boolean;
}

export const textsOf: (template: Template) => readonly RequestText[] = oncePer(({ request }) => {
  const inValue = (value: Json | undefined): Fillable[] =>
    textsWithPlaceholders(value).map((text) => ({ text, parts: parseTemplate(text).parts }));
  const fields = {
    headers: Object.values(request.headers ?? {}),
    metadata: Object.values(request.metadata ?? {}),
    form: request.form ?? [],
    multipart: Object.values(request.multipart ?? {}).flat().flatMap((part) => Object.values(part)),
    query: inValue(request.query),
    json: inValue(request.json),
    graphql: inValue(request.graphql?.variables),
  };
  const wholes = (["path", "body", "file", "message"] as const).flatMap((key) =>
    request[key] ? { key, text: request[key], isField: false } : []
  );
  return [
    ...wholes,
    ...Object.entries(fields).flatMap(([key, all]) => all.map((text) => ({ key, text, isField: true }))),
  ];
});

/** The line of the template's file that holds a line of its script. */
export function scriptLine(template: Template, line: number | undefined): Span | undefined {
  const span = spanOf(template.response, "transform");
  if (!span || !line) return span;
  const before = span.source.text.slice(Math.max(0, span.start - 200), span.start);
  const isBlock = /\|[+\-\d]*[ \t]*(?:#.*)?\r?\n$/.test(before);
  const whole = lineSpan(span.source, positionOf(span).line + (isBlock ? line - 1 : 0));
  return { ...whole, start: whole.start + span.source.text.slice(whole.start, whole.end).search(/\S|$/) };
}
