/** "Did you mean" for names that users type. */
import { listedUpTo } from "./text.ts";

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      next[j] = Math.min(row[j] + 1, next[j - 1] + 1, row[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    }
    row = next;
  }
  return row[b.length];
}

/** The closest candidate that differs only in case or by at most two edits. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined = undefined;
  let fewest: number = 3;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) > 2) continue;
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < fewest) {
      best = candidate;
      fewest = edits;
    }
  }
  return best;
}

const MOST_LISTED = 30;

/** ` (did you mean "x"?)`, else ` (<label>: a, b)` when a label is given, else nothing. */
export function suggestion(name: string, candidates: Iterable<string>, label?: string): string {
  const names = [...candidates];
  const lookalike = names.find((one) => one !== name && one.normalize() === name.normalize());
  if (lookalike !== undefined) {
    return ` (did you mean "${lookalike}"? It looks the same, but its accents are encoded otherwise)`;
  }
  const near = nearest(name, names);
  if (near !== undefined) return ` (did you mean "${near}"?)`;
  if (!label) return "";
  return ` (${label}: ${listedUpTo(names.sort(), MOST_LISTED) || "none"})`;
}
