/** Fills templates so that each value stays text in the position where it lands. */
import { type Position, writerAt } from "../../../request/mod.ts";
import { evaluate, type Scope } from "./scope.ts";
import type { Template } from "./syntax.ts";

export function fill(template: Template, scope: Scope, position: Position = "text"): string {
  const writer = writerAt(position);
  for (const part of template) {
    if (typeof part === "string") {
      writer.literal(part);
      continue;
    }
    const value = evaluate(part, scope);
    writer.value(value === undefined ? "" : value);
  }
  return writer.finish();
}
