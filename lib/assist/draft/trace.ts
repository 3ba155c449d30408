/** `plan-trace.json`: every question and answer of one draft. Keys are only ever added. */
import { join } from "../../core/path.ts";
import { writeJsonFile } from "../../run/archive/write.ts";
import { newId } from "../../run/id.ts";
import type { Question } from "../model/providers.ts";
import type { ModelSettings } from "../model/settings.ts";

export const TRACE_FILE = "plan-trace.json";

export interface TracedCall {
  purpose: string;
  durationMs: number;
  inputTokens?: number;
  outputTokens?: number;
  request: Question;
  response?: string;
  /** Why there was no answer, or why it was sent back. */
  error?: string;
}

export interface PlanTrace {
  version: string;
  traceId: string;
  timestamp: string;
  prompt: string;
  model: string;
  provider: string;
  durationMs: number;
  calls: TracedCall[];
  /** As YAML, if the draft succeeded. */
  recipe?: string;
  error?: string;
}

/** A trace for `draftRecipe` to fill in. */
export function newTrace({ model, provider }: ModelSettings): PlanTrace {
  const about = { version: "1.0.0", traceId: newId("trace"), timestamp: new Date().toISOString() };
  return { ...about, prompt: "", model, provider, durationMs: 0, calls: [] };
}

/** Gives the file's path. */
export function writeTrace(traces: string, trace: PlanTrace): string {
  const path = join(traces, trace.traceId, TRACE_FILE);
  writeJsonFile(path, trace);
  return path;
}
