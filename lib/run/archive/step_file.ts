/** A file that steps are appended to as they end, one on each line. */
import { clearAlarm, setAlarm } from "../../core/alarm.ts";
import { rename, writeFully } from "../../core/files.ts";
import { utf8 } from "../../core/text.ts";
import type { RunMetadata } from "../outcome.ts";
import type { StepRecord } from "../record.ts";
import type { Redactor } from "../redaction.ts";
import { lineOf, parseStep } from "./line.ts";
import { readLine, scanLines } from "./lines.ts";

/** Quick steps are written several at a time, which costs far less. A kill can lose those of this last moment. */
const HOLD_MS = 50;
const SMALL_BYTES = 65_536;

/** The lock tells a live run from a killed one. On Windows it would also shut readers out. */
export function createLocked(path: string): Deno.FsFile {
  const file = Deno.openSync(path, { write: true, create: true, truncate: true });
  if (Deno.build.os !== "windows") file.lockSync(true);
  return file;
}

export class StepFile {
  #file: Deno.FsFile;
  #written = 0;
  #held: StepRecord[] = [];
  /** How many secrets were known when the oldest line was last redacted. */
  #secretsHidden: number;
  /** What a write in the background threw, kept for the next caller. */
  #failure?: unknown;

  /** The file's first line holds `metadata`, or is empty. */
  constructor(readonly path: string, private readonly redactor: Redactor, private readonly metadata?: RunMetadata) {
    this.#file = createLocked(path);
    this.#secretsHidden = redactor.secrets.size;
    this.write(openingOf(metadata));
  }

  get count(): number {
    return this.#written + this.#held.length;
  }

  /** Whether a secret has been learnt since some line was redacted. */
  get isStale(): boolean {
    return this.redactor.secrets.size > this.#secretsHidden;
  }

  append(step: StepRecord): void {
    this.#held.push(step);
    if (this.#held.length === 1) setAlarm(this.#flushLater, HOLD_MS);
    const isSmall = (step.response?.body?.size ?? 0) < SMALL_BYTES;
    if (!isSmall || !step.passed || step.durationMs >= HOLD_MS || this.#failure) this.#flush();
  }

  write(content: string | Uint8Array): void {
    writeFully(this.#file, typeof content === "string" ? utf8(content) : content);
  }

  /** Writes what is held, and then the whole file again if it shows a secret that has been learnt since. */
  sweep(): void {
    this.#flush();
    if (!this.isStale) return;
    const { path, redactor, redactor: { secrets } } = this;
    this.#secretsHidden = secrets.size;
    const lines = scanLines(path);
    if (!lines.some((line) => secrets.occurIn(readLine(path, line)))) return;
    const stale = this.#file;
    this.#file = createLocked(`${path}.tmp`);
    this.write(openingOf(redactor.record(this.metadata)));
    this.#written = 0;
    for (const line of lines.slice(1)) this.#writeSteps([redactor.record(parseStep(readLine(path, line)))]);
    // Windows cannot replace a file that is open. Elsewhere the old one keeps its lock until the new one is in place.
    if (Deno.build.os === "windows") stale.close();
    rename(`${path}.tmp`, path);
    if (Deno.build.os !== "windows") stale.close();
  }

  close(): void {
    this.#file.close();
  }

  readonly #flushLater = (): void => {
    try {
      this.#flush();
    } catch (thrown) {
      this.#failure = thrown;
    }
  };

  #flush(): void {
    clearAlarm(this.#flushLater);
    if (this.#failure) throw this.#failure;
    this.#writeSteps(this.#held.splice(0));
  }

  #writeSteps(steps: readonly StepRecord[]): void {
    let text = "";
    for (const step of steps) {
      text += this.#written++ === 0 ? "\n" : "\n,";
      for (const piece of lineOf(step)) {
        if (typeof piece === "string") {
          text += piece;
        } else {
          this.write(text);
          this.write(piece);
          text = "";
        }
      }
    }
    this.write(text);
  }
}

function openingOf(metadata: RunMetadata | undefined): string {
  return metadata ? `{"metadata":${JSON.stringify(metadata)},"steps":[` : "";
}
