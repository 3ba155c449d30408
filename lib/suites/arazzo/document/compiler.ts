/** Compiles what steps and workflows share: parameters, credentials, actions and outputs. */
import type { Span } from "../../../core/diagnostic.ts";
import { originOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf, toJson, type YamlEntry, type YamlNode } from "../../../core/yaml/node.ts";
import { Compiler, type Value } from "../expression/compiler.ts";
import { compileCriterion } from "../expression/criterion.ts";
import { resemblesExpression } from "../expression/syntax.ts";
import type { Reusable, WrittenAction, WrittenParameter, WrittenSecurity } from "../format/shapes.ts";
import type { Action, Description, Output, Parameter, Security, WorkflowReference } from "./model.ts";

/** What the name of an output or a component may be. */
export const KEY_PATTERN = /^[a-zA-Z0-9._-]+$/;

type ActionKind = "successActions" | "failureActions";

/** The node under a key of a decoded object. */
export function nodeOf(written: object, key: string): YamlNode | undefined {
  return entryOf(originOf(written), key)?.value;
}

function entriesOf(written: object | undefined): readonly YamlEntry[] {
  const node = originOf(written);
  return node?.kind === "map" ? node.entries : [];
}

/** Two parameters with the same identity are one. The case of a header's name does not count. */
export function identityOf({ name, in: location }: Pick<Parameter, "name" | "in">): string {
  if (location === undefined) return name;
  return `${location} ${location === "header" ? name.toLowerCase() : name}`;
}

export class DocumentCompiler extends Compiler {
  constructor(readonly description: Description) {
    super(description.problems);
  }

  /** Reports each item whose key an earlier one has. */
  checkUnique<T>(
    items: readonly T[],
    noun: string,
    keyOf: (item: T) => string,
    at: (item: T) => Span | undefined,
  ): void {
    const seen = new Set<string>();
    for (const item of items) {
      const key = keyOf(item);
      if (seen.has(key)) this.error("duplicate-identifier", `duplicate ${noun} "${key}"`, at(item));
      seen.add(key);
    }
  }

  /** Reports a list that is written but empty. */
  checkNotEmpty(written: object, key: string): void {
    const node = nodeOf(written, key);
    if (node?.kind !== "list" || node.items.length > 0) return;
    this.error("missing-required-field", `${key} must have at least one entry`, spanOf(written, key));
  }

  /** The value under a key of a decoded object. */
  valueUnder(written: object, key: string): Value {
    const node = nodeOf(written, key);
    return node ? this.value(node) : () => undefined;
  }

  /** Gives the name back, after checking that the document has such a source. */
  source(name: string, span?: Span): string {
    const { sources } = this.description;
    if (!sources.has(name)) {
      const hint = suggestion(name, sources.keys(), "sources");
      this.error("invalid-reference", `unknown source description "${name}"${hint}`, span);
    }
    return name;
  }

  /** A workflow of this document, or `$sourceDescriptions.NAME.ID`. Redocly writes `.workflows` before the id. */
  workflow(text: string, span?: Span): WorkflowReference {
    const { workflows, sources } = this.description;
    const foreign = /^(\$sourceDescriptions\.)?([^.]+)\.(?:workflows\.)?(.+)$/.exec(text);
    if (foreign && (foreign[1] || (sources.has(foreign[2]) && !workflows.has(text)))) {
      if (!foreign[1]) this.warnLoose(text, `$sourceDescriptions.${text}`, span, "invalid-reference");
      return { source: this.source(foreign[2], span), id: foreign[3], span };
    }
    const id = workflows.has(text) ? text : text.replace(/^\$workflows\./, "");
    if (!workflows.has(id)) {
      this.error("invalid-reference", `unknown workflow "${id}"${suggestion(id, workflows.keys(), "workflows")}`, span);
    }
    return { id, span, local: workflows.get(id) };
  }

