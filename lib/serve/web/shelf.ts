/** The archive folders as the server sees them. Only plain names are looked up in them, and no link leads out. */
import { type Problem, problem } from "../../core/diagnostic.ts";
import { isLink, kindOf, listFolder } from "../../core/files.ts";
import { basename, dirname, isPlainName, join } from "../../core/path.ts";
import { batchSubject, type Subject } from "../../report/subject.ts";
import { readBatch } from "../../run/archive/batch.ts";
import { findRecord, type Found, foundAt, savedWithId } from "../../run/archive/find.ts";
import { archiveIn, foldersIn, isBeingWritten } from "../../run/archive/read.ts";
import type { Batch } from "../../run/archive/rows.ts";
import { BATCH_FILE } from "../../run/archive/write.ts";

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

export function refuseLinks(path: string): string {
  const linked = listFolder(path).find(({ isSymlink }) => isSymlink);
  if (linked) throw problem("broken-archive", `${basename(path)}/${linked.name} is a link, which is not followed`);
  return path;
}

export interface ShelvedBatch {
  batch: Batch;
  /** It is running now. */
  live: boolean;
}

export function shelvedBatch(path: string): ShelvedBatch {
  const isFinished = kindOf(join(refuseLinks(path), BATCH_FILE)) !== undefined;
  if (!isFinished) foldersIn(path).forEach(refuseLinks);
  const live = !isFinished && isBeingWritten(path);
  const batch = readBatch(path);
  // It may have ended while it was being read.
  if (batch.unfinished && kindOf(join(path, BATCH_FILE))) return { batch: readBatch(path), live: false };
  return { batch, live: live && batch.unfinished === true };
}

export function shelvedSubject(path: string, batch: Batch): Subject {
  const folders = new Set(foldersIn(path));
  return batchSubject(batch, (id) => {
    if (!folders.has(join(path, id))) throw notFound(`run "${id}"`);
    return refuseLinks(join(path, id));
  });
}

export class Shelf {
  /**
   * Imports go into `folder`. With `only`, that one folder in it is all that there is to see. `others` are more archive
   * folders, whose runs are listed with its own.
   */
  constructor(readonly folder: string, readonly only?: string, readonly others: readonly string[] = []) {}

  get #roots(): string[] {
    return [...new Set([this.folder, ...this.others])];
  }

  /** The folders that may hold a run or a batch. */
  folders(): string[] {
    return this.#roots.flatMap(foldersIn).filter((path) => !this.only || basename(path) === this.only);
  }

  /** The name of the batch that a run's folder lies in, if it does. */
  batchOf(runFolder: string): string | undefined {
    return this.#roots.includes(dirname(runFolder)) ? undefined : basename(dirname(runFolder));
  }

  latest(): Found {
    const only = this.only && foundAt(join(this.folder, this.only));
    return only || findRecord("latest", () => this.folder);
  }

  /** The folder of a run, which may be inside a batch, or of a batch. One that has been saved is still found by its id. */
  find(kind: Found["kind"], ref: string): string {
    const found = ref === "latest" ? this.latest() : this.#named(kind, ref);
    if (found?.kind !== kind) throw notFound(`${kind} "${ref}"`);
    return refuseLinks(found.path);
  }

  #named(kind: Found["kind"], ref: string): Found | undefined {
    if (!isPlainName(ref) || ref.startsWith(".")) return undefined;
    const isFolder = (path: string): boolean => kindOf(path) === "folder" && !isLink(path);
    const own = this.only && ref !== this.only ? undefined : this.#roots.map((root) => join(root, ref)).find(isFolder);
    if (own) return foundAt(own);
    const holders = kind === "run" ? this.folders().filter((path) => !basename(path).startsWith("run-")) : [];
    const nested = holders.map((path) => join(path, ref)).find((path) => isFolder(path) && archiveIn(path));
    if (nested) return { kind, path: nested };
    return this.only ? undefined : this.#roots.map((root) => savedWithId(root, ref)).find(Boolean);
  }
}
