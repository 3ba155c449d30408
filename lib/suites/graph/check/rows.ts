/** The data rows of a plan, read and checked against what the plan reads from them. */
import { problem, throwErrors } from "../../../core/diagnostic.ts";
import { isObject, type Json, own } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { displayPath } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { valueText } from "../../../expr/values.ts";
import type { DataRow, Plan } from "../compose/plan.ts";
import { ProblemList } from "../format/problems.ts";
import { pathFrom } from "../project/files.ts";
import { readRows } from "../project/rows.ts";
import { fieldReadsOf } from "./names.ts";

/** A row is named by its `name` column, with its number where that is missing or would repeat. */
function named(values: readonly Json[]): DataRow[] {
  const names = values.map((value) => (isObject(value) ? valueText(own(value, "name") ?? null).trim() : ""));
  const counts = Map.groupBy(names, (name) => name);
  return values.map((value, index) => {
    const name = names[index];
    if (name === "") return { name: `row ${index + 1}`, value };
    return { name: counts.get(name)?.length === 1 ? name : `${name} (row ${index + 1})`, value };
  });
}

/** Nothing for a plan that has no rows. `dataFile` replaces the plan's own. */
export async function rowsOf(plan: Plan, dataFile?: string): Promise<DataRow[] | undefined> {
  const { each } = plan.loaded;
  if (each === undefined && dataFile === undefined) return undefined;
  const span = dataFile ? undefined : spanOf(plan.loaded, "each");
  const reads = fieldReadsOf(plan, "row");
  const path = dataFile ?? (typeof each === "string" ? pathFrom(span, each) : undefined);
  const columns = reads.map(({ field }) => field);
  const values = path ? await readRows(path, columns, span) : Array.isArray(each) ? each : [];
  const where = path ? displayPath(path) : "each";
  if (values.length === 0) throw problem("no-rows", `${where} has no rows, so the plan would not run`, { span });
  if (values.length > limit("DATA_ROWS")) throw overLimit("DATA_ROWS", where, span);
  const present = new Set(values.flatMap((value) => (isObject(value) ? Object.keys(value) : [])));
  const found = new ProblemList();
  for (const { field, isTested, span } of reads) {
    if (!isTested && !present.has(field)) {
      found.unknown("column", `${where} has no column "${field}"`, field, present, span);
    }
  }
  throwErrors(found.all);
  return named(values);
}
