/** Makes a step's cases. It is pure: the same fields, time and seed give the same cases, and nothing is sent. */
import { isNumber, type Json } from "../../core/json.ts";
import type { Random } from "../../core/random.ts";
import { FUZZ_MODES, type FuzzBlock, type FuzzMode } from "../../suites/graph/project/mod.ts";
import type { Change, Field, FuzzCase, Spot } from "./case.ts";
import { valuesFor } from "./catalogue.ts";
import { coveringRows } from "./pairs.ts";

/** All that is known of a step's request. */
export interface Subject {
  fields: Field[];
  /** What the template writes itself, with the value that it writes. */
  written: (Spot & { value: Json })[];
  hasObjectBody: boolean;
  isGrpc: boolean;
}

/** A protobuf message has no way to say these. */
const NOT_OVER_GRPC = ["extra-property", "wrong-type", "fraction", "overflow"];

function single(name: string, at: Field["at"], strategy: string, mode: FuzzMode, value: Json | undefined): FuzzCase {
  return { id: `${name}.${strategy}`, mode, strategy, changes: [{ ...at, value }] };
}

function fieldCases(field: Field, now: string): FuzzCase[] {
  const { name, at, missing, nulled } = field;
  return [
    ...valuesFor(field, now).map(([strategy, mode, value]) => single(name, at, strategy, mode, value)),
    ...missing ? [single(name, at, "missing", missing, undefined)] : [],
    ...nulled ? [single(name, at, "null", nulled, null)] : [],
  ];
}

function writtenCases({ value, ...at }: Subject["written"][number]): FuzzCase[] {
  const edge = (strategy: string, replacement: Json | undefined) =>
    single(`${at.where}.${at.path}`, at, strategy, "edge", replacement);
  if (at.where !== "body" || value === null) return [edge("remove", undefined)];
  const otherType = typeof value === "string"
    ? 12345
    : typeof value === "boolean"
    ? "yes"
    : isNumber(value)
    ? "x"
    : undefined;
  const changed = otherType
    ? [edge("null", null), edge("wrong-type", otherType)]
    : [edge("empty", Array.isArray(value) ? [] : {})];
  return [edge("remove", undefined), ...changed];
}

function pairCases(perField: FuzzCase[][]): FuzzCase[] {
  const columns = perField
    .map((cases) =>
      cases.flatMap((
        { mode, changes: [change] },
      ): Change[] => (mode === "positive" && change.value !== undefined ? [change] : []))
    )
    .filter((values) => values.length > 0);
  return coveringRows(columns.map((values) => values.length)).map((row, index) => ({
    id: `pairs.${index + 1}`,
    mode: "positive",
    strategy: "pairs",
    changes: row.flatMap((value, column) => (value === undefined ? [] : [columns[column][value]])),
  }));
}

/** Every case of a subject: by mode, then in the order of the fields, the template's own next, and pairs last. */
export function allCases(
  { fields, written, hasObjectBody, isGrpc }: Subject,
  now: string,
  withPairs: boolean,
): FuzzCase[] {
  const perField = fields.map((field) => fieldCases(field, now));
  const extra = hasObjectBody
    ? [single("body", { where: "body", path: "aatFuzzExtra" }, "extra-property", "edge", "x")]
    : [];
  const singles = [...perField.flat(), ...written.flatMap(writtenCases), ...extra]
    .filter(({ strategy }) => !isGrpc || !NOT_OVER_GRPC.includes(strategy));
  const ordered = FUZZ_MODES.flatMap((mode) => singles.filter((one) => one.mode === mode));
  return [...ordered, ...withPairs ? pairCases(perField) : []];
}

/** Narrows cases by mode and id, then to a count. `random` is asked for only when some must be dropped. */
export function chooseCases(
  cases: readonly FuzzCase[],
  block: Pick<FuzzBlock, "mode" | "only" | "cases">,
  random: () => Random,
): FuzzCase[] {
  const { mode: modes = [], only = [], cases: most = 0 } = block;
  const wanted = cases.filter(({ id, mode }) =>
    (only.length === 0 || only.includes(id)) && (modes.length === 0 || modes.includes("all") || modes.includes(mode))
  );
  if (most === 0 || wanted.length <= most) return wanted;
  const kept = new Set(random().shuffled(wanted).slice(0, most));
  return wanted.filter((one) => kept.has(one));
}
