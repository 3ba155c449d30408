/** Strict shapes for file formats, and decoding a file with one. */
import { type Diagnostic, hasErrors, Problem, type Source } from "../diagnostic.ts";
import type { YamlNode } from "../yaml/node.ts";
import { parseYaml } from "../yaml/parse.ts";
import type { Shape } from "./shape.ts";

export * from "./collections.ts";
export * from "./json.ts";
export * from "./record.ts";
export * from "./rules.ts";
export * from "./scalars.ts";
export * from "./shape.ts";

/** Decodes a YAML or JSON document. Throws all its problems together, or adds its warnings to `warnings`. */
export function decode<T>(shape: Shape<T>, from: Source | YamlNode, warnings: Diagnostic[] = []): T {
  const problems: Diagnostic[] = [];
  const value = shape.decode("kind" in from ? from : parseYaml(from), problems, "the file");
  for (const found of problems) if (found.severity === "warning") warnings.push(found);
  if (hasErrors(problems)) throw new Problem(problems.filter((found) => found.severity === "error"));
  return value;
}
