/** Text that embeds runtime expressions, as in `Bearer {$inputs.token}`. */
import { problem } from "../../../core/diagnostic.ts";
import { type Position, writerAt } from "../../../request/mod.ts";
import { evaluate, type Scope } from "./scope.ts";
import { type Expression, parseExpression, readExpression, resemblesExpression } from "./syntax.ts";

/** Literal text and expressions, in turn. It starts and ends with text, which may be empty. */
export type Template = (string | Expression)[];

const BRACED = /\{(?<braced>\$[^{}]*)\}/g;
/** Also `${inputs.id}`, and `$inputs.id` with no braces at all. */
const LOOSELY_EMBEDDED = new RegExp(
  [
    BRACED.source,
    /\$\{(?<shellStyle>(?:inputs|steps|workflows)\.[^{}]+)\}/.source,
    /(?<bare>\$(?:inputs|steps|workflows)\.[\w.-]*\w(?:#(?:\/[\w~-]+)+)?)/.source,
  ].join("|"),
  "g",
);

function embeddedIn({ braced, shellStyle, bare }: Record<string, string | undefined>): Expression | undefined {
  if (braced !== undefined) return resemblesExpression(braced) ? parseExpression(braced) : undefined;
  const expression = readExpression(bare ?? `$${shellStyle}`);
  return expression && { ...expression, standardSpelling: `{${expression.standardSpelling ?? expression.text}}` };
}

/** Other braces are literal. In a query, where `$` has a meaning of its own, pass `bracedOnly`. */
export function parseTemplate(text: string, bracedOnly: boolean = false): Template {
  const parts: Template = [];
  let end = 0;
  for (const match of text.matchAll(bracedOnly ? BRACED : LOOSELY_EMBEDDED)) {
    const expression = embeddedIn(match.groups ?? {});
    if (!expression) continue;
    parts.push(text.slice(end, match.index), expression);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** Each value stays text in its position. One that is absent is an error, but in a dry run leaves a gap. */
export function fill(template: Template, scope: Scope, position: Position = "text"): string {
  const writer = writerAt(position);
  for (const part of template) {
    if (typeof part === "string") {
      writer.literal(part);
      continue;
    }
    const value = evaluate(part, scope);
    if (value === undefined && !scope.isDryRun) throw problem("unresolved-request-value", `${part.text} has no value`);
    if (scope.originals.isBinary(value)) {
      throw problem("unsendable", `${part.text} is binary, so it cannot go into text`);
    }
    writer.value(value === undefined ? "" : value);
  }
  return writer.finish();
}
