/** Checks that whatever a step reads from another step is there to be read. */
import type { Span } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { Plan, PlannedStep } from "../compose/plan.ts";
import { type Reference, referencesOf, referenceSpan } from "../compose/references.ts";
import type { Output } from "../format/node.ts";
import { splitReference } from "../format/value.ts";
import { namesIn, parsePredicate } from "../language/predicate.ts";
import { elementType } from "../language/values.ts";
import { type Graph, inputOf, namesOf, outputOf } from "../project/graph.ts";
import type { Findings } from "./findings.ts";

class Checker {
  #main: Map<string, PlannedStep>;

  constructor(readonly graph: Graph, readonly plan: Plan, readonly found: Findings) {
    this.#main = new Map(plan.steps.map((step) => [step.id, step]));
  }

  check(step: PlannedStep): void {
    const references = referencesOf(step);
    for (const reference of references) this.#checkReference(step, reference);
    step.dependsOn.forEach((id, index) => {
      if (this.#main.has(id) || references.some((reference) => reference.step === id)) return;
      this.found.unknown("step", `dependsOn: no step "${id}"`, id, this.#main.keys(), spanOf(step.dependsOn, index));
    });
    for (const selection of Object.values(step.selections ?? {})) {
      const names = selection.filter ? namesIn(parsePredicate(selection.filter)) : [];
      for (const name of names) this.#checkField(selection.from, splitReference(name)[0], spanOf(selection, "filter"));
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
      if (selection) this.#checkField(selection.from, field, span);
      else {this.found.unknown(
          "selection",
          `the step has no selection "${name}"`,
          name,
          Object.keys(step.selections ?? {}),
          span,
        );}
    }
  }

  #output(id: string, name: string): Output | undefined {
    const step = this.#main.get(id);
    return step && outputOf(this.graph.nodes[step.node], name);
  }

  /** Where a list declares its element fields, an undotted field must be one of them. */
  #checkField(list: string, field: string | undefined, span: Span | undefined): void {
    const declared = namesOf(this.#output(...splitReference(list))?.elementFields ?? []);
    if (!field || field.includes(".") || declared.length === 0 || declared.includes(field)) return;
    this.found.unknown("field", `the elements of ${list} have no field "${field}"`, field, declared, span);
  }

  #checkReference(step: PlannedStep, reference: Reference): void {
    const { step: id, name, kind, into } = reference;
    const { found } = this;
    const span = referenceSpan(reference);
    const text = `${id}.${name}`;
    const complain = (message: string): void => found.error("invalid-reference", message, span);
    const producer = this.#main.get(id);
    if (name === "") return complain(`"${id}" must be written step.${kind === "input" ? "input" : "output"}`);
    if (id === step.id) {
      return complain(`"${text}" reads the step's own ${kind === "input" ? "input; use fromResolved" : "output"}`);
    }
    if (!producer) {
      if (this.plan.verification.some((one) => one.id === id)) return complain(`"${text}" reads a verification step`);
      const runner = this.plan.steps.find(({ node }) => node === id);
      if (runner) return complain(`"${text}": no step "${id}"; that node runs as the step "${runner.id}"`);
      return found.unknown("step", `"${text}": no step "${id}"`, id, this.#main.keys(), span);
    }
    const node = this.graph.nodes[producer.node];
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
    const isList = elementType(output.type) !== undefined;
    if (kind === "list" && !isList) complain(`cannot select from "${text}": its type ${output.type} is not a list`);
    if (kind === "expression" && isList) {
      complain(`{{${text}}} is a list; an expression reads single values, so use from`);
    }
    const input = into && !step.values[into].inherited ? inputOf(this.graph.nodes[step.node], into) : undefined;
    if (output.optional && input && !input.optional) {
      found.warn("optional-source", `required input "${into}" takes the optional output ${text}`, span);
    }
  }
}

export function checkReferences(graph: Graph, plan: Plan, found: Findings): void {
  const checker = new Checker(graph, plan, found);
  for (const step of [...plan.steps, ...plan.verification]) checker.check(step);
}
