/**
 * A journal: JSON lines that outlive a killed run, so that its cleanup can be finished later. Its writer holds a lock
 * on it, which the system drops when the process dies. What the entries mean is up to the language.
 */
import { collecting, type Diagnostic, problem, warning } from "../core/diagnostic.ts";
import { fileProblem, kindOf, listFolder, readRange, rename, writeFully } from "../core/files.ts";
import { isObject, tryParseJson } from "../core/json.ts";
import { dirname, displayPath, foldersUpward, join } from "../core/path.ts";
import { counted, listedUpTo, utf8 } from "../core/text.ts";

const VERSION = 1;

/** Where the journals of an archive folder are kept. */
export function journalFolder(archives: string): string {
  return join(archives, ".journals");
}

/** `owed`: the run was killed, or some cleanup failed. `checkpoint`: it was told to stop and leave things standing. */
export type JournalState = "live" | "owed" | "checkpoint";

export interface JournalFile {
  path: string;
  runId: string;
  state: JournalState;
}

const FILE_NAME = /^(.+)\.\d+(\.checkpoint)?\.jsonl$/;

/** One run can keep several journals: one for each attempt, and for each plan that sets it up. */
let created = 0;

/** The folders that were made only to hold journals. A run that keeps no archive leaves none of them behind. */
const madeFolders = new Set<string>();

export class Journal<Entry> {
  /** `folders` go with the journal, innermost first, if nothing else is in them. */
  private constructor(
    readonly path: string,
    private readonly file: Deno.FsFile,
    private readonly folders = [dirname(path)],
  ) {}

  /** The file gets its name only once it is locked and has its header, so no reader takes it for a dead run's. */
  static create<Entry>(folder: string, runId: string, header: object): Journal<Entry> {
    const path = join(folder, `${runId}.${String(++created).padStart(4, "0")}.jsonl`);
    const above = foldersUpward(dirname(folder)).filter((one) => !kindOf(one));
    for (const one of above) madeFolders.add(one);
    const folders = [folder, ...foldersUpward(dirname(folder)).filter((one) => madeFolders.has(one))];
    for (let triesLeft = 5;; triesLeft--) {
      try {
        Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
        // Windows cannot lock a file that is open only to append.
        const file = Deno.openSync(`${path}.tmp`, { create: true, read: true, append: true, mode: 0o600 });
        file.lockSync(true);
        writeFully(file, utf8(JSON.stringify({ version: VERSION, ...header })));
        rename(`${path}.tmp`, path);
        return new Journal(path, file, folders);
      } catch (cause) {
        // Another process removes the folder when its own last journal goes.
        if (!(cause instanceof Deno.errors.NotFound) || triesLeft === 0) throw fileProblem("write", path, cause);
      }
    }
  }

  /** Locks a journal to go on with it. Gives nothing if another process holds it, or has just removed it. */
  static take<Entry>(path: string): Journal<Entry> | undefined {
    try {
      const file = Deno.openSync(path, { read: true, append: true });
      if (file.tryLockSync(true) && file.statSync().nlink !== 0) return new Journal(path, file);
      file.close();
    } catch (cause) {
      if (!(cause instanceof Deno.errors.NotFound)) throw fileProblem("read", path, cause);
    }
  }

  /** A line that a kill cut short is passed over: what it announced never happened. */
  read<Header>(): { header: Header; entries: Entry[] } {
    const bytes = readRange(this.file, 0, this.file.statSync().size);
    const [header, ...entries] = new TextDecoder().decode(bytes).split("\n").map(tryParseJson);
    if (!isObject(header) || header.version !== VERSION) {
      const why = isObject(header) && Number(header.version) > VERSION ? "needs a newer aat" : "is damaged";
      throw problem("broken-journal", `${displayPath(this.path)} ${why}`, { advice: "drop it with --forget" });
    }
    return { header: header as Header, entries: entries.filter(isObject) as Entry[] };
  }

  append(entry: Entry): void {
    try {
      writeFully(this.file, utf8(`\n${JSON.stringify(entry)}`));
    } catch (cause) {
      throw fileProblem("write", this.path, cause);
    }
  }

  /** Lets go of the lock. A journal that is `done` is removed, and the folder with the last one. */
  close(state: "done" | "owed" | "checkpoint"): void {
    try {
      if (state === "checkpoint") rename(this.path, this.path.replace(/\.jsonl$/, ".checkpoint.jsonl"));
      if (state === "done") Deno.removeSync(this.path);
    } finally {
      this.file.close();
    }
    try {
      for (const folder of state === "done" ? this.folders : []) Deno.removeSync(folder);
    } catch {
      // Something else is still in it.
    }
  }
}

/** Newest first. */
export function findJournals(folder: string): JournalFile[] {
  return listFolder(folder).reverse().flatMap(({ name }): JournalFile | [] => {
    const [, runId, isCheckpoint] = FILE_NAME.exec(name) ?? [];
    if (!runId) return [];
    const path = join(folder, name);
    const journal = Journal.take(path);
    journal?.close("owed");
    if (!journal) return { path, runId, state: "live" };
    return { path, runId, state: isCheckpoint ? "checkpoint" : "owed" };
  });
}

const MOST_NAMED = 3;

/** A reminder of the runs whose cleanup was never finished. */
export function unfinishedCleanupWarnings(folder: string): Diagnostic[] {
  const problems: Diagnostic[] = [];
  const journals = collecting(problems, () => findJournals(folder)) ?? [];
  const ids = [...new Set(journals.filter(({ state }) => state === "owed").map(({ runId }) => runId))];
  if (ids.length === 0) return problems.map((found) => ({ ...found, severity: "warning" }));
  const message = `${counted(ids.length, "run has", "runs have")} unfinished cleanup (${listedUpTo(ids, MOST_NAMED)})`;
  return [warning("owed", message, undefined, "aat recover --dry-run lists it, and aat recover runs it")];
}
