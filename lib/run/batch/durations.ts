/**
 * Durations that are pinned for `--balance`. Shards that split a batch by different figures would lose some tests and
 * double others. So the figures lie in a file that is named for its content: shards with one command line either have
 * the same figures, or do not start.
 */
import { problem } from "../../core/diagnostic.ts";
import { shortDigest } from "../../core/digest.ts";
import { kindOf, listFiles, modifiedAt, readSource, writeAtomically } from "../../core/files.ts";
import { tryParseJson } from "../../core/json.ts";
import { basename, displayPath, join } from "../../core/path.ts";
import { listOf } from "../../core/shape/collections.ts";
import { decodeJson, exactly, string } from "../../core/shape/json.ts";
import { record, required } from "../../core/shape/record.ts";
import { integerFrom } from "../../core/shape/scalars.ts";
import { compareText } from "../../core/text.ts";
import { DEFAULT_RETENTION, removeIfThere } from "./history.ts";

const VERSION = 1;
const PINNED_NAME = /^durations-[\da-f]{12}\.json$/;

const PINNED_FILE = record("a file of durations", {
  version: required(exactly(VERSION), "The format's version."),
  tests: required(
    listOf(record("a test", {
      id: required(string, "The test's name."),
      duration_ms: required(integerFrom(1), "Its median duration."),
    })),
    "The tests that have a duration.",
  ),
});

export interface PinnedDurations {
  /** Stands for the figures. */
  digest: string;
  durations: Map<string, number>;
}

/** Writes the figures into `folder`, and gives the file's path. Pins that are as old as a history gets are removed. */
export function pinDurations(folder: string, durations: ReadonlyMap<string, number>): string {
  const tests = [...durations].map(([id, duration_ms]) => ({ id, duration_ms }));
  tests.sort((a, b) => compareText(a.id, b.id));
  const path = join(folder, `durations-${shortDigest(JSON.stringify(tests))}.json`);
  writeAtomically(path, `${JSON.stringify({ version: VERSION, tests })}\n`);
  for (const name of listFiles(folder, PINNED_NAME, false)) {
    if (Date.now() - modifiedAt(join(folder, name)) > DEFAULT_RETENTION.maxAgeMs) removeIfThere(join(folder, name));
  }
  return path;
}

export function readPinnedDurations(path: string): PinnedDurations {
  const advice = "run aat run history DIR --pin once, and give every shard the file that it names";
  const refusal = (why: string) => problem("bad-durations", `--balance: ${displayPath(path)} ${why}`, { advice });
  if (kindOf(path) !== "file") throw refusal("is not a file on this machine");
  if (!PINNED_NAME.test(basename(path))) throw refusal("does not have the name that it was pinned under");
  const json = tryParseJson(readSource(path).text);
  if (json === undefined) throw refusal("is not JSON");
  const { tests } = decodeJson(PINNED_FILE, json);
  const digest = shortDigest(JSON.stringify(tests));
  if (basename(path) !== `durations-${digest}.json`) throw refusal("has changed since it was pinned");
  return { digest, durations: new Map(tests.map(({ id, duration_ms }) => [id, duration_ms])) };
}
