/** The guide for assistants. A test runs its examples, and its keys come from the shapes. */
import { keyTables } from "../../../core/shape/tables.ts";
import { FILE_KINDS } from "../format/kinds.ts";
import guide from "./primer.md" with { type: "text" };

export function primer(): string {
  const seen = new Set<object>();
  const tables = Object.values(FILE_KINDS).flatMap(({ shapes }) => shapes.flatMap((shape) => keyTables(shape, seen)));
  const blocks = tables.map(({ name, keys }) => {
    const lines = keys.map(({ key, takes, required, doc }) =>
      `- \`${key}\`${required ? "*" : ""}${takes === "text" ? "" : ` (${takes})`}: ${doc}`
    );
    return `### ${name}\n\n${lines.join("\n")}\n`;
  });
  return [guide, ...blocks].join("\n");
}
