/** Resolves a step's inputs, in the order that its node declares them, and records where each came from. */
import { Problem, problem } from "../../../core/diagnostic.ts";
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import { originOf, spanOf } from "../../../core/shape/mod.ts";
import { showValue } from "../../../core/text.ts";
import { entryOf, type YamlNode } from "../../../core/yaml/node.ts";
import { holds } from "../../../expr/evaluate.ts";
import { parsePlainPredicate, parseText, solePlaceholder } from "../../../expr/parse.ts";
import { dataScope } from "../../../expr/scope.ts";
import type { Resolution } from "../../../run/record.ts";
import { ANY_TYPE } from "../compose/bind.ts";
import type { BoundSource, PlannedStep } from "../compose/plan.ts";
import type { Domain } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import { asDeclaredText, asWritten, coerce } from "../format/types.ts";
import { isEmpty, splitReference, type ValueSource, writtenNode } from "../format/value.ts";
import { poolFor } from "../project/files.ts";
import { inputOf } from "../project/graph.ts";
import { Picks } from "./picks.ts";
import type { StepScope } from "./scope.ts";

interface Resolving {
  scope: StepScope;
  picks: Picks;
  domain?: Domain;
  input: Input;
}

/** A value, if one was found, with the story of how. */
type Found = Omit<Resolution, "inputName">;

function allows({ constraint }: BoundSource, value: Json, { scope }: Resolving): boolean {
  return !constraint || holds(parsePlainPredicate(constraint), dataScope({ ...scope.inputs, value }));
}

/** A value as the plan writes it, with its placeholders filled in. */
function written(value: Json, node: YamlNode | undefined, { scope, input }: Resolving): Json {
  return scope.expand(input.type === ANY_TYPE ? value : asWritten(value, node, input.type));
}

function fromPool(source: BoundSource, context: Resolving, tried: Json[]): Found {
  const { scope, domain, input } = context;
  const { poolRef, constraint } = source;
  const pool = poolFor(domain, input.type, source) ?? [];
  const poolNode = writtenNode(source, "pool");
  const inOrder = source.poolStrategy === "sequential" || pool.length < 2;
  const order = inOrder ? pool.keys() : scope.random(input.name).shuffled([...pool.keys()]);
  let lastError = "";
  for (const poolIndex of order) {
    try {
      const finalValue = written(
        pool[poolIndex],
        poolNode?.kind === "list" ? poolNode.items[poolIndex] : undefined,
        context,
      );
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

function fromLiteral(source: BoundSource, context: Resolving): Found {
  const { value: rawValue, constraint } = source;
  const hasPool = source.pool !== undefined || source.poolRef !== undefined;
  if (rawValue === undefined) return hasPool ? fromPool(source, context, []) : { source: "optional_skip" };
  const finalValue = source.raw ? rawValue : written(rawValue, writtenNode(source, "value"), context);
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

function find(source: BoundSource, context: Resolving): Found {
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
      finalValue: own(scope.state.steps.get(fromStep)?.inputs, fromInput),
    };
  }
  if (source.from === undefined) return fromLiteral(source, context);
  const [fromStep, fromOutput] = splitReference(source.from);
  if (input.optional && scope.findOutput(fromStep, fromOutput) === undefined) {
    return { source: "optional_skip", fromStep, fromOutput };
  }
  if (source.select) return picks.inline(source.from, source.select, input.name);
  return { source: "plan_from", fromStep, fromOutput, finalValue: scope.stepOutput(fromStep, fromOutput) };
}

/** In an inline request, one placeholder whose value is absent leaves its field out. */
function findUnlessAbsent(source: BoundSource, context: Resolving): Found {
  try {
    return find(source, context);
  } catch (thrown) {
    const sole = typeof source.value === "string" ? solePlaceholder(parseText(source.value).parts) : undefined;
    const isAbsent = thrown instanceof Problem && ["absent", "no-output"].includes(thrown.code);
    if (isAbsent && (sole?.kind === "output" || sole?.kind === "input")) return { source: "optional_skip" };
    throw thrown;
  }
}

function resolveInput(source: BoundSource | undefined, context: Resolving, mayLack: boolean): Found {
  const { name, type, optional } = context.input;
  const finder = optional && type === ANY_TYPE ? findUnlessAbsent : find;
  const found: Found = source ? finder(source, context) : { source: "optional_skip" };
  if (found.finalValue === undefined && !optional && !mayLack && !source?.leftOut) {
    const why = source && isEmpty(source) ? " (empty step value)" : "";
    throw problem("missing-input", `required input "${name}" has no value${why}`);
  }
  if (source?.raw || found.finalValue === undefined) return found;
  return { ...found, finalValue: coerce(found.finalValue, type) };
}

/** Fills `scope.inputs`. `overrides` are applied last. Throws a `Problem` at the first input that fails. */
export function resolveInputs(planned: PlannedStep, scope: StepScope, overrides: JsonObject, domain?: Domain): void {
  const { node } = planned;
  const { inputs, step: { record } } = scope;
  scope.drawsAs = planned.copyOf ?? record.stepId;
  const picks = new Picks(scope, planned.selections);
  const resolutions: Resolution[] = [];
  // A mutation may mean to send the wrong type.
  const convertsToText = node.template.request.json !== undefined && planned.mutation !== planned.id;
  if (node.inputs.length > 0) {
    record.inputs = inputs;
    record.resolutions = resolutions;
  }
  for (const input of node.inputs) {
    const inputName = input.name;
    const source = planned.values[inputName];
    try {
      const mayLack = planned.rawBody !== undefined || inputName in overrides;
      const found = resolveInput(source, { scope, picks, domain, input }, mayLack);
      if (found.finalValue !== undefined && convertsToText && !source?.raw) {
        found.finalValue = asDeclaredText(found.finalValue, input.type);
      }
      if (found.finalValue !== undefined) inputs[inputName] = found.finalValue;
      resolutions.push({ inputName, layer: source?.layer, ...found });
    } catch (cause) {
      if (!(cause instanceof Problem)) throw cause;
      resolutions.push({ inputName, source: "error", error: cause.message });
      const lead = cause.code === "missing-input" || planned.request ? "" : `resolving input "${inputName}": `;
      throw problem(cause.code, lead + cause.message, { span: spanOf(source), cause });
    }
  }
  for (const inputName in overrides) {
    const input = inputOf(node, inputName);
    const rawValue = overrides[inputName];
    const yaml = entryOf(originOf(overrides), inputName)?.value;
    inputs[inputName] = input ? coerce(asWritten(rawValue, yaml, input.type), input.type) : rawValue;
    record.inputs = inputs;
    const at = input ? node.inputs.indexOf(input) : resolutions.length;
    resolutions[at] = { inputName, source: "override_value", rawValue, finalValue: inputs[inputName] };
  }
}

/** The value of a source that a cleanup writes. It is read when the step that it undoes is accepted. */
export function cleanupValue(source: ValueSource, input: Input, scope: StepScope): Json | undefined {
  return find(source, { scope, picks: new Picks(scope), input }).finalValue;
}
