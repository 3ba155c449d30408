import { problem } from "../../lib/core/diagnostic.ts";
import type { Json } from "../../lib/core/json.ts";
import { utf8 } from "../../lib/core/text.ts";
import { batchLines, overviewJson, overviewOf } from "../../lib/report/show/batch.ts";
import { findStep, iterationOf, type PartName, partOf, PARTS, requirePart } from "../../lib/report/show/parts.ts";
import { runJson, runLines } from "../../lib/report/show/run.ts";
import { shapeOf, shapeRows } from "../../lib/report/show/shape.ts";
import { stepJson, stepLines } from "../../lib/report/show/step.ts";
import { columns, stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { isBundle, openRecord } from "../../lib/run/archive/open.ts";
import { openRun, type StoredRun } from "../../lib/run/archive/read.ts";
import { curlCommand } from "../../lib/run/curl.ts";
import type { StepRecord } from "../../lib/run/record.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "../frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, OUTPUT_FLAGS } from "../frame/project.ts";

const FLAGS = {
  step: flag.text("ID", "show one step, by its id or by a node that ran once"),
  iteration: flag.integer("show one request of a repeated step, from 1", 1),
  request: flag.boolean("print the request body"),
  response: flag.boolean("print the response body"),
  inputs: flag.boolean("print the inputs"),
  outputs: flag.boolean("print the outputs"),
  resolutions: flag.boolean("print where each input came from"),
  path: flag.text("PATH", "print what a GJSON path selects in that part (by default the response)"),
  shape: flag.boolean("print the part's structure, one path per line"),
  curl: flag.boolean("print the step's request as a curl command"),
  "max-bytes": flag.integer("cut a printed part here; 0 prints it whole", 0, 65536),
  compact: flag.boolean("print JSON on one line"),
  ...OUTPUT_FLAGS,
  ...ARCHIVE_FLAGS,
};
type Flags = FlagValues<typeof FLAGS>;

function chosenPart(flags: Flags): PartName | undefined {
  const given = (Object.keys(PARTS) as PartName[]).filter((name) => flags[name]);
  if (given.length > 1) throw usageProblem(`choose one of --${given.join(" and --")}`);
  for (const name of ["shape", "curl", "iteration"] as const) {
    if (flags[name] && flags.step === undefined) throw usageProblem(`--${name} needs --step`);
  }
  const part = given[0] ?? (flags.path !== undefined || flags.shape ? "response" : undefined);
  if (flags.compact && !flags.json && !part) throw usageProblem("--compact needs --json, or a part to print");
  if (flags.curl && part) throw usageProblem("--curl prints the whole request, so it takes no part");
  return part;
}

function printCut(text: string, { "max-bytes": most }: Flags): void {
  const bytes = utf8(text);
  const isCut = most > 0 && bytes.length > most;
  const shown = isCut ? new TextDecoder().decode(bytes.subarray(0, most), { stream: true }) : text;
  stdout.line(stdout.isTerminal ? stdout.paint(shown) : shown);
  if (isCut) {
    stderr.line(
      `aat: cut at ${most} of ${bytes.length} bytes; narrow it with --path or --shape, or pass --max-bytes 0`,
    );
  }
}

function jsonText(value: unknown, { compact }: Flags): string {
  return JSON.stringify(value, null, compact ? undefined : 2);
}

function showEveryPart({ steps }: StoredRun, part: PartName, flags: Flags): void {
  const found = steps.flatMap(({ stepId, node, load }) => {
    const value = partOf(load(), part, flags.path);
    return value === undefined ? [] : [{ step_id: stepId, node, value }];
  });
  const wanted = flags.path === undefined ? part : `"${flags.path}" in its ${part}`;
  if (found.length === 0) {
    throw problem("no-such-path", `no step has ${wanted}`, { advice: "--step ID --shape lists a step's paths" });
  }
  if (flags.json) return stdout.json(found, flags.compact);
  printCut(columns(found.map(({ step_id, value }) => [step_id, JSON.stringify(value)])).join("\n"), flags);
}

function showStep(step: StepRecord, part: PartName | undefined, flags: Flags): void {
  if (flags.curl) {
    if (!step.request) throw problem("no-such-part", `step "${step.stepId}" sent no request`);
    const curl = curlCommand(step.request);
    return flags.json ? stdout.json({ step_id: step.stepId, curl }, flags.compact) : stdout.line(curl);
  }
  if (!part) return flags.json ? stdout.json(stepJson(step), flags.compact) : stdout.line(...stepLines(step, stdout));
  const value: Json = requirePart(step, part, flags.path);
  if (flags.shape && flags.json) return stdout.json(shapeOf(value), flags.compact);
  const isText = typeof value === "string" && flags.path === undefined && !flags.json;
  printCut(
    flags.shape ? columns(shapeRows(shapeOf(value))).join("\n") : isText ? value : jsonText(value, flags),
    flags,
  );
}

export default defineCommand({
  args: [{ name: "run", doc: "latest, a run or batch id, BATCH/RUN, BATCH/PLAN, a path, or an .aar file" }],
  flags: FLAGS,
  async run({ args: [reference], flags }) {
    const part = chosenPart(flags);
    const { kind, path } = await openRecord(reference, () => archivesOf(flags));
    if (kind === "batch") {
      if (isBundle(reference)) {
        throw usageProblem(
          `${reference} is an exported batch`,
          "unpack it with aat import, or open it with aat web view",
        );
      }
      if (part || flags.step !== undefined) {
        throw usageProblem(`"${reference}" is a batch; name one of its runs, as ${reference}/PLAN`);
      }
      const view = overviewOf(path);
      if (flags.json) stdout.json(overviewJson(view), flags.compact);
      else stdout.line(batchLines(view, stdout).join("\n"));
      return 0;
    }
    const run = isBundle(reference) ? { ...openRun(path), path: reference } : openRun(path);
    const step = flags.step === undefined ? undefined : findStep(run, flags.step);
    if (step) showStep(flags.iteration ? iterationOf(step, flags.iteration) : step, part, flags);
    else if (part) showEveryPart(run, part, flags);
    else if (flags.json) stdout.json(runJson(run), flags.compact);
    else stdout.line(runLines(run, stdout).join("\n"));
    return 0;
  },
});
