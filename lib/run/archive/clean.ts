/** Finds the runs and batches that `aat run clean` may delete: old, finished, and holding only what aat wrote. */
import { Problem } from "../../core/diagnostic.ts";
import { kindOf, listFolder } from "../../core/files.ts";
import { basename, join } from "../../core/path.ts";
import { readBatch } from "./batch.ts";
import { findJournals, journalFolder } from "../journal.ts";
import { isSaved } from "./names.ts";
import { attemptsIn, openRun, stepsOf } from "./read.ts";
import { ARCHIVE_FILE, attemptFile, BATCH_FILE, SUMMARY_FILE } from "./write.ts";

export interface CleaningPlan {
  deletable: { name: string; ageMs: number }[];
  /** Folders that a user has given a name, which are never removed. */
  saved: string[];
  /** Folders named like ours whose time cannot be read. */
  undated: string[];
  /** Folders that are old enough, with why they stay. */
  kept: { name: string; reason: string }[];
}

const DATED_NAME = /^(?:run|batch)-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)(?:-.*)?$/;
/** What a file manager leaves in any folder that it has shown. */
const LITTER = [".DS_Store", "Thumbs.db"];

/** Every entry under a folder but the folders themselves, hidden files and links included. */
function entriesUnder(folder: string, prefix: string = ""): string[] {
  return listFolder(join(folder, prefix)).flatMap(({ name, isDirectory }) => {
    if (isDirectory) return entriesUnder(folder, `${prefix}${name}/`);
    return LITTER.includes(name) ? [] : [prefix + name];
  });
}

function whyKeepRun(folder: string): string | undefined {
  const run = openRun(folder);
  if (run.unfinished) return "it has not finished";
  if (run.metadata.runId !== basename(folder)) return "its name is not that of the run in it";
  const attempts = attemptsIn(folder).map(attemptFile);
  const others = new Set(entriesUnder(folder));
  for (const name of [ARCHIVE_FILE, SUMMARY_FILE, ...attempts]) others.delete(name);
  for (const step of others.size > 0 ? stepsOf([run]) : []) {
    for (const { path } of step.evidence ?? []) others.delete(path);
  }
  const [stranger] = others;
  return stranger && `it holds ${stranger}, which aat did not write`;
}

function whyKeepBatch(folder: string): string | undefined {
  const batch = readBatch(folder);
  if (batch.unfinished) return "it has not finished";
  if (batch.metadata.batchId !== basename(folder)) return "its name is not that of the batch in it";
  const runIds = new Set(batch.runs.map(({ runId }) => runId));
  for (const { name, isDirectory } of listFolder(folder)) {
    if (name === BATCH_FILE || LITTER.includes(name)) continue;
    if (!isDirectory || !runIds.has(name)) return `it holds ${name}, which aat did not write`;
    const reason = whyKeepRun(join(folder, name));
    if (reason) return `in ${name}, ${reason}`;
  }
  return undefined;
}

function whyKeep(folder: string, journaledRuns: readonly string[]): string | undefined {
  if (journaledRuns.some((id) => id === basename(folder) || kindOf(join(folder, id)))) {
    return "its cleanup is unfinished; see aat recover";
  }
  try {
    return basename(folder).startsWith("batch-") ? whyKeepBatch(folder) : whyKeepRun(folder);
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    return `it is no archive that aat can read (${thrown.message})`;
  }
}

/** A folder's age is taken from the time in its name. */
export function planCleaning(archives: string, olderThanMs: number): CleaningPlan {
  const plan: CleaningPlan = { deletable: [], saved: [], undated: [], kept: [] };
  const journaledRuns = findJournals(journalFolder(archives)).map(({ runId }) => runId);
  for (const { name, isDirectory } of listFolder(archives)) {
    if (!isDirectory || name.startsWith(".")) continue;
    const started = DATED_NAME.test(name) ? Date.parse(name.replace(DATED_NAME, "$1-$2-$3T$4:$5:$6")) : NaN;
    const ageMs = Date.now() - started;
    if (isSaved(name)) plan.saved.push(name);
    else if (Number.isNaN(ageMs)) plan.undated.push(name);
    else if (ageMs >= olderThanMs) {
      const reason = whyKeep(join(archives, name), journaledRuns);
      if (reason) plan.kept.push({ name, reason });
      else plan.deletable.push({ name, ageMs });
    }
  }
  return plan;
}
