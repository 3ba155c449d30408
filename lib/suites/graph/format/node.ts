/** A node of the graph: one operation, with its inputs, outputs, cleanup and error rules. */
import { compareNumbers } from "../../../core/decimal.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isNumber } from "../../../core/json.ts";
import { anything, boolean, checkedText, either, type Infer, integerFrom, listOf } from "../../../core/shape/mod.ts";
import { mapOf, number, oneOf, optional, record, refine, required, text, texts } from "../../../core/shape/mod.ts";
import { withOrigin, withRules } from "../../../core/shape/mod.ts";
import { elementType, enumMembers } from "./types.ts";
import { plainPredicate, regex } from "./checked.ts";
import { defaultValue } from "./value.ts";

const departure = record("departure", {
  in: required(oneOf(["request", "response"]), "Which message departs from the description."),
  at: optional(text, "Where, as a JSON Pointer in which `*` is any one key or index. Default: the whole message."),
  rule: required(text, "The rule that is broken: a schema keyword, `status`, `content` or `not-checked`."),
  found: optional(text, "The status, media type, JSON type, value or property that was found. Default: any."),
});

const typeName = checkedText("type", (type) => {
  const bare = type.replace(/(?:\[\])+$/, "");
  const members = enumMembers(bare);
  const isBrokenEnum = members !== undefined && (!bare.endsWith("]") || members.includes(""));
  if (bare === "" || bare === "enum" || isBrokenEnum) {
    throw problem("bad-type", `invalid type "${type}"; an enum is written enum[a, b], and a list item[]`);
  }
});

