/** Shapes of text that has a syntax of its own, so that a mistake in it is found at its line when the file loads. */
import { type Diagnostic, error } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { anything, checkedText, refine, type Shape, text } from "../../../core/shape/mod.ts";
import type { YamlNode, YamlScalar } from "../../../core/yaml/node.ts";
import { parsedAt } from "../../../expr/mistake.ts";
import { parseExpression, parsePlainPredicate, parsePredicate, parseText } from "../../../expr/parse.ts";
import { compileRe2 } from "../../../query/re2.ts";

/** How YAML cuts a text with no quotes short, by what comes next in the file. */
const MISREADINGS = [
  { next: /^ +#.*["']/, cause: 'YAML reads " #" as the start of a comment' },
  { next: /^ *,/, cause: "between [ ] or { }, YAML ends a value at a comma" },
];

/** Text that `parse` accepts. A mistake gets a caret at its place in the text. */
function parsedText(label: string, parse: (text: string) => unknown): Shape<string> {
  return {
    label,
    schema: text.schema,
    decode(node, problems, key) {
      if (node.kind !== "scalar") {
        const message = `${key} must be one ${label}, but YAML reads this as a ${
          node.kind === "map" ? "mapping" : "list"
        }`;
        problems.push(error("wrong-type", message, node, `put quotes around the whole ${label}`));
        return "";
      }
      const after = node.source.text.slice(node.end, node.end + 80);
      const found: Diagnostic[] = [];
      parsedAt(node.text, node, parse, found);
      const misreading = node.plain ? MISREADINGS.find(({ next }) => next.test(after))?.cause : undefined;
      const advice = `${misreading}; put quotes around the whole ${label}`;
      problems.push(...found.map((one) => (misreading ? { ...one, advice } : one)));
      return node.text;
    },
  };
}

export const expression: Shape<string> = parsedText("expression", parseExpression);

/** A predicate whose quoted strings may hold placeholders. */
export const predicate: Shape<string> = parsedText("predicate", parsePredicate);

/** A predicate whose quoted strings are plain text. */
export const plainPredicate: Shape<string> = parsedText("predicate", parsePlainPredicate);

export const regex: Shape<string> = checkedText("RE2 pattern", compileRe2);

/** The scalars in a YAML value, at any depth. Keys are left out. */
export function scalarsIn(node: YamlNode | undefined): YamlScalar[] {
  if (!node) return [];
  if (node.kind === "scalar") return [node];
  return (node.kind === "list" ? node.items : node.entries.map(({ value }) => value)).flatMap(scalarsIn);
}

/** Checks the `{{…}}` in every string of a YAML value. */
export function checkPlaceholderSyntax(
  node: YamlNode | undefined,
  problems: Diagnostic[],
  parse: (text: string) => unknown = parseText,
): void {
  for (const scalar of scalarsIn(node)) {
    if (scalar.text.includes("{{")) parsedAt(scalar.text, scalar, parse, problems);
  }
}

/** Any value, whose strings may hold placeholders. */
export const valueWithPlaceholders: Shape<Json> = refine(anything, (value, node, problems) => {
  checkPlaceholderSyntax(node, problems);
  return value;
});
