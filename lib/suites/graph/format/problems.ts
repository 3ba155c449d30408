/** The errors and warnings that checks collect, so that all of them are reported together. */
import { type Diagnostic, error, type Span, warning } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";

export class ProblemList {
  readonly all: Diagnostic[] = [];

  error(code: string, message: string, span: Span | undefined, advice?: string): void {
    this.all.push(error(code, message, span, advice));
  }

  warn(code: string, message: string, span: Span | undefined, advice?: string): void {
    this.all.push(warning(code, message, span, advice));
  }

  /** An error for a name that is not among `known`, with the nearest one or else all of them. */
  unknown(kind: string, message: string, name: string, known: Iterable<string>, span: Span | undefined): void {
    this.error(`unknown-${kind.split(" ").at(-1)}`, message + suggestion(name, known, `${kind}s`), span);
  }
}
