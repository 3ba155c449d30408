/** Resolves a step's inputs, in the order that its node declares them, and records where each came from. */
import { messageOf, Problem, problem, type Span } from "../../../core/diagnostic.ts";
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { showValue } from "../../../core/text.ts";
import type { YamlScalar } from "../../../core/yaml/node.ts";
import type { Resolution } from "../../../run/record.ts";
import type { BoundSource, PlannedStep } from "../compose/plan.ts";
import type { Domain } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import { isEmpty, splitReference } from "../format/value.ts";
import { expand } from "../language/evaluate.ts";
import { holds } from "../language/holds.ts";
import { coerce } from "../language/values.ts";
import { poolValues } from "../project/files.ts";
import { type GraphNode, inputOf } from "../project/graph.ts";
import { Picks } from "./picks.ts";
import type { StepScope } from "./scope.ts";

interface Context {
  scope: StepScope;
  picks: Picks;
  domain?: Domain;
  input: Input;
}

/** A value, if one was found, with the story of how. */
type Found = Omit<Resolution, "inputName">;

function allows({ constraint }: BoundSource, value: Json, { scope }: Context): boolean {
  return !constraint || holds(constraint, { ...scope.inputs, value });
}

/** For a `datetime` input an unquoted date, or date and time, is a YAML timestamp, and is sent in RFC 3339. */
function asWritten(value: Json, at: Span | undefined, { type }: Input): Json {
  const isPlain = type === "datetime" && typeof value === "string" && (at as YamlScalar | undefined)?.plain;
  const [, day, time = "00:00:00"] = (isPlain && /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d))?$/.exec(value)) || [];
  return day && !Number.isNaN(Date.parse(`${day}T${time}Z`)) ? `${day}T${time}Z` : value;
}

function fromPool(source: BoundSource, context: Context, tried: Json[]): Found {
  const { scope, domain, input } = context;
  const { poolRef, constraint } = source;
  const pool = source.pool ?? [...poolValues(domain, poolRef!) as string[]];
  const inOrder = source.poolStrategy === "sequential" || pool.length < 2;
  const order = inOrder ? pool.keys() : scope.random(input.name).shuffled([...pool.keys()]);
  let lastError = "";
  for (const poolIndex of order) {
    try {
      const finalValue = expand(asWritten(pool[poolIndex], spanOf(pool, poolIndex), input), scope);
      const how = {
        poolRef,
        poolIndex,
        poolSize: pool.length,
        constraint,
        constraintOk: constraint ? true : undefined,
      };
      const rejected = tried.length > 0 ? tried : undefined;
      if (allows(source, finalValue, context)) return { source: "fallback_pool", finalValue, ...how, tried: rejected };
      tried.push(finalValue);
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      lastError = `; one entry failed: ${thrown.message}`;
    }
  }
  const why = constraint
    ? `no value satisfies the constraint ${constraint} (tried ${showValue(tried)})`
    : "the pool has no usable value";
  throw problem("pool-exhausted", why + lastError);
}

function fromLiteral(source: BoundSource, context: Context): Found {
  const { value: rawValue, constraint } = source;
  const hasPool = source.pool !== undefined || source.poolRef !== undefined;
  if (rawValue === undefined) return hasPool ? fromPool(source, context, []) : { source: "optional_skip" };
  const finalValue = source.raw
    ? rawValue
    : expand(asWritten(rawValue, spanOf(source, "value"), context.input), context.scope);
  const expression = !source.raw && typeof rawValue === "string" && rawValue.includes("{{") ? rawValue : undefined;
  const origin = expression
    ? "expression"
    : source.layer
    ? "layer"
    : source.inherited
    ? "graph_default"
    : "plan_default";
  const constraintOk = constraint ? allows(source, finalValue, context) : undefined;
  if (constraintOk !== false) return { source: origin, rawValue, finalValue, expression, constraint, constraintOk };
  if (hasPool) return fromPool(source, context, [finalValue]);
  if (context.input.optional) return { source: "optional_skip", rawValue, constraint, constraintOk };
  throw problem("constraint-failed", `${showValue(finalValue)} does not satisfy the constraint ${constraint}`);
}

function find(source: BoundSource, context: Context): Found {
  const { scope, picks, input } = context;
  if (source.fromSelection !== undefined) return picks.named(source.fromSelection, input.name);
  if (source.fromResolved !== undefined) {
    return {
      source: "from_resolved",
      fromInput: source.fromResolved,
      finalValue: own(scope.inputs, source.fromResolved),
    };
  }
  if (source.fromInput !== undefined) {
    const [fromStep, fromInput] = splitReference(source.fromInput);
    return {
      source: "from_input",
      fromStep,
      fromInput,
      finalValue: own(scope.states.get(fromStep)?.inputs, fromInput),
    };
  }
  if (source.from === undefined) return fromLiteral(source, context);
  const [fromStep, fromOutput] = splitReference(source.from);
  if (input.optional && scope.findOutput(fromStep, fromOutput) === undefined) {
    return { source: "optional_skip", fromStep, fromOutput };
  }
  if (source.select) return picks.inline(source.from, source.select, input.name);
  return { source: "plan_from", fromStep, fromOutput, finalValue: scope.output(fromStep, fromOutput) };
}

function resolveInput(source: BoundSource | undefined, context: Context, mayLack: boolean): Found {
  const { name, type, optional } = context.input;
  const found: Found = source ? find(source, context) : { source: "optional_skip" };
  if (found.finalValue === undefined && !optional && !mayLack && !source?.leftOut) {
    throw problem(
      "missing-input",
      `required input "${name}" has no value${source && isEmpty(source) ? " (empty step value)" : ""}`,
    );
  }
  if (source?.raw || found.finalValue === undefined) return found;
  found.finalValue = found.finalValue === null ? undefined : coerce(found.finalValue, type);
  return found;
}

/** Fills `scope.inputs`. `overrides` are applied last. Throws a `Problem` at the first input that fails. */
export function resolveInputs(
  planned: PlannedStep,
  node: GraphNode,
  scope: StepScope,
  overrides: JsonObject,
  domain?: Domain,
): void {
  const { inputs, step: { record } } = scope;
  scope.drawsAs = planned.copyOf ?? planned.id;
  const picks = new Picks(scope, planned.selections);
  const resolutions: Resolution[] = [];
  if (node.inputs.length > 0) {
    record.inputs = inputs;
    record.resolutions = resolutions;
  }
  for (const input of node.inputs) {
    const inputName = input.name;
    const source = planned.values[inputName];
    try {
      const found = resolveInput(
        source,
        { scope, picks, domain, input },
        Boolean(planned.rawBody) || inputName in overrides,
      );
      if (found.finalValue !== undefined) inputs[inputName] = found.finalValue;
      resolutions.push({ inputName, layer: source?.layer, ...found });
    } catch (cause) {
      if (!(cause instanceof Problem)) throw cause;
      resolutions.push({ inputName, source: "error", error: messageOf(cause) });
      const message = cause.code === "missing-input"
        ? cause.message
        : `resolving input "${inputName}": ${cause.message}`;
      throw problem(cause.code, message, { span: spanOf(source), cause });
    }
  }
  for (const inputName in overrides) {
    const input = inputOf(node, inputName);
    const rawValue = overrides[inputName];
    (record.inputs ??= inputs)[inputName] = input ? coerce(rawValue, input.type) : rawValue;
    const at = input ? node.inputs.indexOf(input) : resolutions.length;
    resolutions[at] = { inputName, source: "override_value", rawValue, finalValue: inputs[inputName] };
  }
}
