/** The format of an Arazzo 1.0 or 1.1 document. An unknown key is a warning, as it is in arazzo-cli. */
import { type Diagnostic, hasErrors } from "../../../core/diagnostic.ts";
import { isNumber, toDouble } from "../../../core/json.ts";
import { anything, either, type Fields, type Infer, integerFrom, listOf, mapOf } from "../../../core/shape/mod.ts";
import { oneOf, optional, record, refine, required, scalar, type Shape, text } from "../../../core/shape/mod.ts";
import { withOrigin } from "../../../core/shape/mod.ts";
import { entryOf } from "../../../core/yaml/node.ts";

const object = <F extends Fields>(name: string, fields: F) => record(name, fields, { lenient: true, ignored: /^x-/ });

/** Errors inside an item that was then left out, so that the rest of the document can still be checked. */
export const CONTAINED = new WeakSet<Diagnostic>();

/** Gives `undefined` for a value with an error in it. */
function ifSound<T>(shape: Shape<T>): Shape<T | undefined> {
  return {
    ...shape,
    decode(node, problems, key) {
      const before = problems.length;
      const value = shape.decode(node, problems, key);
      const found = problems.slice(before);
      for (const each of found) CONTAINED.add(each);
      return hasErrors(found) ? undefined : value;
    },
  };
}

function soundItemsOf<T>(item: Shape<T>): Shape<T[]> {
  const list = listOf(ifSound(item));
  return { ...list, decode: (node, ...rest) => list.decode(node, ...rest)?.filter((value) => value !== undefined) };
}

const VERSIONS = {
  jsonpath: ["rfc9535", "draft-goessner-dispatch-jsonpath-00"],
  xpath: ["xpath-10", "xpath-20", "xpath-30", "xpath-31"],
  jsonpointer: ["rfc6901"],
};
const LANGUAGES = ["jsonpath", "xpath", "jsonpointer"] as const;

export interface ExpressionType {
  type: string;
  version?: string;
}

const VERSIONED = object("expression type", {
  type: required(oneOf(LANGUAGES, "selector type"), "The language."),
  version: required(text, "Its version, such as rfc9535 or xpath-10."),
});

const typeOf = (names: readonly string[], noun: string) =>
  either<ExpressionType>({
    scalar: refine(oneOf(names, noun), (type) => ({ type })),
    map: refine(VERSIONED, (value, node, problems) => {
      oneOf(VERSIONS[value.type], "selector version").decode(entryOf(node, "version")!.value, problems, "version");
      return value;
    }),
  });

export const SELECTOR = object("selector", {
  context: required(text, "The runtime expression to select from."),
  selector: required(text, "The query."),
  type: required(typeOf(LANGUAGES, "selector type"), "The language of the query."),
});

const CRITERION = object("criterion", {
  condition: required(text, "A simple condition, a pattern or a query."),
  context: optional(text, "The runtime expression that a pattern or query is applied to."),
  type: optional(typeOf(["simple", "regex", "jsonpath", "xpath"], "criterion type"), "The default is simple."),
});

const REUSABLE = object("reusable object", {
  reference: required(text, "A component, such as $components.parameters.page."),
  value: optional(anything, "Replaces a parameter's value."),
});
export type Reusable = Infer<typeof REUSABLE>;

const orReusable = <T>(shape: Shape<T>): Shape<T | Reusable> => ({
  label: shape.label,
  parts: [shape, REUSABLE],
  schema: () => ({ anyOf: [shape.schema(), REUSABLE.schema()] }),
  decode: (node, problems, key) => (entryOf(node, "reference") ? REUSABLE : shape).decode(node, problems, key),
});

const LOCATIONS = ["path", "query", "querystring", "header", "cookie", "channel"] as const;
const PARAMETER = object("parameter", {
  name: required(text, "The parameter's name, or an input of the workflow that is called."),
  in: optional(oneOf(LOCATIONS, "parameter location"), "Where it goes. Required for an operation."),
  value: required(anything, "A constant, a runtime expression or a selector."),
});
const PARAMETERS = soundItemsOf(orReusable(PARAMETER));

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
    retryAfter: optional(seconds, "Seconds before a retry. A Retry-After header overrides it."),
    retryLimit: optional(integerFrom(0), "How many retries. The default is 1."),
    criteria: optional(soundItemsOf(CRITERION), "All must hold for the action to be taken."),
  });
const SUCCESS = action("success action", ["end", "goto"]);
const FAILURE = action("failure action", ["end", "goto", "retry"]);

const REPLACEMENT = object("replacement", {
  target: required(text, "The place in the payload."),
  targetSelectorType: optional(typeOf(LANGUAGES, "selector type"), "The default is jsonpointer, or xpath for XML."),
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
  successCriteria: optional(soundItemsOf(CRITERION), "All must hold."),
  onSuccess: optional(soundItemsOf(orReusable(SUCCESS)), "The first whose criteria hold is taken."),
  onFailure: optional(soundItemsOf(orReusable(FAILURE)), "The first whose criteria hold is taken."),
  outputs: optional(OUTPUTS, "Values for later steps."),
  timeout: optional(integerFrom(0), "Milliseconds before the step fails."),
  dependsOn: optional(listOf(text), "Steps that must be complete first."),
  action: optional(oneOf(["send", "receive"], "async action"), "For an AsyncAPI step."),
  correlationId: optional(anything, "For an AsyncAPI step that receives."),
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
});

const INFO = object("info", {
  title: required(text, "The document's name."),
  summary: optional(text, "One line about the document."),
  description: optional(text, "More about it."),
  version: required(text, "The document's own version."),
});

const SOURCE = object("source description", {
  name: required(text, "How steps refer to it."),
  url: required(text, "Where the document is."),
  type: optional(oneOf(["openapi", "asyncapi", "arazzo"], "source type"), "The default is openapi."),
});

const COMPONENTS = object("components", {
  inputs: optional(mapOf(anything), "Schemas for $ref."),
  parameters: optional(mapOf(ifSound(PARAMETER)), "For reference."),
  successActions: optional(mapOf(ifSound(SUCCESS)), "For reference."),
  failureActions: optional(mapOf(ifSound(FAILURE)), "For reference."),
});

export const DOCUMENT = object("Arazzo document", {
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
export type WrittenCriterion = Infer<typeof CRITERION>;
