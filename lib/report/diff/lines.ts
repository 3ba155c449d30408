/** A line-by-line diff. */

export interface DiffLine {
  sign: " " | "-" | "+";
  text: string;
}

/** Past this many pairs of lines, what lies between the common ends is shown as replaced whole. */
const MOST_PAIRS = 4_000_000;
const CONTEXT = 2;

type Same = (before: string, after: string) => boolean;

function signed(sign: DiffLine["sign"], lines: readonly string[]): DiffLine[] {
  return lines.map((text) => ({ sign, text }));
}

/** By the longest common subsequence. */
function align(before: readonly string[], after: readonly string[], same: Same): DiffLine[] {
  if (before.length * after.length > MOST_PAIRS) return [...signed("-", before), ...signed("+", after)];
  const common = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      common[i][j] = same(before[i], after[j])
        ? common[i + 1][j + 1] + 1
        : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const lines: DiffLine[] = [];
  let i = 0;
  let j = 0;
  while (i < before.length && j < after.length) {
    if (same(before[i], after[j])) {
      lines.push({ sign: " ", text: before[i++] });
      j++;
    } else if (common[i + 1][j] >= common[i][j + 1]) lines.push({ sign: "-", text: before[i++] });
    else lines.push({ sign: "+", text: after[j++] });
  }
  return [...lines, ...signed("-", before.slice(i)), ...signed("+", after.slice(j))];
}

/** Lines that are the `same` are given as `before` has them. */
export function diffLines(before: readonly string[], after: readonly string[], same: Same = Object.is): DiffLine[] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && same(before[head], after[head])) head++;
  while (tail < shortest - head && same(before[before.length - 1 - tail], after[after.length - 1 - tail])) tail++;
  return [
    ...signed(" ", before.slice(0, head)),
    ...align(before.slice(head, before.length - tail), after.slice(head, after.length - tail), same),
    ...signed(" ", before.slice(before.length - tail)),
  ];
}

/** The first line, and each change with a little around it. */
export function withContext(lines: readonly DiffLine[]): DiffLine[] {
  const isShown = (at: number): boolean =>
    at === 0 || lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ sign }) => sign !== " ");
  return lines.flatMap((line, at): DiffLine[] => {
    if (isShown(at)) return [line];
    return isShown(at - 1) ? [{ sign: " ", text: "…" }] : [];
  });
}
