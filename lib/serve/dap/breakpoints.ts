/** The client's breakpoints, and whether one stops the run at a pause point. */
import { messageOf, positionOf, Problem } from "../../core/diagnostic.ts";
import { kindOf, readSource } from "../../core/files.ts";
import { join, resolve } from "../../core/path.ts";
import { showValue } from "../../core/text.ts";
import type { Frame, PausePoint } from "../../run/pause.ts";
import { type Checkpoint, checkpointFor, checkpointsIn } from "./checkpoints.ts";

export interface Wanted {
  /** Counted from 1. */
  line: number;
  condition?: string;
  /** A number: stop from that hit on. */
  hitCondition?: string;
  /** Print this instead of stopping. `{expression}` in it is evaluated. */
  logMessage?: string;
}

export interface Breakpoint extends Wanted {
  id: number;
  hits: number;
  checkpoint?: Checkpoint;
  /** Why it has no checkpoint. */
  message?: string;
}

/** One name for a file, whatever links or drive letter case the editor reached it by. */
function identity(path: string): string {
  return kindOf(path) ? join(Deno.realPathSync(path)) : resolve(path);
}

function logLine(message: string, frame: Frame): string {
  return message.replace(/\{([^{}]+)\}/g, (_, expression) => {
    const value = frame.evaluate(expression.trim());
    return typeof value === "string" ? value : showValue(value);
  });
}

export class Breakpoints {
  #byFile = new Map<string, Breakpoint[]>();
  #lastId = 0;

  constructor(readonly say: (line: string) => void) {}

  /** Replaces those of one file. */
  async set(path: string, wanted: readonly Wanted[]): Promise<Breakpoint[]> {
    const made: Breakpoint[] = wanted.map((one) => ({ ...one, id: ++this.#lastId, hits: 0 }));
    try {
      const source = readSource(path);
      const checkpoints = await checkpointsIn(source);
      for (const one of made) {
        if (!/^(?:>=)?\s*\d*$/.test(one.hitCondition?.trim() ?? "")) one.message = "a hit count is a number, such as 3";
        else one.checkpoint = checkpointFor(source, checkpoints, one.line);
        if (!one.checkpoint) one.message ??= "there is no step, check, action or output at or after this line";
      }
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      for (const one of made) {
        one.message = `this is not a valid plan or Arazzo document: ${thrown.diagnostics[0].message}`;
      }
    }
    this.#byFile.set(identity(path), made);
    return made;
  }

  /** The workflow that holds a file's first breakpoint. */
  firstWorkflowIn(path: string): string | undefined {
    const placed = this.#byFile.get(identity(path))?.flatMap(({ checkpoint }) => checkpoint ?? []);
    return placed?.sort((a, b) => a.line - b.line)[0]?.workflowId;
  }

  /** The ids of those that stop the run here. */
  hit({ kind, span, stack }: PausePoint): number[] {
    const frame = stack.at(-1);
    if (!span || !frame || this.#byFile.size === 0) return [];
    const { line } = positionOf(span);
    return (this.#byFile.get(identity(span.source.path)) ?? [])
      .filter((one) => one.checkpoint?.line === line && one.checkpoint.kind === kind && this.#stops(one, frame))
      .map(({ id }) => id);
  }

  /** A condition that cannot be evaluated stops the run, so that a typo does not pass for "false". */
  #stops(one: Breakpoint, frame: Frame): boolean {
    try {
      if (one.condition?.trim() && !frame.holds(one.condition)) return false;
      if (++one.hits < Number(one.hitCondition?.replace(">=", "") ?? 0)) return false;
      if (one.logMessage) this.say(logLine(one.logMessage, frame));
    } catch (thrown) {
      this.say(`the breakpoint at line ${one.checkpoint?.line ?? one.line}: ${messageOf(thrown)}`);
    }
    return !one.logMessage;
  }
}
