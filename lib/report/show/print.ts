/** Prints what `aat run show` is asked for: a batch, a run, a step, or a part of one step or of them all. */
import { problem } from "../../core/diagnostic.ts";
import { utf8 } from "../../core/text.ts";
import { gjsonRaw } from "../../query/gjson/mod.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import { curlCommand } from "../../run/curl.ts";
import type { StepRecord } from "../../run/record.ts";
import type { Body } from "../../transport/body.ts";
import { wireBody } from "../../transport/charset.ts";
import { columns, stderr, stdout } from "../terminal/screen.ts";
import { batchLines, overviewJson, overviewOf } from "./batch.ts";
import { findStep, iterationOf, type PartName, partOf, requirePart } from "./parts.ts";
import { runJson, runLines } from "./run.ts";
import { shapeOf, shapeRows } from "./shape.ts";
import { stepJson, stepLines } from "./step.ts";

/** As the flags of `aat run show` have them. */
export interface ShowOptions {
  step?: string;
  iteration?: number;
  part?: PartName;
  path?: string;
  shape: boolean;
  curl: boolean;
  json: boolean;
  compact: boolean;
  /** 0 prints a part whole. */
  maxBytes: number;
}

function printCut(text: string, maxBytes: number): void {
  const bytes = utf8(text);
  const isCut = maxBytes > 0 && bytes.length > maxBytes;
  const shown = isCut ? new TextDecoder().decode(bytes.subarray(0, maxBytes), { stream: true }) : text;
  stdout.line(stdout.isTerminal ? stdout.paint(shown) : shown);
  if (isCut) noteCut(maxBytes, bytes.length);
}

function noteCut(maxBytes: number, size: number): void {
  stderr.line(`aat: cut at ${maxBytes} of ${size} bytes; narrow it with --path or --shape, or pass --max-bytes 0`);
}

/** A pipe or a file gets the very bytes. A terminal gets text that is safe to print, and JSON laid out. */
function printBody(body: Body, maxBytes: number): void {
  if (stdout.stream.isTerminal()) {
    const laidOut = body.isJson ? gjsonRaw(body.text, "@pretty")?.trimEnd() : undefined;
    const text = laidOut ??
      (body.isText ? body.text : `(${body.size} bytes that are not text; redirect them to a file)`);
    return printCut(stdout.paint(text), maxBytes);
  }
  const isCut = maxBytes > 0 && body.bytes.length > maxBytes;
  stdout.write(isCut ? body.bytes.subarray(0, maxBytes) : body.bytes);
  if (isCut) noteCut(maxBytes, body.bytes.length);
}

function printPartOfEveryStep({ steps }: StoredRun, part: PartName, options: ShowOptions): void {
  const { path } = options;
  const found = steps.flatMap(({ stepId, node, load }) => {
    const value = partOf(load(), part, path);
    return value === undefined ? [] : [{ step_id: stepId, node, value }];
  });
  if (found.length === 0) {
    const wanted = path === undefined ? part : `"${path}" in its ${part}`;
    throw problem("no-such-path", `no step has ${wanted}`, { advice: "--step ID --shape lists a step's paths" });
  }
  if (options.json) return stdout.json(found, options.compact);
  printCut(columns(found.map(({ step_id, value }) => [step_id, JSON.stringify(value)])).join("\n"), options.maxBytes);
}

function printPart(step: StepRecord, part: PartName, { path, shape, json, compact, maxBytes }: ShowOptions): void {
  const message = part === "request" || part === "response" ? step[part] : undefined;
  const body = message && wireBody(message);
  if (body && path === undefined && !(shape || json || compact)) return printBody(body, maxBytes);
  const value = requirePart(step, part, path);
  if (shape && json) stdout.json(shapeOf(value), compact);
  else if (shape) printCut(columns(shapeRows(shapeOf(value))).join("\n"), maxBytes);
  else if (typeof value === "string" && path === undefined && !json) printCut(value, maxBytes);
  else printCut(JSON.stringify(value, null, compact ? undefined : 2), maxBytes);
}

function printCurl({ stepId, request, response }: StepRecord, { json, compact }: ShowOptions): void {
  if (!request) throw problem("no-such-part", `step "${stepId}" sent no request`);
  const curl = curlCommand(request, response);
  if (json) stdout.json({ step_id: stepId, curl }, compact);
  else stdout.line(curl);
}

function printStep(step: StepRecord, options: ShowOptions): void {
  if (options.curl) printCurl(step, options);
  else if (options.part) printPart(step, options.part, options);
  else if (options.json) stdout.json(stepJson(step), options.compact);
  else stdout.line(...stepLines(step, stdout));
}

export function printRun(run: StoredRun, options: ShowOptions): void {
  if (options.step !== undefined) {
    const step = findStep(run, options.step);
    printStep(options.iteration ? iterationOf(step, options.iteration) : step, options);
  } else if (options.part) printPartOfEveryStep(run, options.part, options);
  else if (options.json) stdout.json(runJson(run), options.compact);
  else stdout.line(runLines(run, stdout).join("\n"));
}

export function printBatch(folder: string, { json, compact }: ShowOptions): void {
  const overview = overviewOf(folder);
  if (json) stdout.json(overviewJson(overview), compact);
  else stdout.line(batchLines(overview, stdout).join("\n"));
}
