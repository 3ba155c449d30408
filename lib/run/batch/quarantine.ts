/** Quarantine: tests that still run and are still shown, but whose failure does not fail the batch, until a date. */
import { type Diagnostic, error, type Span, throwErrors } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { decode, integerFrom, listOf, optional, record, required } from "../../core/shape/mod.ts";
import { scalar, spanOf, text, withRules } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import { isDate } from "../../expr/time.ts";
import { type Quarantine, rowLabel, type TestName } from "../archive/rows.ts";

const DAY_MS = 24 * 3_600_000;

const date = scalar("a date written YYYY-MM-DD", { type: "string" }, (_, day) => isDate(day) ? day : undefined);

const ENTRY = withRules(
  record("a quarantine entry", {
    test: required(text, "The test's name, as a batch prints it. Without its `[…]`, it covers every layer and row."),
    reason: required(text, "Why it fails."),
    owner: required(text, "Who will mend it."),
    issue: required(text, "Where that is tracked."),
    until: required(date, "The last day, in UTC, on which its failure is excused."),
  }),
  (entry, complain) => {
    for (const [key, value] of Object.entries(entry)) {
      if (value.trim() === "") complain(key, `${key} must not be empty`);
    }
  },
);

export const QUARANTINE_FILE = record("a quarantine file", {
  version: optional(integerFrom(1, 1), "The format's version. Default: 1."),
  tests: optional(listOf(ENTRY), "The tests in quarantine."),
});

export interface QuarantineEntry extends Quarantine {
  test: string;
  span?: Span;
}

export class QuarantineList {
  readonly #byTest = new Map<string, QuarantineEntry>();

  /**
   * Throws if an entry is repeated or has expired. With `codePrefix`, each message starts with its code, as ACL's do.
   */
  constructor(readonly entries: readonly QuarantineEntry[], readonly codePrefix?: string) {
    const problems: Diagnostic[] = [];
    for (const entry of entries) {
      const { test, owner, issue, expiresAtMs, span } = entry;
      if (this.#byTest.has(test)) {
        problems.push(this.#error("duplicate", `"${test}" is in quarantine twice`, span));
      } else if (expiresAtMs <= Date.now()) {
        const message = `the quarantine of "${test}" expired at ${new Date(expiresAtMs).toISOString()}`;
        const advice = `remove it, or have its owner extend it (${owner}, ${issue})`;
        problems.push(this.#error("expired", message, span, advice));
      }
      this.#byTest.set(test, entry);
    }
    throwErrors(problems);
  }

  of(test: TestName): Quarantine | undefined {
    const entry = this.#byTest.get(rowLabel(test)) ?? this.#byTest.get(test.planName);
    return entry && { reason: entry.reason, owner: entry.owner, issue: entry.issue, expiresAtMs: entry.expiresAtMs };
  }

  /** A warning for each entry that names none of these tests. */
  strays(tests: readonly TestName[]): Diagnostic[] {
    const names = new Set(tests.flatMap((test) => [test.planName, rowLabel(test)]));
    return this.entries.filter(({ test }) => !names.has(test)).map(({ test, span }) => {
      const message = `"${test}" is in quarantine, but is not among these tests${suggestion(test, names)}`;
      return { ...this.#error("target_missing", message, span), severity: "warning" };
    });
  }

  #error(fault: string, message: string, span?: Span, advice?: string): Diagnostic {
    if (this.codePrefix === undefined) return error(`quarantine_${fault}`, message, span, advice);
    const code = `${this.codePrefix}quarantine_${fault}`;
    return error(code, `${code}: ${message}`, span, advice);
  }
}

export function readQuarantineFile(path: string): QuarantineList {
  const { tests = [] } = decode(QUARANTINE_FILE, readSource(path));
  return new QuarantineList(tests.map((entry) => {
    const { test, reason, owner, issue, until } = entry;
    return { test, reason, owner, issue, expiresAtMs: Date.parse(until) + DAY_MS, span: spanOf(entry, "test") };
  }));
}
