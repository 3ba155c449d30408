/** What an expression reads, told without evaluating it. */
import { oncePer } from "../core/memo.ts";
import { childrenOf, type Expression, literalText, type Located } from "./tree.ts";
import { TYPE_NAMES } from "./values.ts";

/** A name, with the fields that are plainly read from it: `steps.pet.id` has the field `pet`, then `id`. */
export interface Read extends Located {
  name: string;
  field?: string;
  subfield?: string;
  /** `input` and `output` are the short forms `{{name}}` and `{{step.name}}`. */
  form: "name" | "input" | "output";
  inPlaceholder: boolean;
  /** The last field is only asked about, by `has`. */
  isTested?: boolean;
}

function collect(expression: Expression, variables: readonly string[], inPlaceholder: boolean): Read[] {
  const { start, end } = expression;
  switch (expression.kind) {
    case "name": {
      const { name } = expression;
      return variables.includes(name) ? [] : [{ name, form: "name", inPlaceholder, start, end }];
    }
    case "input":
      return [{ name: expression.name, form: "input", inPlaceholder, start, end }];
    case "output":
      return [{ name: expression.step, field: expression.name, form: "output", inPlaceholder, start, end }];
    case "macro":
      return [
        ...collect(expression.target, variables, inPlaceholder),
        ...collect(expression.body, [...variables, expression.variable], inPlaceholder),
      ];
    case "member":
    case "has": {
      const reads = collect(expression.target, variables, inPlaceholder);
      const key = literalText(expression.key);
      if (key === undefined) return [...reads, ...collect(expression.key, variables, inPlaceholder)];
      const [read] = reads;
      const isDirect = reads.length === 1 && read.start === expression.target.start &&
        read.end === expression.target.end && read.subfield === undefined;
      if (!isDirect) return reads;
      const deeper = { ...read, end: expression.kind === "has" ? expression.key.end : end };
      return [{
        ...deeper,
        [read.field === undefined ? "field" : "subfield"]: key,
        isTested: expression.kind === "has",
      }];
    }
    default: {
      const inText = inPlaceholder || expression.kind === "text";
      return childrenOf(expression).flatMap((child) => collect(child, variables, inText));
    }
  }
}

/** The variables of macros and the names of types are left out. */
export const readsOf: (expression: Expression) => readonly Read[] = oncePer((expression) => {
  const isType = ({ name, form, field }: Read): boolean => form === "name" && !field && TYPE_NAMES.has(name);
  return collect(expression, [], false).filter((read) => !isType(read));
});

/** The names that a predicate reads from its data, each once. */
export function fieldsReadBy(predicate: Expression): string[] {
  return [...new Set(readsOf(predicate).filter(({ inPlaceholder }) => !inPlaceholder).map(({ name }) => name))];
}
