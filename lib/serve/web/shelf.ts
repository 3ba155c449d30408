/** The archive folder as the server sees it. Only plain names are looked up in it, and no link leads out of it. */
import { messageOf, type Problem, problem } from "../../core/diagnostic.ts";
import { isLink, kindOf, listFolder, modifiedAt } from "../../core/files.ts";
import { basename, isPlainName, join } from "../../core/path.ts";
import type { Listed } from "../../report/pages/views/batch.ts";
import { batchSubject, type Subject } from "../../report/subject.ts";
import { type Found, foundAt } from "../../run/archive/find.ts";
import { isSaved } from "../../run/archive/names.ts";
import { archiveIn, foldersIn, isBeingWritten, openRun, summaryOf } from "../../run/archive/read.ts";
import { BATCH_FILE } from "../../run/archive/write.ts";
import { type Batch, readBatch } from "../../run/archive/batch.ts";
import { batchListing, runListing, type ShelvedBatch } from "./listing.ts";

/** A batch with no `batch.json` counts as running this long after its last run, since it may be between two. */
const BETWEEN_RUNS_MS = 3000;

export function notFound(what: string): Problem {
  return problem("not-found", `no ${what} here`);
}

/** Changes whenever a file directly in the folder does. */
export function stampOf(folder: string): string {
  return listFolder(folder).map(({ name }) => {
    try {
      const { size, mtime } = Deno.lstatSync(join(folder, name));
      return `${name} ${size} ${mtime?.getTime()}`;
    } catch {
      return name;
    }
  }).join();
}

export class Shelf {
  #listed = new Map<string, { stamp: string; listed: Listed }>();

  /** With `only`, that one folder is all that there is to see. */
  constructor(readonly folder: string, readonly only?: string) {}

  #records(): Found[] {
    return foldersIn(this.folder).filter((path) => !this.only || basename(path) === this.only)
      .flatMap((path) => foundAt(path) ?? []);
  }

  /** The folder of a run, which may be inside a batch, or of a batch. */
  find(kind: Found["kind"], ref: string): string {
    const records = isPlainName(ref) ? this.#records() : [];
    const own = records.find((one) => one.kind === kind && basename(one.path) === ref)?.path;
    const nested = () => records.map(({ path }) => join(path, ref)).find((path) => archiveIn(path) && !isLink(path));
    const path = own ?? (kind === "run" ? nested() : undefined);
    if (!path) throw notFound(`${kind} "${ref}"`);
    return this.#refuseLinks(path);
  }

  #refuseLinks(path: string): string {
    const linked = listFolder(path).find(({ isSymlink }) => isSymlink);
    if (linked) throw problem("broken-archive", `${basename(path)}/${linked.name} is a link, which is not followed`);
    return path;
  }

  batch(path: string): ShelvedBatch {
    const isFinished = kindOf(join(this.#refuseLinks(path), BATCH_FILE)) !== undefined;
    const runs = isFinished ? [] : foldersIn(path).map((folder) => this.#refuseLinks(folder));
    const batch = readBatch(path);
    if (!batch.unfinished) return { batch };
    const changed = Date.parse(batch.metadata.timestamp) + batch.result.totalDurationMs;
    const live = Date.now() - changed < BETWEEN_RUNS_MS || runs.some(isBeingWritten);
    if (!live) return { batch, unfinished: true, live };
    // While the batch is running, a run that has not ended is no fault.
    const rows = batch.runs.map((row) => (row.outcome === "aborted" ? { ...row, error: undefined } : row));
    return { batch: { ...batch, runs: rows, unfinished: false }, unfinished: true, live };
  }

  subject(path: string, batch: Batch = this.batch(path).batch): Subject {
    const folders = new Set(foldersIn(path));
    return batchSubject(batch, (id) => {
      if (!folders.has(join(path, id))) throw notFound(`run "${id}"`);
      return this.#refuseLinks(join(path, id));
    });
  }

  #describe({ kind: type, path }: Found): Listed {
    const about = { type, ref: basename(path), saved: isSaved(basename(path)) };
    try {
      return {
        ...about,
        ...type === "batch"
          ? batchListing(this.batch(path))
          : runListing(path, summaryOf(openRun(this.#refuseLinks(path)))),
      };
    } catch (thrown) {
      const timestamp = new Date(modifiedAt(path)).toISOString();
      return { ...about, title: about.ref, outcome: "damaged", error: messageOf(thrown), timestamp, badges: [] };
    }
  }

  /** Newest first. Only as many as are asked for are opened, going by the time in their names. */
  list(kind: Found["kind"], limit: number, onlySaved: boolean): Listed[] {
    const { saved = [], dated = [] } = Object.groupBy(
      this.#records().filter((one) => one.kind === kind),
      ({ path }) => isSaved(basename(path)) ? "saved" : "dated",
    );
    return [...saved, ...onlySaved ? [] : dated.slice(-limit)].map((found) => {
      const stamp = stampOf(found.path);
      const known = this.#listed.get(found.path);
      if (known?.stamp === stamp && !known.listed.live) return known.listed;
      const listed = this.#describe(found);
      this.#listed.set(found.path, { stamp, listed });
      return listed;
    }).sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp)).slice(0, limit);
  }
}
