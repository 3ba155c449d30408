/** Checks one step against its node. */
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { shorten } from "../../../core/text.ts";
import { isMarker } from "../compose/autowire.ts";
import { ANY_TYPE } from "../compose/bind.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { expectsSuccess } from "../format/assertion.ts";
import { isOutputName } from "../format/controls.ts";
import type { ProblemList } from "../format/problems.ts";
import { elementType } from "../format/types.ts";
import { splitReference } from "../format/value.ts";
import type { BoundNode } from "../project/bound.ts";
import { type GraphNode, inputOf, namesOf, outputOf } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { checkUploads } from "./named_files.ts";
import { checkSelect, checkSource } from "./source.ts";
import { checkPlaceholders } from "./templates.ts";

function checkValues(
  { domain }: Project,
  step: PlannedStep,
  node: GraphNode,
  allowUnfed: boolean,
  found: ProblemList,
): void {
  for (const name in step.values) {
    const source = step.values[name];
    const input = inputOf(node, name);
    if (!input) {
      const span = keySpanOf(step.values, name);
      found.unknown(
        "input",
        `${node.name} has no input "${name}"`,
        name,
        namesOf(node.inputs),
        step.mutation ? spanOf(source) : span,
      );
    } else if (!isMarker(source)) {
      checkSource(source, { node, input, domain, mayMisfit: step.expectFailure !== undefined }, found);
      if (source.select && !source.from) {
        found.error("invalid-selection", "select needs from", spanOf(source, "select"));
      }
    } else if (!allowUnfed) {
      const advice = "in a recipe, add a step that produces it or give it a value in overrides; a full plan uses from";
      found.error(
        "unfed-autowire",
        `step "${step.id}": nothing feeds the ${source.value} of input "${name}"`,
        spanOf(source),
        advice,
      );
    }
  }
  for (const { name, optional } of allowUnfed ? [] : node.inputs) {
    if (optional || name in step.values || step.rawBody !== undefined) continue;
    const message = `step "${step.id}": required input "${name}" has no plan value`;
    found.error(
      "missing-input",
      message,
      spanOf(step, "node"),
      "give it a value in the step, or a default in the graph",
    );
  }
}

function checkRepeat({ repeat }: PlannedStep, node: BoundNode, found: ProblemList): void {
  if (!repeat) return;
  const complain = (key: string, message: string): void => found.error("invalid-repeat", message, spanOf(repeat, key));
  if (node.pairing) {
    found.error("invalid-repeat", `${node.name} has a cleanup pairing, so it cannot repeat`, spanOf(repeat));
  }
  const { next = {}, collect = [] } = repeat;
  const cursors = Object.values(next).filter(isOutputName).map((name) => ({ key: "next", name }));
  for (const { key, name } of [...cursors, ...collect.map((name) => ({ key: "collect", name }))]) {
    const type = outputOf(node, name)?.type;
    if (!type) {
      found.unknown("output", `${node.name} has no output "${name}"`, name, namesOf(node.outputs), spanOf(repeat, key));
    } else if (key === "collect" && !elementType(type) && !["integer", "float", "number", ANY_TYPE].includes(type)) {
      complain(key, `collect gathers lists and numbers, but "${name}" is ${type}`);
    }
  }
  for (const name of Object.keys(next).filter((one) => !inputOf(node, one))) {
    found.unknown("input", `${node.name} has no input "${name}"`, name, namesOf(node.inputs), keySpanOf(next, name));
  }
}

function checkAssertions(step: PlannedStep, node: BoundNode, found: ProblemList): void {
  const assertions = step.assertions?.mechanical ?? [];
  const mayBeRefused = step.expectFailure || assertions.some((one) => one.type === "status" && !expectsSuccess(one));
  const readsOutputs = !mayBeRefused && !node.template.response?.transform;
  for (const assertion of assertions) {
    const { type, expect, path = "", raw } = assertion;
    if (step.expectFailure && expectsSuccess(assertion)) {
      found.error(
        "invalid-assertion",
        `a step with expectFailure cannot also expect status ${expect}`,
        spanOf(assertion, "expect"),
      );
    }
    if (type === "schema" && !node.oas?.operationId && !node.isInline) {
      const message = `the schema assertion has nothing to check against: ${node.name} is linked to no operation`;
      found.error("invalid-assertion", message, spanOf(assertion), "give the node oas: {operationId: …} in the graph");
    }
    // A misspelt output is always absent, so this assertion would pass whatever the API did.
    if (type !== "fieldAbsent" || raw || !readsOutputs) continue;
    const [name] = splitReference(path.replace(/^\$\./, ""));
    if (/^\w+$/.test(name) && !outputOf(node, name)) {
      const message = `fieldAbsent reads outputs, and ${node.name} has no output "${name}"${
        suggestion(name, namesOf(node.outputs))
      }`;
      found.error("vacuous-assertion", message, spanOf(assertion, "path"), "add raw: true to check the response body");
    }
  }
}

function checkFuzz({ fuzz }: PlannedStep, node: GraphNode, found: ProblemList): void {
  if (!fuzz) return;
  const named = [
    ...fuzz.inputs?.map((name) => ({ name, span: spanOf(fuzz, "inputs") })) ?? [],
    ...fuzz.pinned?.flatMap((one) =>
      [one.input ?? [], Object.keys(one.values ?? {})].flat().map((name) => ({ name, span: spanOf(one) }))
    ) ?? [],
  ];
  for (const { name, span } of named.filter((one) => !inputOf(node, one.name))) {
    found.unknown("input", `fuzz: ${node.name} has no input "${name}"`, name, namesOf(node.inputs), span);
  }
}

function checkOwnCleanup({ node: { pairing } }: PlannedStep, found: ProblemList): void {
  const values = pairing?.written?.values;
  if (!pairing || !values) return;
  for (const name of Object.keys(values).filter((one) => !inputOf(pairing.node, one))) {
    const message = `${pairing.node.name} has no input "${name}"`;
    found.unknown("input", message, name, namesOf(pairing.node.inputs), keySpanOf(values, name));
  }
}

export function checkStep(project: Project, step: PlannedStep, allowUnfed: boolean, found: ProblemList): void {
  const { node } = step;
  checkValues(project, step, node, allowUnfed, found);
  for (const name in step.selections) checkSelect(step.selections[name], found);
  checkRepeat(step, node, found);
  checkAssertions(step, node, found);
  checkFuzz(step, node, found);
  checkOwnCleanup(step, found);
  for (const [index, todo] of step.todo?.entries() ?? []) {
    found.warn(
      "todo",
      `step "${step.id}" has a todo: ${shorten(todo.split("\n")[0], 200)}`,
      spanOf(step.todo, index) ?? spanOf(step, "todo"),
    );
  }
  if (step.request) found.all.push(...checkPlaceholders(node, node.template), ...checkUploads(node.template));
}
