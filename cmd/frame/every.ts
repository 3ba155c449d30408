/** The whole command table with each command loaded, for completion, schemas and the reference. */
import type { Command, Entry } from "./command.ts";

export interface Listed {
  /** Such as `["run", "plan"]`. The table itself has none. */
  words: string[];
  entry: Entry;
  command?: Command;
}

/** In the table's order, each group before its commands. */
export async function everyEntry(entry: Entry, words: string[] = []): Promise<Listed[]> {
  const below = Object.entries(entry.commands ?? {}).filter(([, { hidden }]) => !hidden).map(([word, child]) =>
    everyEntry(child, [...words, word])
  );
  return [{ words, entry, command: (await entry.load?.())?.default }, ...(await Promise.all(below)).flat()];
}
