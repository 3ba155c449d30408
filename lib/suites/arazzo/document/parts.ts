/** Compiles what steps and workflows share: parameters, actions and outputs, with components put in their place. */
import type { Span } from "../../../core/diagnostic.ts";
import { originOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf, type YamlNode } from "../../../core/yaml/node.ts";
import { Compiler } from "../expression/compiler.ts";
import { compileCriterion } from "../expression/criterion.ts";
import type { Action, Description, Output, Parameter, WorkflowReference } from "./model.ts";
import type { Reusable, WrittenAction, WrittenParameter } from "./shapes.ts";

export const KEY = /^[a-zA-Z0-9._-]+$/;

/** The node under a key of a decoded object. */
export function nodeOf(written: object, key: string): YamlNode | undefined {
  return entryOf(originOf(written), key)?.value;
}

/** A step's header overrides the workflow's whatever the case of its name. */
export function identityOf({ name, in: location }: Parameter): string {
  return `${location} ${location === "header" ? name.toLowerCase() : name}`;
}

export class Parts extends Compiler {
  constructor(readonly description: Description) {
    super(description.problems);
  }

  /** Reports each item whose key an earlier one has. */
  unique<T>(items: readonly T[], noun: string, keyOf: (item: T) => string, at: (item: T) => Span | undefined): void {
    const seen = new Set<string>();
    for (const item of items) {
      const key = keyOf(item);
      if (seen.has(key)) this.error("duplicate-identifier", `duplicate ${noun} "${key}"`, at(item));
      seen.add(key);
    }
  }

  /** Reports a list that is written but empty. */
  filled(written: object, key: string): void {
    const node = nodeOf(written, key);
    if (node?.kind !== "list" || node.items.length > 0) return;
    this.error("missing-required-field", `${key} must have at least one entry`, spanOf(written, key));
  }

  source(name: string, span?: Span): string {
    const { sources } = this.description;
    const hint = () => suggestion(name, sources.keys(), "sources");
    if (!sources.has(name)) this.error("invalid-reference", `unknown source description "${name}"${hint()}`, span);
    return name;
  }

  /** A workflow of this document, or `$sourceDescriptions.NAME.ID`. Redocly writes `.workflows` before the id. */
  workflow(text: string, span?: Span): WorkflowReference {
    const foreign = /^\$sourceDescriptions\.([^.]+)\.(?:workflows\.)?(.+)$/.exec(text);
    if (foreign) return { source: this.source(foreign[1], span), id: foreign[2], span };
    const { workflows } = this.description;
    const id = workflows.has(text) ? text : text.replace(/^\$workflows\./, "");
    const hint = () => suggestion(id, workflows.keys(), "workflows");
    if (!workflows.has(id)) this.error("invalid-reference", `unknown workflow "${id}"${hint()}`, span);
    return { id, span, workflow: workflows.get(id) };
  }

  #component<T extends object>(written: T | Reusable, kind: "parameters" | "successActions" | "failureActions") {
    if (!("reference" in written)) return written;
    const all = (this.description.document.components?.[kind] ?? {}) as Record<string, T | undefined>;
    const prefix = `$components.${kind}.`;
    const name = written.reference.slice(prefix.length);
    // One that is there but broken has been reported already.
    if (written.reference.startsWith(prefix) && Object.hasOwn(all, name)) return all[name];
    const hint = suggestion(written.reference, Object.keys(all).map((name) => prefix + name), kind);
    this.error("unknown-component", `unknown component "${written.reference}"${hint}`, spanOf(written, "reference"));
  }

  parameters(list: readonly (WrittenParameter | Reusable)[] = []): Parameter[] {
    const parameters = list.flatMap((item): Parameter[] => {
      const written = this.#component<WrittenParameter>(item, "parameters");
      if (!written) return [];
      const value = this.value(nodeOf(item, "value") ?? nodeOf(written, "value")!);
      return [{ name: written.name, in: written.in, value, span: spanOf(item, "name" in item ? "name" : "reference") }];
    });
    if (parameters.length > 1) {
      this.unique(parameters, "parameter", (each) => identityOf(each).replace("undefined ", ""), (each) => each.span);
    }
    return parameters;
  }

  actions(list: readonly (WrittenAction | Reusable)[] = [], kind: "successActions" | "failureActions"): Action[] {
    if (list.length === 0) return [];
    const actions = list.map((item) => this.#component<WrittenAction>(item, kind)).filter((found) =>
      found !== undefined
    );
    this.unique(actions, "action", (action) => action.name, (action) => spanOf(action, "name"));
    return actions.map((written) => this.#action(written));
  }

  #action(written: WrittenAction): Action {
    const { name, type, stepId, workflowId, retryAfter = 0, retryLimit = 1 } = written;
    const span = spanOf(written, "name");
    const targets = [stepId, workflowId].filter((target) => target !== undefined).length;
    if (type !== "end" && (targets === 2 || (targets === 0 && type === "goto"))) {
      this.error("invalid-step-target", `the action "${name}" needs a stepId or a workflowId, and not both`, span);
    }
    for (const key of ["retryAfter", "retryLimit"] as const) {
      if (type === "retry" || written[key] === undefined) continue;
      this.warn("invalid-retry-field", `${key} has no effect in an action of type ${type}`, spanOf(written, key));
    }
    const parameters = this.parameters(written.parameters);
    for (const parameter of parameters.filter((each) => each.in || workflowId === undefined)) {
      const message = 'the parameters of an action are inputs for its workflowId, and take no "in"';
      this.error("invalid-parameter-location", message, parameter.span);
    }
    const criteria = (written.criteria ?? []).map((criterion) => compileCriterion(criterion, this));
    const action = { name, type, parameters, retryAfter, retryLimit, criteria, span };
    if (type === "end") return action;
    if (workflowId === undefined) return { ...action, stepId };
    return { ...action, call: this.workflow(workflowId, spanOf(written, "workflowId")) };
  }

  outputs(written: object | undefined): Output[] {
    const node = originOf(written);
    return (node?.kind === "map" ? node.entries : []).map(({ key, value }) => {
      if (!KEY.test(key.text)) {
        this.error("invalid-identifier", `the output name "${key.text}" may hold only letters, digits and . _ -`, key);
      }
      const embeds = value.kind === "scalar" && value.text.includes("{$");
      const compiled = value.kind !== "scalar"
        ? this.selector(value)
        : embeds
        ? this.value(value)
        : this.expression(value.text, value);
      return { name: key.text, value: compiled, span: key };
    });
  }
}
