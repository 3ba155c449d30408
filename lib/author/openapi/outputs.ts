/** The outputs of an OpenAPI operation, and those that wiring adds. */
import { bodyKind, factsOf, type Operation, preferredMedia, type SpecNode } from "../../contract/openapi/mod.ts";
import { camelCase, wordsOf } from "../../contract/resources/mod.ts";
import { addOutput, firstParagraph, freeName, gjsonPath, type NodeDraft, type OutputDraft } from "../draft/model.ts";
import { graphType } from "./typing.ts";

function elementFields(list: SpecNode): OutputDraft["elementFields"] {
  const { type, items } = factsOf(list);
  const fields: NonNullable<OutputDraft["elementFields"]> = [];
  for (const [key, schema] of type === "array" && items ? factsOf(items).properties : []) {
    const name = freeName(fields, key, "field");
    if (key !== "") fields.push({ name, type: graphType(schema), path: name === key ? undefined : gjsonPath([key]) });
  }
  return fields.length > 0 ? fields : undefined;
}

/** The top-level properties of the successful response, or the whole of a list. */
export function addResponseOutputs(node: NodeDraft, operation: Operation): void {
  const media = operation.success?.status.startsWith("2") ? preferredMedia(operation.success.content) : undefined;
  if (!media || operation.method === "HEAD" || (bodyKind(media.type) !== "json" && media.type !== "*/*")) return;
  const facts = factsOf(media.schema);
  if (facts.type === "array") {
    const [verb, ...rest] = wordsOf(node.name);
    const name = verb === "list" && rest.length > 0 ? camelCase(...rest) : "items";
    addOutput(node, { name, type: graphType(media.schema), elementFields: elementFields(media.schema) }, "@this");
  }
  for (const [key, schema] of facts.properties) {
    const { writeOnly, description } = factsOf(schema);
    if (writeOnly || key === "" || node.outputs.some(({ name }) => name === key)) continue;
    const optional = facts.required.has(key) ? undefined : true;
    const output = { name: key, type: graphType(schema), description: firstParagraph(description), optional } as const;
    addOutput(
      node,
      { ...output, elementFields: elementFields(schema) },
      optional ? { path: gjsonPath([key]), optional } : gjsonPath([key]),
    );
  }
}