/** A GJSON path, as extract rules and error rules take it. */
export const bodyPath = checkedText("GJSON path", (path) => {
  if (path === "" || /(?<!\\)\.(?:\.|$)/.test(path.replace(/"[^"]*"/g, '""'))) {
    throw problem("bad-path", `invalid path "${path}": it has an empty segment`);
  }
});

const constraints = withRules(
  record("constraints", {
    min: optional(number, "The smallest allowed number."),
    max: optional(number, "The largest allowed number."),
    minLength: optional(integerFrom(0), "The fewest characters."),
    maxLength: optional(integerFrom(0), "The most characters."),
    enum: optional(listOf(anything), "The only allowed values."),
    pattern: optional(regex, "What a string must match."),
    description: optional(text, "The rule in words."),
  }),
  ({ min, max, minLength = 0, maxLength = Infinity }, complain) => {
    if (min !== undefined && max !== undefined && compareNumbers(min, max) > 0) complain("min", "min is above max");
    if (minLength > maxLength) complain("minLength", "minLength is above maxLength");
  },
);

const input = withRules(
  record("input", {
    name: required(text, "Unique on the node; templates write it as `{{name}}`."),
    type: required(
      typeName,
      "string, integer, float, boolean, date, datetime, money, `enum[a, b]`, `X[]` or any name.",
    ),
    description: optional(text, "What it means."),
    optional: optional(boolean, "The operation can run without it."),
    configurable: optional(boolean, "Offers an optional input to `aat prompt`."),
    default: optional(defaultValue, "Used when a step does not mention the input. A bare list is a pool."),
    constraints: optional(constraints, "The bounds that the fuzzer tests. Runs do not enforce them."),
  }),
  (value, complain) => value.configurable && !value.optional && complain("configurable", "configurable needs optional"),
);

const elementField = record("element field", {
  name: required(text, "The name that selections use."),
  type: required(typeName, "Its type."),
  path: optional(bodyPath, "Where it is in an element. Default: its name."),
  description: optional(text, "What it means."),
});

const output = withRules(
  record("output", {
    name: required(text, "Unique on the node; plans write it as `step.name`."),
    type: required(typeName, "Its type."),
    description: optional(text, "What it means."),
    optional: optional(boolean, "A response may lack it."),
    display: optional(text, "A label under which runs print the value."),
    fromInput: optional(text, "Makes the output a copy of this input, as it was sent."),
    elementFields: optional(listOf(elementField), "For a list: the fields of each element."),
  }),
  ({ type, elementFields }, complain) => {
    if (elementFields?.length && !elementType(type)) {
      complain("elementFields", `elementFields needs a list type, not ${type}`);
    }
  },
);

const errorCode = integerFrom(400, 599);

export const errorStatus = withRules(
  record("errorStatus", {
    status: optional(errorCode, "The status that a body error stands for."),
    categories: optional(mapOf(errorCode), "A status for each error category."),
  }),
  (value, complain) =>
    !value.status && !value.categories && complain(undefined, "errorStatus needs status or categories"),
);

export const errorRule = withRules(
  record("error rule", {
    path: required(bodyPath, "Where in a successful response to look."),
    rule: required(oneOf(["exists", "non-empty", "equals"]), "What counts as an error there."),
    value: optional(anything, "For `equals`: a string, number or boolean."),
    details: optional(
      record("error details", {
        message: optional(bodyPath, "The path of the error's message."),
        code: optional(bodyPath, "The path of its code."),
        category: optional(bodyPath, "The path of its category."),
      }),
      "Where the body explains itself.",
    ),
    status: optional(errorCode, "The status that this error stands for."),
    categories: optional(mapOf(errorCode), "A status for each category; needs `details.category`."),
    stale: optional(boolean, "The error means that earlier state is used up, so fuzzing sets it up again."),
  }),
  ({ rule, value, categories, details }, complain) => {
    const isScalar = typeof value === "string" || typeof value === "boolean" || isNumber(value);
    if (rule === "equals" && !isScalar) complain("value", "the rule equals needs a value: a string, number or boolean");
    if (categories && !details?.category) complain("categories", "categories needs details.category");
  },
);

const pairing = record("cleanup", {
  node: required(text, "The node that releases what this one creates."),
  when: optional(plainPredicate, "Runs the cleanup only if this holds over the step's outputs."),
  releasedBy: optional(texts, "Other nodes whose success ends the resource."),
});

const rpc = record("node proto", {
  service: required(text, "The service's full name."),
  method: required(text, "The method's name."),
  descriptor: optional(text, "This node's own descriptor set or `.proto` file."),
});

/** `package.Service/Method`. */
export const rpcName = checkedText("package.Service/Method", (name) => {
  if (!/^\/?[\w.]+\/\w+$/.test(name)) throw problem("bad-rpc", `"${name}" must be written package.Service/Method`);
});

export const node = record("node", {
  adapter: required(text, "The `adapter` of the template that makes this node's request."),
  name: optional(text, "Ignored: the node's key is its name."),
  description: optional(text, "What the operation does."),
  tags: optional(texts, "Labels, for searching."),
  inputs: optional(listOf(input), "What the request takes, in the order that it is resolved."),
  outputs: optional(listOf(output), "What the template extracts."),
  cleanup: optional(
    either<Infer<typeof pairing>>({ scalar: refine(text, (node, at) => withOrigin({ node }, at)), map: pairing }),
    "The node that undoes this one. It runs after the plan, whatever happened.",
  ),
  requires: optional(texts, "Tokens that an earlier node must satisfy."),
  satisfies: optional(texts, "Tokens that this node provides."),
  preferred: optional(boolean, "The first choice among the nodes that satisfy a token."),
  cycleBreaker: optional(boolean, "Allows a cycle of tokens through this node."),
  oas: optional(
    record("node oas", {
      operationId: optional(text, "The OpenAPI operation."),
      spec: optional(text, "This node's own OpenAPI file."),
      departures: optional(listOf(departure), "Violations that the server is known for, which fail no run."),
    }),
    "Links the node to its OpenAPI operation.",
  ),
  proto: optional(
    either<Infer<typeof rpc>>({
      scalar: refine(rpcName, (name, at) => {
        const [service, method] = name.replace(/^\//, "").split("/");
        return withOrigin({ service, method }, at);
      }),
      map: rpc,
    }),
    "Links the node to its gRPC method.",
  ),
  errorDetection: optional(listOf(errorRule), "Replaces the graph's error rules for this node."),
});

export type NodeFile = Infer<typeof node>;
export type Input = Infer<typeof input>;
export type Output = Infer<typeof output>;
export type ErrorRule = Infer<typeof errorRule>;
export type Pairing = Infer<typeof pairing>;
