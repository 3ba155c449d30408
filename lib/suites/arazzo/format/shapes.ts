/** The format of an Arazzo 1.0 or 1.1 document, with the extensions of Redocly Respect that aat honours. */
import { error } from "../../../core/diagnostic.ts";
import { isNumber, toDouble } from "../../../core/json.ts";
import { anything, boolean, either, type Infer, integerFrom, listOf, mapOf, oneOf } from "../../../core/shape/mod.ts";
import { optional, refine, required, scalar, type Shape, text, withOrigin } from "../../../core/shape/mod.ts";
import { entryOf } from "../../../core/yaml/node.ts";
import { descriptiveObject, ifSound, object, soundItemsOf, withCode } from "./objects.ts";

const VERSIONS = {
  jsonpath: ["rfc9535", "draft-goessner-dispatch-jsonpath-00"],
  xpath: ["xpath-10", "xpath-20", "xpath-30", "xpath-31"],
  jsonpointer: ["rfc6901"],
};
const LANGUAGES = ["jsonpath", "xpath", "jsonpointer"] as const;

export type QueryLanguage = typeof LANGUAGES[number];

export interface ExpressionType<T extends string = QueryLanguage> {
  type: T;
  version?: string;
}

const VERSIONED = object("expression type", {
  type: required(oneOf(LANGUAGES, "selector type"), "The language."),
  version: required(text, "Its version, such as rfc9535 or xpath-10."),
});

const KNOWN_VERSION = refine(VERSIONED, (value, node, problems) => {
  oneOf(VERSIONS[value.type], "selector version").decode(entryOf(node, "version")?.value ?? node, problems, "version");
  return value;
});

/** A language by its name alone, or with a version. */
function typeOf<T extends string>(name: Shape<T>): Shape<ExpressionType<T | QueryLanguage>> {
  return either<ExpressionType<T | QueryLanguage>>({
    scalar: refine(name, (type) => ({ type })),
    map: withCode("invalid-selector-type", KNOWN_VERSION),
  });
}

const SELECTOR_TYPE = typeOf(withCode("invalid-selector-type", oneOf(LANGUAGES, "selector type")));
const CRITERION_TYPE = typeOf(
  withCode("invalid-criterion-type", oneOf(["simple", "regex", "jsonpath", "xpath"], "criterion type")),
);

export const SELECTOR = object("selector", {
  context: required(text, "The runtime expression to select from."),
  selector: required(text, "The query."),
  type: required(SELECTOR_TYPE, "The language of the query."),
});

const CRITERION = object("criterion", {
  condition: required(text, "A simple condition, a pattern or a query."),
  context: optional(text, "The runtime expression that a pattern or query is applied to."),
  type: optional(CRITERION_TYPE, "The default is simple."),
  version: optional(
    withCode("invalid-selector-type", oneOf([...VERSIONS.jsonpath, ...VERSIONS.xpath], "selector version")),
    "The version of the type, where the JSON Schema of Arazzo 1.0 puts it.",
  ),
});

const REUSABLE = object("reusable object", {
  reference: required(text, "A component, such as $components.parameters.page."),
  value: optional(anything, "Replaces a parameter's value."),
  "x-allowReserved": optional(boolean, "Replaces that of the parameter."),
});
export type Reusable = Infer<typeof REUSABLE>;

const orReusable = <T>(shape: Shape<T>): Shape<T | Reusable> => ({
  label: shape.label,
  parts: [shape, REUSABLE],
  schema: () => ({ anyOf: [shape.schema(), REUSABLE.schema()] }),
  decode: (node, problems, key) => (entryOf(node, "reference") ? REUSABLE : shape).decode(node, problems, key),
});

const LOCATIONS = ["path", "query", "querystring", "header", "cookie", "channel"] as const;
const PARAMETER_FIELDS = object("parameter", {
  "name": required(text, "The parameter's name, or an input of the workflow that is called."),
  "in": optional(
    withCode("invalid-parameter-location", oneOf(LOCATIONS, "parameter location")),
    "Where it goes. Required for an operation.",
  ),
  "value": required(anything, "A constant, a runtime expression or a selector."),
  "x-allowReserved": optional(boolean, "In a query, leaves characters such as `/` and `:` unencoded."),
});

/** arazzo-cli has a code of its own for a parameter that lacks only its value. */
const PARAMETER: typeof PARAMETER_FIELDS = {
  ...PARAMETER_FIELDS,
  decode(node, problems, key) {
    const before = problems.length;
    const parameter = PARAMETER_FIELDS.decode(node, problems, key);
    const last = problems.at(-1);
    if (problems.length > before && last?.code === "missing-key" && !entryOf(node, "value")) {
      problems[problems.length - 1] = error("missing-parameter-value", last.message, last.span);
    }
    return parameter;
  },
};
const PARAMETERS = soundItemsOf(orReusable(PARAMETER));

const SECURITY = listOf(object("security", {
  schemeName: optional(text, "A security scheme of the operation's source, or $sourceDescriptions.SOURCE.SCHEME."),
  scheme: optional(anything, "An OpenAPI security scheme, written out."),
  values: required(mapOf(anything), "username and password, token, apiKey or accessToken, as the scheme needs."),
}));

const UNDESCRIBED_OPERATION = object("x-operation", {
  method: required(text, "The HTTP method."),
  url: required(text, "The whole URL. Its path may hold {parameters}."),
});

const seconds = scalar(
  "a number of seconds, 0 or more",
  { type: "number", minimum: 0 },
  (value) => isNumber(value) && toDouble(value) >= 0 ? toDouble(value) : undefined,
);

