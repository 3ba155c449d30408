/** Checks that a node and its template agree. */
import type { Diagnostic } from "../../../core/diagnostic.ts";
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { nearest, suggestion } from "../../../core/suggest.ts";
import { solePlaceholder } from "../../../expr/parse.ts";
import { inputUses } from "../../../expr/template.ts";
import { ProblemList } from "../format/problems.ts";
import { type Template, textsOf } from "../format/template.ts";
import { type GraphNode, inputOf, namesOf, outputOf } from "../project/graph.ts";
import type { Project } from "../project/project.ts";

function checkProtocol(node: GraphNode, { protocol, request, adapter }: Template, found: ProblemList): void {
  const declared = node.proto && `${node.proto.service}/${node.proto.method}`;
  const complain = (message: string): void =>
    found.error("protocol-mismatch", message, spanOf(node, declared ? "proto" : "adapter"));
  if (declared && protocol !== "grpc") {
    complain(`${node.name} has proto, but its template "${adapter}" is not protocol: grpc`);
  } else if (declared && declared !== request.rpc?.replace(/^\//, "")) {
    complain(`${node.name} names ${declared}, but its template calls ${request.rpc}`);
  } else if (node.oas && protocol === "grpc") {
    complain(`${node.name} has oas, but its template "${adapter}" is for gRPC`);
  }
}

function checkOutputs(node: GraphNode, { adapter, response = {} }: Template, found: ProblemList): void {
  const { extract = {}, transform } = response;
  for (const output of node.outputs) {
    const isExtracted = Object.hasOwn(extract, output.name);
    const span = spanOf(output, "name");
    if (isExtracted && output.fromInput) {
      found.error(
        "output-mismatch",
        `output "${output.name}" of ${node.name} has fromInput, but its template extracts it too`,
        span,
      );
    } else if (!isExtracted && !output.fromInput && !output.optional && !transform) {
      const message =
        `${node.name} declares the output "${output.name}", but the template "${adapter}" does not extract it`;
      found.error("output-mismatch", message + suggestion(output.name, Object.keys(extract)), span);
    }
  }
  for (const [name, { fields }] of Object.entries(extract)) {
    const output = outputOf(node, name);
    const span = keySpanOf(extract, name);
    if (!output) {
      found.unknown(
        "output",
        `the template extracts "${name}", which ${node.name} does not declare`,
        name,
        namesOf(node.outputs),
        span,
      );
    }
    if (!fields || !output?.elementFields) continue;
    const declared = namesOf(output.elementFields);
    for (const field of Object.keys(fields).filter((one) => !declared.includes(one))) {
      found.unknown(
        "field",
        `"${field}" is not among the elementFields of ${node.name}.${name}`,
        field,
        declared,
        keySpanOf(fields, field),
      );
    }
    for (const field of transform ? [] : declared.filter((one) => !(one in fields))) {
      found.error(
        "output-mismatch",
        `the fields of "${name}" leave out the element field "${field}" of ${node.name}`,
        span,
      );
    }
  }
}

/** What a run needs of a node: a template, for the same protocol, that gives its outputs. */
export function checkAdapter(project: Project, node: GraphNode): Diagnostic[] {
  const found = new ProblemList();
  const template = project.templates.get(node.adapter);
  if (template) {
    checkProtocol(node, template, found);
    checkOutputs(node, template, found);
    checkMisspelt(node, template, found);
  } else {
    const hint = suggestion(node.adapter, project.templates.keys());
    const advice = `a file in the templates folder must say adapter: ${node.adapter}`;
    found.error("unknown-adapter", `adapter "${node.adapter}" not found${hint}`, spanOf(node, "adapter"), advice);
  }
  return found.all;
}

/** A placeholder that may be left out, and that names no input but nearly names one, would drop that input unnoticed. */
function checkMisspelt(node: GraphNode, template: Template, found: ProblemList): void {
  const uses = textsOf(template).flatMap(({ key, text }) => inputUses(text.parts).map(({ name }) => ({ key, name })));
  const unused = namesOf(node.inputs).filter((name) => !uses.some((use) => use.name === name));
  for (const { key, name } of unused.length > 0 ? uses : []) {
    const meant = inputOf(node, name) ? undefined : nearest(name, unused);
    if (meant === undefined || name.length < 3) continue;
    const message = `{{${name}}} in the ${key} is not an input of ${node.name} (did you mean "${meant}"?)`;
    found.error("unknown-input", message, spanOf(template.request, key));
  }
}

/** Placeholders that no input fills, and optional inputs whose absence would fail the request. */
export function checkPlaceholders(node: GraphNode, template: Template): Diagnostic[] {
  const found = new ProblemList();
  for (const { key, text, isField } of textsOf(template)) {
    const mayVanish = isField && solePlaceholder(text.parts) !== undefined;
    for (const { name, as, guarded } of inputUses(text.parts)) {
      const input = inputOf(node, name);
      const span = spanOf(template.request, key);
      if (guarded || mayVanish || as === "gate") continue;
      if (!input) {
        const message = `{{${name}}} in the ${key} is not an input of ${node.name}`;
        found.unknown("input", message, name, namesOf(node.inputs), span);
      } else if (input.optional && !input.default) {
        const message = `the optional input "${name}" of ${node.name} has no default, and the ${key} fails without it`;
        found.warn("unguarded-input", message, span, `wrap that part in {{?${name}}}…{{/${name}}}`);
      }
    }
  }
  return found.all;
}
