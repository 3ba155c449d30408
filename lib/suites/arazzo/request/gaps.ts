/** What becomes of a part of a request that has no value. */
import { Problem, problem, type Span } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Position } from "../../../request/mod.ts";
import { isAmong } from "../document/references.ts";
import type { Value } from "../expression/compiler.ts";
import type { Scope } from "../expression/scope.ts";
import type { Expression } from "../expression/syntax.ts";

export const UNRESOLVED = "unresolved-request-value";

/** Gives a fault in building a request its error code and, if it has none, its place. */
export function refusingAs<T>(code: string, span: Span | undefined, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    const newCode = thrown.code === UNRESOLVED ? UNRESOLVED : code;
    throw new Problem(thrown.diagnostics.map((found) => ({ ...found, code: newCode, span: found.span ?? span })));
  }
}

export interface ReadValue {
  value: Json | undefined;
  /** For each expression in it that had no value, a sentence that says so. */
  absences: string[];
  /** Those of them that the author cannot be taken to expect. */
  surprises: string[];
  /** It reads the output of a step that has not run yet. */
  isEarly: boolean;
}

export class Gaps {
  /** `declaredInputs` are those that the workflow's schema lists. */
  constructor(readonly scope: Scope, readonly declaredInputs: readonly string[]) {}

  /** With `mayWait`, text that embeds the output of a step that has not run has no value, and is no error. */
  read(value: Value, position?: Position, mayWait: boolean = false): ReadValue {
    const absences: string[] = [];
    const surprises: string[] = [];
    let isEarly = false;
    const noteAbsent = (message: string, expression?: Expression): void => {
      this.scope.noteAbsent(message, expression);
      absences.push(message);
      isEarly ||= expression?.root === "steps" && !this.scope.steps.has(expression.names[0]);
      if (!expression || !this.#isExpected(expression)) surprises.push(message);
    };
    try {
      const result = value({ ...this.scope, noteAbsent }, position);
      return { value: result, absences, surprises, isEarly };
    } catch (thrown) {
      // A workflow may give all its steps `Bearer {$steps.login.outputs.token}`, the login step included.
      const isOnlyEarly = thrown instanceof Problem && thrown.code === UNRESOLVED && isEarly && surprises.length === 0;
      if (!isOnlyEarly || !mayWait) throw thrown;
      return { value: undefined, absences, surprises, isEarly };
    }
  }

  /** Refuses the request. A dry run, whose responses are pretended, only warns. */
  refuse(message: string, absences: readonly string[] = [], span?: Span): void {
    const whole = absences.length > 0 ? `${message}: ${absences.join("; ")}` : message;
    if (!this.scope.isDryRun) throw problem(UNRESOLVED, whole, { span });
    if (absences.length === 0) this.scope.noteAbsent(whole);
  }

  /** Lets the request go without an optional part, and warns unless the author expected that. */
  allow(what: string, { surprises }: ReadValue): void {
    if (surprises.length > 0 && !this.scope.isDryRun) this.scope.warn(`${what} is left out: ${surprises.join("; ")}`);
  }

  /** An optional input may be absent, and so may the output of a step that has not run, as on a loop's first turn. */
  #isExpected({ root, names: [name], text }: Expression): boolean {
    const { scope, declaredInputs } = this;
    if (root === "steps") return !scope.steps.has(name);
    if (root !== "inputs" || declaredInputs.length === 0 || isAmong(name, Object.keys(scope.inputs))) return false;
    if (isAmong(name, declaredInputs)) return true;
    this.refuse(`${text} is neither given nor declared${suggestion(name, declaredInputs, "inputs")}`);
    return false;
  }
}