const action = (name: string, types: readonly ("end" | "goto" | "retry")[]) =>
  object(name, {
    name: required(text, "A step's action overrides the workflow's action of the same name."),
    type: required(oneOf(types, "action type"), "What to do."),
    stepId: optional(text, "The step to go to, or to run before a retry."),
    workflowId: optional(text, "The workflow to go to, or to run before a retry."),
    parameters: optional(PARAMETERS, "Inputs for that workflow."),
    retryAfter: optional(
      withCode("invalid-retry-field", seconds),
      "Seconds before a retry. A Retry-After header overrides it.",
    ),
    retryLimit: optional(withCode("invalid-retry-field", integerFrom(0)), "How many retries. The default is 1."),
    criteria: optional(soundItemsOf(CRITERION), "All must hold for the action to be taken."),
  });
const SUCCESS = action("success action", ["end", "goto"]);
const FAILURE = action("failure action", ["end", "goto", "retry"]);

const REPLACEMENT = object("replacement", {
  target: required(text, "The place in the payload."),
  targetSelectorType: optional(SELECTOR_TYPE, "The default is jsonpointer, or xpath for XML."),
  value: required(anything, "What to put there."),
});

const BODY = object("request body", {
  contentType: optional(text, "The default is the operation's."),
  payload: optional(anything, "A structure, or text that may embed runtime expressions."),
  replacements: optional(soundItemsOf(REPLACEMENT), "Values to set in the payload."),
});

/** Only the nodes are used, so the values need no decoding here. */
const OUTPUTS: Shape<object> = {
  ...mapOf(anything),
  decode: (node, problems, key) => node.kind === "map" ? withOrigin({}, node) : mapOf(text).decode(node, problems, key),
};

const STEP = object("step", {
  stepId: required(text, "Unique in the workflow."),
  description: optional(text, "What the step does."),
  operationId: optional(text, "The operation to call."),
  operationPath: optional(text, "The operation to call, as a source and a JSON Pointer."),
  channelPath: optional(text, "An AsyncAPI channel."),
  workflowId: optional(text, "The workflow to call."),
  parameters: optional(PARAMETERS, "They override the workflow's by name and location."),
  requestBody: optional(BODY, "What to send."),
  successCriteria: optional(
    soundItemsOf(CRITERION),
    "All must hold. With none, a status of 400 or more fails the step.",
  ),
  onSuccess: optional(soundItemsOf(orReusable(SUCCESS)), "The first whose criteria hold is taken."),
  onFailure: optional(soundItemsOf(orReusable(FAILURE)), "The first whose criteria hold is taken."),
  outputs: optional(OUTPUTS, "Values for later steps."),
  timeout: optional(integerFrom(0), "Milliseconds before the step fails."),
  dependsOn: optional(listOf(text), "Steps that must be complete first."),
  action: optional(withCode("invalid-async-step", oneOf(["send", "receive"], "async action")), "For an AsyncAPI step."),
  correlationId: optional(anything, "For an AsyncAPI step that receives."),
  "x-operation": optional(UNDESCRIBED_OPERATION, "A request that no source describes."),
  "x-security": optional(SECURITY, "Credentials for this step. They win over its parameters."),
});

const WORKFLOW = object("workflow", {
  workflowId: required(text, "Unique in the document."),
  summary: optional(text, "One line about the workflow."),
  description: optional(text, "More about it."),
  inputs: optional(anything, "A JSON Schema for the inputs."),
  dependsOn: optional(listOf(text), "Workflows that run first."),
  parameters: optional(PARAMETERS, "For every step."),
  steps: required(listOf(STEP), "Run in order."),
  successActions: optional(soundItemsOf(orReusable(SUCCESS)), "For every step."),
  failureActions: optional(soundItemsOf(orReusable(FAILURE)), "For every step."),
  outputs: optional(OUTPUTS, "What the workflow gives back."),
  "x-security": optional(SECURITY, "Credentials for every step."),
});

const INFO = descriptiveObject("info", {
  title: required(text, "The document's name."),
  summary: optional(text, "One line about the document."),
  description: optional(text, "More about it."),
  version: required(text, "The document's own version."),
});

const SOURCE = descriptiveObject("source description", {
  name: required(text, "How steps refer to it."),
  url: required(text, "Where the document is."),
  type: optional(oneOf(["openapi", "asyncapi", "arazzo"], "source type"), "The default is openapi."),
  "x-serverUrl": optional(text, "The base URL, in place of the source's servers; or $servers.N to pick one."),
});

const COMPONENTS = descriptiveObject("components", {
  inputs: optional(mapOf(anything), "Schemas for $ref."),
  parameters: optional(mapOf(ifSound(PARAMETER)), "For reference."),
  successActions: optional(mapOf(ifSound(SUCCESS)), "For reference."),
  failureActions: optional(mapOf(ifSound(FAILURE)), "For reference."),
});

export const DOCUMENT = descriptiveObject("Arazzo document", {
  arazzo: required(text, "The version of Arazzo: 1.0.x or 1.1.x."),
  $self: optional(text, "The document's own URI, against which source URLs resolve."),
  info: required(INFO, "About the document."),
  sourceDescriptions: required(listOf(SOURCE), "The APIs and other Arazzo documents that it uses."),
  workflows: required(listOf(WORKFLOW), "The workflows."),
  components: optional(COMPONENTS, "Parts to reuse."),
});

export type Document = Infer<typeof DOCUMENT>;
export type WrittenSource = Infer<typeof SOURCE>;
export type WrittenWorkflow = Infer<typeof WORKFLOW>;
export type WrittenStep = Infer<typeof STEP>;
export type WrittenBody = Infer<typeof BODY>;
export type WrittenAction = Infer<typeof FAILURE>;
export type WrittenParameter = Infer<typeof PARAMETER>;
export type WrittenSecurity = Infer<typeof SECURITY>[number];
export type WrittenCriterion = Infer<typeof CRITERION>;
