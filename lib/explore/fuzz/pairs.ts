/** A covering array: few rows in which every two values of every two columns meet. */

/** `sizes[c]` is how many values column `c` has. A row holds an index for each column, or nothing where any will do. */
export function coveringRows(sizes: readonly number[]): (number | undefined)[][] {
  const keyOf = (
    a: number,
    i: number,
    b: number,
    j: number,
  ): string => (a < b ? `${a} ${i} ${b} ${j}` : `${b} ${j} ${a} ${i}`);
  const unmet = new Set<string>();
  sizes.forEach((size, a) => {
    for (let b = a + 1; b < sizes.length; b++) {
      for (let pair = 0; pair < size * sizes[b]; pair++) {
        unmet.add(keyOf(a, Math.floor(pair / sizes[b]), b, pair % sizes[b]));
      }
    }
  });
  const rows: (number | undefined)[][] = [];
  // Each row starts from the first pair not yet met, and every other column takes the value that meets the most.
  for (const first of unmet) {
    const [a, i, b, j] = first.split(" ").map(Number);
    const row = sizes.map((_, column): number | undefined => (column === a ? i : column === b ? j : undefined));
    const meets = (column: number, value: number): string[] =>
      row.flatMap((other, at) => (other === undefined || at === column ? [] : keyOf(at, other, column, value))).filter((
        key,
      ) => unmet.has(key));
    unmet.delete(first);
    sizes.forEach((size, column) => {
      if (row[column] !== undefined) return;
      const gains = Array.from({ length: size }, (_, value) => meets(column, value));
      const best = gains.reduce((most, gain) => (gain.length > most.length ? gain : most), []);
      if (best.length > 0) row[column] = gains.indexOf(best);
      for (const key of best) unmet.delete(key);
    });
    rows.push(row);
  }
  return rows;
}