  /** The item itself, or the component that it refers to. */
  #resolved<T extends object>(written: T | Reusable, kind: "parameters" | ActionKind): T | undefined {
    if (!("reference" in written)) return written;
    const components = (this.description.document.components?.[kind] ?? {}) as Record<string, T | undefined>;
    const prefix = `$components.${kind}.`;
    const name = written.reference.slice(prefix.length);
    // One that is there but broken has been reported already.
    if (written.reference.startsWith(prefix) && Object.hasOwn(components, name)) return components[name];
    const hint = suggestion(written.reference, Object.keys(components).map((known) => prefix + known), kind);
    this.error("unknown-component", `unknown component "${written.reference}"${hint}`, spanOf(written, "reference"));
    return undefined;
  }

  parameters(list: readonly (WrittenParameter | Reusable)[] = []): Parameter[] {
    const parameters = list.flatMap((item): Parameter[] => {
      const written = this.#resolved<WrittenParameter>(item, "parameters");
      if (!written) return [];
      return [{
        name: written.name,
        in: written.in,
        value: this.valueUnder("value" in item ? item : written, "value"),
        written: "value" in item ? item.value : written.value,
        allowReserved: item["x-allowReserved"] ?? written["x-allowReserved"],
        span: spanOf(item, "name" in item ? "name" : "reference"),
      }];
    });
    this.checkUnique(parameters, "parameter", identityOf, ({ span }) => span);
    return parameters;
  }

  security(list: readonly WrittenSecurity[] = []): Security[] {
    return list.map((written) => {
      const { scheme, schemeName, values: writtenValues } = written;
      const span = spanOf(written, scheme === undefined ? "schemeName" : "scheme");
      if ((scheme === undefined) === (schemeName === undefined)) {
        this.error(
          "missing-required-field",
          "an item of x-security needs a scheme or a schemeName, and not both",
          span,
        );
      }
      const values = new Map(entriesOf(written.values).map(({ key, value }) => [key.text, this.value(value)]));
      const qualified = /^\$sourceDescriptions\.([^.]+)\.(.+)$/.exec(schemeName ?? "");
      if (!qualified) return { scheme, schemeName, values, writtenValues, span };
      return { source: this.source(qualified[1], span), schemeName: qualified[2], values, writtenValues, span };
    });
  }

  actions(list: readonly (WrittenAction | Reusable)[] = [], kind: ActionKind): Action[] {
    const actions = list.flatMap((item) => this.#resolved<WrittenAction>(item, kind) ?? []);
    this.checkUnique(actions, "action", ({ name }) => name, (action) => spanOf(action, "name"));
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
    return { ...action, workflow: this.workflow(workflowId, spanOf(written, "workflowId")) };
  }

  outputs(written: object | undefined): Output[] {
    return entriesOf(written).map(({ key, value }) => {
      const rule = `the output name "${key.text}" may hold only letters, digits and . _ -`;
      if (!KEY_PATTERN.test(key.text.replaceAll(" ", "_"))) this.error("invalid-identifier", rule, key);
      else if (!KEY_PATTERN.test(key.text)) this.warn("invalid-identifier", rule, key);
      return { name: key.text, value: this.#outputValue(value), written: toJson(value), span: key };
    });
  }

  #outputValue(node: YamlNode): Value {
    if (node.kind !== "scalar") {
      if (entryOf(node, "selector") || entryOf(node, "context")) return this.selector(node);
      this.warnLoose("a structure as an output", "one output for each value", node);
      return this.value(node);
    }
    const { text } = node;
    if (/^\$[.[]/.test(text)) {
      this.warnLoose(text, `{context: $response.body, selector: ${JSON.stringify(text)}, type: jsonpath}`, node);
      return this.selection(this.expression("$response.body", node), { type: "jsonpath" }, text, node);
    }
    if (text.includes("{$")) return this.value(node);
    // What starts with `/` or `#` is a query that lacks its context, not a constant.
    if (resemblesExpression(text) || /^(?:[/#]|\$[A-Za-z]\w*\.)/.test(text)) return this.expression(text, node);
    this.warnLoose("a constant as an output", "a runtime expression", node);
    return this.value(node);
  }
}
