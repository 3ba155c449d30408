/** What a header can carry. */
import { problem } from "../core/diagnostic.ts";

/** Whether text can be the name of a header or a method. */
export function isHttpToken(text: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(text);
}

export function checkHeader(name: string, value: string): void {
  if (!isHttpToken(name)) throw problem("unsendable", `"${name}" is not a valid header name`);
  // deno-lint-ignore no-control-regex
  if (/[\x00-\x08\x0a-\x1f\x7f]/.test(value)) {
    throw problem(
      "unsendable",
      `header "${name}" holds a line break or control character, which a header cannot carry`,
    );
  }
}
