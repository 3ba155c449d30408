/** The comparisons of `#(…)` queries, and the `*` and `?` patterns that keys share with them. */
import { compareNumbers } from "../../core/decimal.ts";
import { budget } from "../budget.ts";
import { compareCodePoints } from "../order.ts";
import { unquote } from "./scan.ts";

export interface Condition {
  /** Empty when the query only asks whether its path exists. */
  operator: string;
  value: string;
}

const ANY_RUN = 0;
const ANY_ONE = 1;
export type Glob = (string | typeof ANY_RUN | typeof ANY_ONE)[];

export function globOf(pattern: string): Glob {
  return (pattern.match(/\\?./gsu) ?? []).map((c) => c === "*" ? ANY_RUN : c === "?" ? ANY_ONE : c.replace(/^\\/, ""));
}

/** Backs up only to the latest `*`, so no pattern takes more than length × length steps. */
export function globMatches(glob: Glob, text: string): boolean {
  const characters = [...text];
  const spend = budget("the GJSON pattern");
  let inGlob = 0;
  let inText = 0;
  let lastStar = -1;
  // Where in the text the run that the last `*` stands for ends.
  let runEnd = 0;
  while (inText < characters.length) {
    if (glob[inGlob] === ANY_RUN) {
      lastStar = inGlob++;
      runEnd = inText;
    } else if (glob[inGlob] === ANY_ONE || glob[inGlob] === characters[inText]) {
      inGlob++;
      inText++;
    } else if (lastStar < 0) {
      return false;
    } else {
      spend(inText - runEnd);
      runEnd++;
      inGlob = lastStar + 1;
      inText = runEnd;
    }
  }
  while (glob[inGlob] === ANY_RUN) inGlob++;
  return inGlob === glob.length;
}

const isNumeric = (raw: string) => /^[-\d]/.test(raw);
const spelled = (raw: string, words: RegExp) => raw[0] === '"' && words.test(unquote(raw));

/** What `~name` asks of a value; `""` is a missing one. */
const TILDES = new Map<string, (raw: string) => boolean>([
  ["~*", (raw) => raw !== ""],
  ["~null", (raw) => raw === "" || raw === "null"],
  ["~true", (raw) => raw === "true" || spelled(raw, /^(1|t|true)$/i) || (isNumeric(raw) && Number(raw) !== 0)],
  ["~false", (raw) => /^(|null|false)$/.test(raw) || spelled(raw, /^(0|f|false)$/i) || Number(raw) === 0],
]);

const ORDERINGS: Record<string, ((order: number) => boolean) | undefined> = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/** Whether a raw value meets a condition. The value's type decides how the condition's text is read. */
export function holds({ operator, value }: Condition, raw: string): boolean {
  if (value[0] === "~") {
    raw = String(TILDES.get(value)?.(raw) ?? "");
    value = "true";
  }
  if (raw === "" || operator === "") return raw !== "";
  const ordered = ORDERINGS[operator];
  if (raw[0] === '"') {
    if (ordered) return ordered(compareCodePoints(unquote(raw), value));
    return globMatches(globOf(value), unquote(raw)) === (operator === "%");
  }
  if (!ordered) return false;
  if (isNumeric(raw)) {
    // Text that is no number counts as zero. Digits settle what doubles cannot tell apart.
    const wanted = Number(value) || 0;
    return ordered(Number(raw) - wanted || (wanted === 0 || raw === value ? 0 : compareNumbers(raw, value)));
  }
  if (raw !== "true" && raw !== "false") return false;
  if (value === "true" || value === "false") return ordered(Number(raw === "true") - Number(value === "true"));
  return operator === "!=" || operator === (raw === "true" ? ">=" : "<=");
}
