/** Describes a step's request for the case generator, from the graph, the domain file, the template and the spec. */
import { matchPath, type Operation } from "../../contract/openapi/mod.ts";
import { boundedTest } from "../../core/deadline.ts";
import { isObject } from "../../core/json.ts";
import { solePlaceholder } from "../../expr/parse.ts";
import { inputUses } from "../../expr/template.ts";
import { compileRe2 } from "../../query/re2.ts";
import { type BoundSource, type PlannedStep, referencesOf, type RequestContext } from "../../suites/graph/engine.ts";
import {
  coerce,
  type Domain,
  elementType,
  enumMembers,
  type FuzzBlock,
  type Input,
  isEmpty,
  poolFor,
  textsOf,
} from "../../suites/graph/project/mod.ts";
import type { Request } from "../../transport/message.ts";
import type { Field, FieldKind } from "./case.ts";
import type { Subject } from "./cases.ts";
import { factsFrom, schemaAt, unsentFields } from "./spec.ts";
import { entriesOf, isForm, markedRequest, markOf, spotsOf } from "./survey.ts";

const KINDS = new Map<string, FieldKind>(Object.entries({
  integer: "integer",
  float: "decimal",
  money: "decimal",
  number: "decimal",
  boolean: "boolean",
  date: "date",
  datetime: "datetime",
  object: "object",
}));

type Facts = Partial<Omit<Field, "name" | "at">>;

function declaredFacts(
  { type, constraints = {} }: Input,
  source: BoundSource | undefined,
  domain: Domain | undefined,
): Facts {
  const custom = domain?.types?.[type];
  const members = enumMembers(type) ?? constraints.enum;
  const { min, max, minLength, maxLength, pattern = custom?.validation } = constraints;
  const pool = poolFor(domain, type, source);
  const regex = pattern === undefined ? undefined : compileRe2(pattern);
  return {
    kind: members
      ? "enum"
      : elementType(type)
      ? "list"
      : KINDS.get(type) ?? (isObject(source?.value) ? "object" : undefined),
    ...{ min, max, minLength, maxLength, members },
    matches: regex && ((text) => boundedTest(regex, text)),
    pool: pool?.filter((value) => !JSON.stringify(value).includes("{{")).map((value) => coerce(value, type)),
  };
}

/** The parts of a template that send an empty text, where the others leave its field out. */
const KEEPS_EMPTY = ["json", "graphql", "query"];

/** Its value comes from elsewhere in the flow, so changing it would test the wiring rather than the operation. */
function isWired(source: BoundSource | undefined): boolean {
  return Boolean(
    source && (source.fromSelection || source.fromResolved || referencesOf({ values: { source } }).length > 0),
  );
}

function pathParameter(
  operation: Operation,
  request: Request | undefined,
  mark: string,
): { where: "path"; path: string }[] {
  const values = request && matchPath(operation.path, request.url.split("?")[0]);
  return [...values ?? []].filter(([, value]) => value === mark).map(([path]) => ({ where: "path", path }));
}

export function subjectOf(
  context: RequestContext,
  step: PlannedStep,
  block: FuzzBlock,
  operation: Operation | undefined,
): Subject {
  const { domain } = context.project;
  const { node, node: { template } } = step;
  const hasValue = ({ name }: Input): boolean => name in step.values && !isEmpty(step.values[name]);
  const full = markedRequest(context, node, node.inputs);
  const usual = markedRequest(context, node, node.inputs.filter(hasValue));
  const entries = full ? entriesOf(full) : [];
  const usualEntries = usual ? entriesOf(usual) : [];
  const isJson = full !== undefined && !isForm(full) && full.body?.isJson === true;
  const uses = textsOf(template).flatMap(({ key, text, isField }) =>
    inputUses(text.parts).map((use) => ({
      ...use,
      key,
      vanishes: isField && !KEEPS_EMPTY.includes(key) && solePlaceholder(text.parts) !== undefined,
    }))
  );
  const spotsFor = (input: Input, among = entries) =>
    spotsOf(among, markOf(node, input.name), elementType(input.type) !== undefined);

  function fieldOf(input: Input): Field {
    const { name, optional } = input;
    const spots = spotsFor(input);
    const own = uses.filter((use) => use.name === name);
    const schema = operation && [...spots, ...pathParameter(operation, full, markOf(node, name))]
      .map((place) => schemaAt(operation, place))
      .find((found) => found?.exists);
    const declared = Object.entries(declaredFacts(input, step.values[name], domain)).filter(([, value]) =>
      value !== undefined
    );
    const isConditional = own.some((use) => use.as === "gate");
    const canVary = optional ? hasValue(input) : spots.length > 0 && !isConditional;
    return {
      kind: "string",
      ...schema && factsFrom(schema),
      ...Object.fromEntries(declared),
      name,
      at: { input: name },
      missing: canVary && (spots.length > 0 || isConditional) ? (optional ? "positive" : "negative") : undefined,
      nulled: canVary && isJson && spots.some(({ where }) => where === "body")
        ? (optional ? "edge" : "negative")
        : undefined,
      dropsEmpty: own.every((use) => use.vanishes || use.guarded || use.as === "gate"),
      inHeader: own.some(({ key }) => key === "headers" || key === "metadata"),
    };
  }

  const { inputs: named = [], skip = [] } = block;
  const isChosen = ({ name }: Input): boolean =>
    !skip.includes(name) &&
    (named.length > 0 ? named.includes(name) : !isWired(step.values[name]) && uses.some((use) => use.name === name));
  // A link says where the request goes, so a case for it would send the credentials to another address.
  const link = solePlaceholder(template.request.path?.parts ?? []) &&
    inputUses(template.request.path?.parts ?? []).at(0)?.name;
  const fields = node.inputs.filter((input) => isChosen(input) && input.name !== link).map(fieldOf);
  const isGrpc = template.protocol === "grpc";
  if (named.length > 0) return { fields, written: [], hasObjectBody: false, isGrpc };
  const taken = node.inputs.flatMap((input) => spotsFor(input, usualEntries));
  const hasObjectBody = isJson && isObject(full.body?.json);
  const written = usualEntries.filter((entry) =>
    !entry.inList && !taken.includes(entry) && (entry.where === "query" || (entry.where === "body" && isJson))
  );
  const unsent = operation && full ? unsentFields(operation, entries, hasObjectBody || isForm(full), isJson) : [];
  return {
    fields: [
      ...fields,
      ...unsent.filter(({ name }) => !skip.includes(name) && !skip.includes(name.replace(/^\w+\./, ""))),
    ],
    written: written.map(({ where, path, value }) => ({ where, path, value })),
    hasObjectBody,
    isGrpc,
  };
}
