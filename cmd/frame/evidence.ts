/** The flags that ask a test command for reports, for events, or for a part of a batch. */
import { diagnosticsText, noticeOf } from "../../lib/core/place.ts";
import { FORMAT_NAMES } from "../../lib/report/formats/table.ts";
import type { Extras } from "../../lib/report/pages/views/batch.ts";
import { Screen, stdout } from "../../lib/report/terminal/screen.ts";
import type { WantedReport } from "../../lib/report/write.ts";
import type { Shard } from "../../lib/run/archive/rows.ts";
import { type Flag, flag } from "./command.ts";
import { showWarnings } from "./dispatch.ts";

/** What a project adds to an HTML report. Its code is loaded only for one. */
export async function reportExtras(manifest: string | undefined): Promise<Extras> {
  return (await import("../../lib/serve/web/extras.ts")).extrasOf(manifest, showWarnings);
}

export const REPORT_FLAG: Flag<WantedReport[]> = {
  doc: `write a report: ${FORMAT_NAMES.join(", ")}`,
  value: "FORMAT=PATH",
  repeatable: true,
  initial: [],
  read(text, previous) {
    const [, name, path] = /^(\w+)=(.+)$/s.exec(text) ?? [];
    const format = FORMAT_NAMES.find((known) => known === name);
    if (!format) throw new Error(`FORMAT=PATH, where FORMAT is one of ${FORMAT_NAMES.join(", ")}`);
    if (previous.some((earlier) => earlier.path === path)) throw new Error("a different path each time");
    return [...previous, { format, path }];
  },
  prepare: async (wanted, { force }) =>
    (await import("../../lib/report/write.ts")).reserveReports(wanted, force === true),
  onProblem: async (wanted, problem) =>
    await (await import("../../lib/report/write.ts")).reportProblem(problem, wanted),
};

let events: Screen | undefined;

/** Prints one line of `--events`. */
export function emit(event: object): void {
  events?.json(event, true);
  stdout.failure ??= events?.failure;
}

export const EVENTS_FLAG: Flag<boolean> = {
  ...flag.boolean("print one JSON line per event; all other text goes to standard error"),
  prepare() {
    events = new Screen(Deno.stdout);
    stdout.divert(Deno.stderr, (result) => emit({ type: "result", result }));
    return Promise.resolve();
  },
  onProblem(_, { diagnostics }) {
    emit({ type: "problem", error: diagnosticsText(diagnostics), diagnostics: diagnostics.map(noticeOf) });
    return Promise.resolve();
  },
};

export const SHARD_FLAG: Flag<Shard | undefined> = {
  doc: "run the I-th of N equal parts of the batch; aat run merge joins them",
  value: "I/N",
  initial: undefined,
  read(text) {
    const match = /^(\d{1,6})\/(\d{1,6})$/.exec(text);
    const index = Number(match?.[1]);
    const count = Number(match?.[2]);
    if (!match || index < 1 || index > count) throw new Error("I/N, such as 2/3, with I from 1 to N");
    return { index, count };
  },
};
