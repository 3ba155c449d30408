/** Reads a file of data rows: CSV as spreadsheets save it, JSON or YAML. */
import { problem, type Span } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import type { Json } from "../../../core/json.ts";
import { displayPath } from "../../../core/path.ts";
import { toJson } from "../../../core/yaml/node.ts";
import { parseYaml } from "../../../core/yaml/parse.ts";

/** `columns` are those that the plan reads, which help to find the header. `span` is where the file was named. */
export async function readRows(path: string, columns: readonly string[], span?: Span): Promise<Json[]> {
  if (/\.(?:xlsx?|ods|numbers)$/i.test(path)) {
    throw problem("bad-rows", `${displayPath(path)} is a workbook`, { span, advice: "save the sheet as CSV UTF-8" });
  }
  const source = readSource(path, span);
  if (!/\.(?:json|ya?ml)$/i.test(path)) return (await import("../../../core/csv.ts")).readTable(source, columns);
  const root = parseYaml(source);
  if (root.kind === "list") return root.items.map(toJson);
  throw problem("bad-rows", "a file of data rows holds a list, with one item for each row", { span: root });
}
