/** Every run and batch of a shelf, read once and kept until it changes, for the lists, the search and the histories. */
import { modifiedAt } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import type { Listed } from "../../report/pages/views/list.ts";
import { foundAt } from "../../run/archive/find.ts";
import { ARCHIVE_FILE } from "../../run/archive/write.ts";
import { type Listing, listingOf } from "./listing.ts";
import type { Shelf } from "./shelf.ts";

export interface Search {
  /** A row must have every word, in its name, outcome, error, environment, layers, data row or id. */
  text: string;
  onlySaved: boolean;
  limit: number;
  type?: Listed["type"];
}

function hasWords(listed: Listed, words: readonly string[]): boolean {
  const { title, ref, outcome, error, skipReason, variant, badges } = listed;
  const text = [title, ref, outcome, error, skipReason, ...variant, ...badges].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

function newestFirst(rows: Listed[]): Listed[] {
  return rows.map((row) => ({ row, time: Date.parse(row.timestamp) || 0 })).sort((a, b) => b.time - a.time)
    .map(({ row }) => row);
}

export class Catalog {
  #known = new Map<string, { stamp: string; listing: Listing }>();

  constructor(readonly shelf: Shelf) {}

  #listings(): Listing[] {
    const known = new Map<string, { stamp: string; listing: Listing }>();
    for (const path of this.shelf.folders()) {
      // A folder's time changes when a file in it is made, renamed or removed.
      const stamp = `${modifiedAt(path)} ${modifiedAt(join(path, ARCHIVE_FILE))}`;
      const before = this.#known.get(path);
      const isSettled = before?.stamp === stamp && !["running", "unfinished"].includes(before.listing.own.outcome);
      const found = isSettled ? undefined : foundAt(path);
      if (isSettled) known.set(path, before);
      else if (found) known.set(path, { stamp, listing: listingOf(found) });
    }
    this.#known = known;
    return [...known.values()].map(({ listing }) => listing);
  }

  /** Newest first. The runs inside batches are listed only when there are words to find. */
  search({ text, onlySaved, limit, type }: Search): Listed[] {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const listings = this.#listings().filter(({ own }) => own.saved || !onlySaved);
    const rows = listings.flatMap(({ own, inner }) => words.length > 0 ? [own, ...inner] : [own]);
    return newestFirst(rows.filter((row) => row.type === (type ?? row.type) && hasWords(row, words))).slice(0, limit);
  }

  /** Every run that has ended, newest first. One that has been imported beside its original counts once. */
  runs(): Listed[] {
    const rows = this.#listings().flatMap(({ own, inner }) => own.type === "run" ? [own] : inner);
    const ended = rows.filter(({ outcome }) => outcome !== "running" && outcome !== "damaged");
    const keyOf = ({ title, timestamp, variant, batch, ref }: Listed): string =>
      JSON.stringify([title, timestamp, variant, batch && ref]);
    return newestFirst([...new Map(ended.map((row) => [keyOf(row), row])).values()]);
  }
}
