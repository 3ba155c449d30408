/** Checks that whatever a step reads from another step is there to be read. */
import type { Span } from "../../../core/diagnostic.ts";
import { mapValues, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import { entryOf } from "../../../core/yaml/node.ts";
import { parsePredicate } from "../../../expr/parse.ts";
import { fieldsReadBy } from "../../../expr/reads.ts";
import { ANY_TYPE } from "../compose/bind.ts";
import { namingOf } from "../compose/names.ts";
import { allSteps, type Plan, type PlannedStep } from "../compose/plan.ts";
import { type Reference, referencesOf } from "../compose/references.ts";
import type { Output } from "../format/node.ts";
import type { ProblemList } from "../format/problems.ts";
import { elementType } from "../format/types.ts";
import { splitReference } from "../format/value.ts";
import { inputOf, namesOf, outputOf } from "../project/graph.ts";

class ReferenceChecker {
  #main: Map<string, PlannedStep>;

  constructor(readonly plan: Plan, readonly hasRow: boolean, readonly found: ProblemList) {
    this.#main = new Map(plan.steps.map((step) => [step.id, step]));
  }

  /** The plan's `outputs` read steps as a step's checks do. */
  checkOutputs(): void {
    const { outputs = {} } = this.plan.loaded;
    const save = mapValues(outputs, (value, name) => withOrigin({ value }, entryOf(originOf(outputs), name)?.value));
    const naming = namingOf(this.plan.loaded, this.hasRow, {}, this.#main);
    for (const reference of referencesOf({ save }, naming)) this.#checkReference(undefined, reference);
  }

  check(step: PlannedStep): void {
    const references = referencesOf(step, namingOf(this.plan.loaded, this.hasRow, step, this.#main));
    for (const reference of references) this.#checkReference(step, reference);
    step.dependsOn.forEach((id, index) => {
      if (this.#main.has(id) || id === step.via || references.some((reference) => reference.step === id)) return;
      this.found.unknown("step", `dependsOn: no step "${id}"`, id, this.#main.keys(), spanOf(step.dependsOn, index));
    });
    for (const selection of Object.values(step.selections ?? {})) {
      const names = selection.filter ? fieldsReadBy(parsePredicate(selection.filter)) : [];
      for (const name of names) this.#checkField(selection.from, name, spanOf(selection, "filter"));
      this.#checkField(selection.from, selection.sortField, spanOf(selection, "sortField"));
    }
    for (const source of Object.values(step.values)) {
      if (source.from && source.select) {
        this.#checkField(source.from, source.select.sortField, spanOf(source.select, "sortField"));
      }
      if (source.fromSelection === undefined) continue;
      const [name, field] = splitReference(source.fromSelection);
      const span = spanOf(source, "fromSelection");
      const selection = step.selections?.[name];
      const known = Object.keys(step.selections ?? {});
      if (selection) this.#checkField(selection.from, field, span);
      else this.found.unknown("selection", `the step has no selection "${name}"`, name, known, span);
    }
  }

  #output(id: string, name: string): Output | undefined {
    const step = this.#main.get(id);
    return step && outputOf(step.node, name);
  }

  /** Where a list declares its element fields, an undotted field must be one of them. */
  #checkField(list: string, field: string | undefined, span: Span | undefined): void {
    const declared = namesOf(this.#output(...splitReference(list))?.elementFields ?? []);
    if (!field || field.includes(".") || declared.length === 0 || declared.includes(field)) return;
    this.found.unknown("field", `the elements of ${list} have no field "${field}"`, field, declared, span);
  }

  #checkReference(step: PlannedStep | undefined, reference: Reference): void {
    const { step: id, name, kind, into } = reference;
    const { found } = this;
    const span = reference.span();
    const text = name ? `${id}.${name}` : id;
    const complain = (message: string): void => found.error("invalid-reference", message, span);
    const producer = this.#main.get(id);
    if (name === "") return complain(`"${id}" must be written step.${kind === "input" ? "input" : "output"}`);
    if (id === step?.id) {
      return complain(`"${text}" reads the step's own ${kind === "input" ? "input; use fromResolved" : "output"}`);
    }
    if (!producer) {
      if (this.plan.verification.some((one) => one.id === id)) return complain(`"${text}" reads a verification step`);
      const runner = this.plan.steps.find(({ node }) => node.name === id);
      if (runner) return complain(`"${text}": no step "${id}"; that node runs as the step "${runner.id}"`);
      return found.unknown("step", `"${text}": no step "${id}"`, id, this.#main.keys(), span);
    }
    const { node } = producer;
    if (name === undefined) return;
    if (kind === "input") {
      if (!inputOf(node, name)) {
        found.unknown("input", `"${text}": ${node.name} has no input "${name}"`, name, namesOf(node.inputs), span);
      }
      return;
    }
    const output = outputOf(node, name);
    if (!output) {
      return found.unknown(
        "output",
        `"${text}": ${node.name} has no output "${name}"`,
        name,
        namesOf(node.outputs),
        span,
      );
    }
    if (producer.expectFailure) {
      return complain(`"${text}" reads a step that is expected to fail, which stores no outputs`);
    }
    const mayBeList = elementType(output.type) !== undefined || output.type === ANY_TYPE || producer.each !== undefined;
    if (kind === "list" && !mayBeList) complain(`cannot select from "${text}": its type ${output.type} is not a list`);
    const input = step && into && !step.values[into].inherited ? inputOf(step.node, into) : undefined;
    if (output.optional && input && !input.optional) {
      found.warn("optional-source", `required input "${into}" takes the optional output ${text}`, span);
    }
  }
}

export function checkReferences(plan: Plan, hasRow: boolean, found: ProblemList): void {
  const checker = new ReferenceChecker(plan, hasRow, found);
  for (const step of allSteps(plan)) checker.check(step);
  checker.checkOutputs();
}
