/** Writes a contract as ACL. */
import { blockText, type WrittenBlock } from "../syntax/write.ts";
import { type Contract, type ContractElement, STATE_ATTRIBUTES, TEXT_ATTRIBUTES } from "./model.ts";

function elementBlock(element: ContractElement): WrittenBlock {
  const keys = [...TEXT_ATTRIBUTES, "required", ...STATE_ATTRIBUTES, "parent", "severity"] as const;
  return {
    name: "element",
    label: element.id,
    attributes: Object.fromEntries(keys.map((key) => [key, element[key]])),
    blocks: element.citations.map(({ id, ...attributes }) => ({ name: "citation", label: id, attributes })),
  };
}

export function contractText({ name, version, context, provenance, variants }: Contract): string {
  const blocks: WrittenBlock[] = [
    { name: "context", attributes: { ...context } },
    ...provenance.map(({ id, ...attributes }) => ({ name: "provenance", label: id, attributes })),
    ...variants.map(({ id, elements, ...attributes }) => {
      return { name: "variant", label: id, attributes, blocks: elements.map(elementBlock) };
    }),
  ];
  return blockText({ name: "surface_contract", label: name, attributes: { version }, blocks });
}
