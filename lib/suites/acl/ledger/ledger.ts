/**
 * A session's `repairs.jsonl`. It is only ever appended to, under one lock for the whole workspace, and all state is
 * replayed from it. A line counts once its line break is on the disk, so a process may be killed at any point.
 */
import { messageOf } from "../../../core/diagnostic.ts";
import { fileProblem, kindOf, readRange, writeFully } from "../../../core/files.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { basename, displayPath, join } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import { utf8 } from "../../../core/text.ts";
import type { Actor, RepairStatus } from "../context/findings.ts";
import type { Entry, Transition } from "./entries.ts";
import { checkStoredFinding, storedEvidence } from "./lines.ts";
import { lockWorkspace } from "./locks.ts";
import { applyTransition, newRecord, type RepairRecord } from "./record.ts";
import { isActive, isId, MOVES, repairProblem } from "./states.ts";

const VERSION = 1;
const LINE_BREAK = 10;

export type Move = Partial<Transition> & { status: RepairStatus; actor: Actor };

export class Ledger {
  readonly session: string;
  readonly path: string;
  /** In the order in which they were sent. */
  readonly records = new Map<string, RepairRecord>();
  /** The moves of each finding. */
  readonly history = new Map<string, Transition[]>();
  readonly requests = new Map<string, Transition>();
  /** How much of the file has been replayed. */
  #bytes = 0;
  #lines = 0;
  #isLocked = false;

  /** `folder` is the session's. */
  constructor(readonly folder: string) {
    this.session = basename(folder);
    this.path = join(folder, "repairs.jsonl");
    this.refresh();
  }

  /** Takes in what other processes have appended. It needs no lock, and leaves an unfinished last line alone. */
  refresh(): void {
    if (!kindOf(this.path)) return;
    using file = this.#open({ read: true });
    const { size } = file.statSync();
    if (size > limit("REPAIR_LEDGER_BYTES")) throw overLimit("REPAIR_LEDGER_BYTES", displayPath(this.path));
    const bytes = readRange(file, this.#bytes, Math.max(0, size - this.#bytes));
    for (let start = 0, end; (end = bytes.indexOf(LINE_BREAK, start)) >= 0; start = end + 1) {
      try {
        this.#replay(JSON.parse(new TextDecoder().decode(bytes.subarray(start, end))));
      } catch (thrown) {
        throw repairProblem("ledger_invalid", `${displayPath(this.path)}:${this.#lines + 1}: ${messageOf(thrown)}`);
      }
      this.#bytes += end + 1 - start;
      this.#lines++;
    }
  }

  /** Does `work` on the latest state, while no other process can change any ledger of the workspace. `held` is another ledger, if this is called within its update. */
  update<T>(work: () => T, held?: Ledger): T {
    using _lock = held && held.#isLocked ? undefined : lockWorkspace(this.folder);
    this.refresh();
    this.#isLocked = true;
    try {
      return work();
    } finally {
      this.#isLocked = false;
    }
  }

  recordOf(findingId: string): RepairRecord {
    const record = this.records.get(findingId);
    if (record) return record;
    const hint = suggestion(findingId, [...this.records.keys()]);
    const message = `the session "${this.session}" has no finding "${findingId}"${hint}`;
    throw repairProblem("not_found", message, "aat acl agent repair-inbox lists them");
  }

  /** Only within {@link update}. */
  append(entry: Entry): void {
    if (!this.#isLocked) throw new Error("a ledger is written only under the lock");
    const line = utf8(`${JSON.stringify({ version: VERSION, ...entry })}\n`);
    if (this.#bytes + line.length > limit("REPAIR_LEDGER_BYTES")) {
      throw overLimit("REPAIR_LEDGER_BYTES", displayPath(this.path));
    }
    using file = this.#open({ write: true, create: true });
    try {
      // What lies past the last whole line is from a process that was killed, and nobody was told of it.
      file.truncateSync(this.#bytes);
      file.seekSync(this.#bytes, Deno.SeekMode.Start);
      writeFully(file, line);
      file.syncDataSync();
    } catch (cause) {
      throw fileProblem("write", this.path, cause);
    }
    this.refresh();
  }

  /** Appends a move. The attempt and the lease carry over, for as long as the new state has them. */
  move(record: RepairRecord, move: Move): void {
    const { finding: { id }, status: from } = record;
    if (!MOVES[from].includes(move.status)) {
      const advice = `aat acl agent repair-inspect ${id} --session ${this.session} shows the next step`;
      throw repairProblem("transition_invalid", `"${id}" is ${from}, and cannot become ${move.status}`, advice);
    }
    const event: Transition = {
      session: this.session,
      finding_id: id,
      sequence: record.sequence + 1,
      timestamp_ms: Date.now(),
      ...move,
      request_id: move.request_id ?? `aat-${crypto.randomUUID()}`,
      attempt_id: move.status === "queued" ? null : move.attempt_id ?? record.attempt_id,
      lease_expires_at_ms: isActive(move.status) ? move.lease_expires_at_ms ?? record.lease_expires_at_ms : null,
      summary: move.summary ?? null,
      message: move.message ?? null,
    };
    this.append({ kind: "transition", event });
  }

  #open(options: Deno.OpenOptions): Deno.FsFile {
    try {
      return Deno.openSync(this.path, options);
    } catch (cause) {
      throw fileProblem(options.write ? "write" : "read", this.path, cause);
    }
  }

  /** A3S Test's own lines have no version. */
  #replay(entry: Entry & { version?: number }): void {
    if ((entry.version ?? VERSION) !== VERSION) throw new Error(`it is not a line of version ${VERSION}`);
    if (entry.kind === "submitted") {
      const { finding } = entry;
      if (!isId(finding.id) || this.records.has(finding.id)) throw new Error("the finding's id is bad or taken");
      checkStoredFinding(finding);
      this.records.set(finding.id, newRecord(finding, entry.timestamp_ms));
      this.history.set(finding.id, []);
    } else if (entry.kind === "before_evidence") {
      this.recordOf(entry.finding_id).before_evidence = storedEvidence(entry.evidence);
    } else if (entry.kind === "transition") {
      const { event } = entry;
      const record = this.recordOf(event.finding_id);
      if (event.sequence !== record.sequence + 1 || !MOVES[record.status].includes(event.status)) {
        throw new Error(`this move does not follow from ${record.status}, at sequence ${record.sequence}`);
      }
      applyTransition(record, event);
      this.history.get(event.finding_id)?.push(event);
      this.requests.set(event.request_id, event);
    } else throw new Error("it is of no known kind");
  }
}
