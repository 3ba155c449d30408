/** Sorts the folders of an archive folder by the time in their names. */
import { listFolder } from "../../core/files.ts";

export interface Aged {
  /** Folders whose time is before the cutoff. */
  old: { name: string; ageMs: number }[];
  /** Folders that a user has given a name, which are never removed. */
  saved: string[];
  /** Folders named like ours whose time cannot be read. */
  unreadable: string[];
}

export function sortByAge(archives: string, olderThanMs: number, now: number = Date.now()): Aged {
  const aged: Aged = { old: [], saved: [], unreadable: [] };
  for (const { name } of listFolder(archives).filter((entry) => entry.isDirectory && entry.name[0] !== ".")) {
    const stamp = /^(?:run|batch)-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)(?:-.*)?$/;
    const ageMs = stamp.test(name) ? now - Date.parse(name.replace(stamp, "$1-$2-$3T$4:$5:$6")) : NaN;
    if (!/^(?:run|batch)-/.test(name)) aged.saved.push(name);
    else if (Number.isNaN(ageMs)) aged.unreadable.push(name);
    else if (ageMs >= olderThanMs) aged.old.push({ name, ageMs });
  }
  return aged;
}
