import { problem } from "../lib/core/diagnostic.ts";
import { basename } from "../lib/core/path.ts";
import { diagnosticsText } from "../lib/core/place.ts";
import { suggestion } from "../lib/core/suggest.ts";
import { counted } from "../lib/core/text.ts";
import { indented } from "../lib/report/terminal/draw.ts";
import { sideChannel } from "../lib/report/terminal/run.ts";
import { stdout, type Style } from "../lib/report/terminal/screen.ts";
import type { Listener } from "../lib/run/events.ts";
import { findJournals, Journal, type JournalFile, journalFolder } from "../lib/run/journal.ts";
import { Run } from "../lib/run/run.ts";
import type { Item } from "../lib/suites/graph/recovery/cleaner.ts";
import type { Entry } from "../lib/suites/graph/execute/cleanup/entries.ts";
import { recover } from "../lib/suites/graph/recovery/recover.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "./frame/command.ts";
import { asProblem, showProblem } from "./frame/dispatch.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";

const FLAGS = {
  "dry-run": flag.boolean("only list what is owed"),
  force: flag.boolean("also resend a cleanup that was in flight, and may take effect twice"),
  forget: flag.boolean("send nothing, and drop the named runs' journals"),
  var: flag.pairs("NAME=VALUE", "give again a var that held a credential"),
  override: flag.pairs("NODE=URL", "give again an override that held a credential"),
  input: flag.pairs("NAME=VALUE", "give a cleanup input that was a credential"),
  json: OUTPUT_FLAGS.json,
  ...ARCHIVE_FLAGS,
};
type Flags = FlagValues<typeof FLAGS>;

interface Recovery {
  run: string;
  plan?: string;
  state: "recovered" | "incomplete" | "owed" | "live" | "checkpoint" | "forgotten" | "error";
  items: Item[];
  error?: string;
}

const ITEMS: Record<Item["state"], [label: string, style: Style]> = {
  cleaned: ["cleaned", "green"],
  "already-gone": ["already gone", "dim"],
  owed: ["would send", "cyan"],
  held: ["HELD", "yellow"],
  failed: ["FAILED", "red"],
  "may-exist": ["MAY EXIST", "yellow"],
};

const isLeft = ({ state }: Item): boolean => state === "held" || state === "failed" || state === "may-exist";

async function recoverOne({ path, runId, state }: JournalFile, isNamed: boolean, flags: Flags, signal: AbortSignal) {
  const plain = (state: Recovery["state"]): Recovery => ({ run: runId, state, items: [] });
  if (state === "checkpoint" && !isNamed) return plain(state);
  const journal = Journal.take<Entry>(path);
  if (!journal) return plain("live");
  const dryRun = flags["dry-run"];
  const reasons = [] as (string | undefined)[];
  const listener: Listener = (event) => {
    if (event.type === "step-end") reasons.push(event.step.error ?? event.step.failure ?? event.step.skipped);
  };
  let isDone = false;
  try {
    if (flags.forget) {
      isDone = true;
      return plain("forgotten");
    }
    const given = {
      vars: Object.fromEntries(flags.var),
      inputs: Object.fromEntries(flags.input),
      overrides: flags.override,
    };
    const run = new Run({ signal, listeners: [listener, sideChannel] });
    const { plan, items } = await recover(journal, run, {
      ...given,
      manifest: flags.manifest,
      force: flags.force,
      dryRun,
    });
    for (const item of items.filter(({ state }) => ["cleaned", "already-gone", "failed"].includes(state))) {
      const reason = reasons.shift();
      if (item.state === "failed") item.detail = reason;
    }
    // Nothing more can be done about what may exist, so it is told once.
    isDone = !dryRun && !items.some(({ state }) => state === "held" || state === "failed");
    return { ...plain(dryRun ? "owed" : items.some(isLeft) ? "incomplete" : "recovered"), plan, items };
  } catch (thrown) {
    if (!flags.json) showProblem(thrown);
    return { ...plain("error"), error: diagnosticsText(asProblem(thrown).diagnostics) };
  } finally {
    journal.close(isDone ? "done" : "owed");
  }
}

function show({ run, plan, state, items }: Recovery): void {
  const notes: Partial<Record<Recovery["state"], string>> = {
    live: "still running, so it is left alone",
    checkpoint: `a --stop-after checkpoint; release it with aat recover ${run}`,
    forgotten: "forgotten",
    error: "not recovered",
  };
  const note = notes[state] ?? (items.length === 0 ? "nothing was owed" : undefined);
  stdout.line(
    [stdout.paint(run, "bold"), stdout.paint(plan ?? ""), stdout.paint(note ?? "", "dim")].filter(Boolean).join("  "),
  );
  for (const { state, node, step, sent, detail } of items) {
    const [label, style] = ITEMS[state];
    const what = [node, step && `(${state === "may-exist" ? "step" : "for"} ${step})`].filter(Boolean).join(" ");
    stdout.line(`  ${stdout.paint(label.padEnd(12), style)}  ${stdout.paint(what)}  ${stdout.paint(sent, "dim")}`);
    if (detail) stdout.line(...indented([stdout.paint(detail)], 16));
  }
}

export default defineCommand({
  details:
    "Safe to repeat. Exits 0 if nothing is left, 1 if something is or may be, and 2 if a run could not be recovered.",
  args: [{ name: "run", doc: "run ids (default: all but checkpoints)", optional: true, variadic: true }],
  flags: FLAGS,
  onProblem: jsonProblem(),
  async run({ args, flags, interrupt }) {
    if (flags.forget && (args.length === 0 || flags["dry-run"])) {
      throw usageProblem("--forget takes run ids, and no --dry-run");
    }
    const all = findJournals(journalFolder(archivesOf(flags)));
    const named = args.map((one) => (one === "latest" ? all[0]?.runId : basename(one.replace(/archive\.\w+$/, ""))));
    for (const id of named.filter((id) => id && !/^run-\d{8}-\d{6}-[\da-f]{8}$/.test(id))) {
      throw problem("unknown-run", `"${id}" is not a run id${suggestion(id, all.map(({ runId }) => runId), "runs")}`);
    }
    const signal = interrupt();
    const recoveries = [] as Recovery[];
    for (const file of all.filter(({ runId }) => args.length === 0 || named.includes(runId))) {
      if (signal.aborted) break;
      recoveries.push(await recoverOne(file, args.length > 0, flags, signal));
      if (!flags.json) show(recoveries.at(-1)!);
    }
    const items = recoveries.flatMap(({ items }) => items);
    const left = items.filter(isLeft).length;
    const errors = recoveries.filter(({ state }) => state === "error").length;
    const sent = counted(items.length - left, "cleanup");
    const summary = `${flags["dry-run"] ? `would send ${sent}` : `finished ${sent}`}${
      left ? `; ${left} for you to check` : ""
    }`;
    if (flags.json) stdout.json({ version: 1, dry_run: flags["dry-run"], runs: recoveries });
    else if (items.length > 0 || errors === 0) stdout.line(`aat: ${items.length > 0 ? summary : "nothing to recover"}`);
    return signal.aborted ? 130 : errors > 0 ? 2 : left > 0 && !flags["dry-run"] ? 1 : 0;
  },
});
