/** Words a diagnostic as arazzo-cli's `validate --json` does. */
import { collecting, type Diagnostic, type Span } from "../../core/diagnostic.ts";
import { placeOf } from "../../core/place.ts";
import { parseYaml, type YamlNode } from "../../core/yaml/mod.ts";

/** Where loading stopped, as arazzo-cli names it. */
export type Stage = "readFile" | "parseYaml" | "componentResolution" | "validation";

export function stageOf({ code }: Diagnostic): Stage {
  if (/^file-|^bad-encoding$/.test(code)) return "readFile";
  if (/yaml|^wrong-type$|^duplicate-key$|^second-document$|^over-limit$/.test(code)) return "parseYaml";
  return code === "unknown-component" ? "componentResolution" : "validation";
}

/** The first pattern to match a diagnostic's code and message names its kind. Other codes are kinds already. */
const KINDS: [RegExp, string][] = [
  [/^missing-key parameter .*"value"/, "missingParameterValue"],
  [/^missing-key/, "missingRequiredField"],
  [/^unknown-key/, "unknownField"],
  [/^unknown-value unknown parameter/, "invalidParameterLocation"],
  [/^unknown-value unknown criterion/, "invalidCriterionType"],
  [/^unknown-value unknown selector/, "invalidSelectorType"],
  [/^unknown-value unknown async/, "invalidAsyncStep"],
  [/^wrong-type retry/, "invalidRetryField"],
  [/^bad-(?:jsonpath|xpath|pointer)/, "invalidExpression"],
  [/^(?:unknown-component|operation-id|workflow-not|source-|remote-|dangling|unsupported-source)/, "invalidReference"],
];

/** Such as `workflows[0].steps[2].operationId`. */
function pathTo({ start }: Span, root: YamlNode): string {
  let path = "";
  let node: YamlNode | undefined = root;
  while (node && node.kind !== "scalar" && (node === root || node.start <= start)) {
    if (node.kind === "list") {
      const index: number = node.items.findLastIndex((item) => item.start <= start);
      path += index < 0 ? "" : `[${index}]`;
      node = node.items[index];
    } else {
      const entry: { key: { text: string }; value: YamlNode } | undefined = node.entries.findLast(({ key }) =>
        key.start <= start
      );
      path += entry ? `.${entry.key.text}` : "";
      node = entry?.value;
    }
  }
  return path.slice(1);
}

/** arazzo-cli's issues, each with its file, line and column added. */
export function issuesOf(problems: readonly Diagnostic[]) {
  const trees = new Map<unknown, YamlNode | undefined>();
  return problems.map((found) => {
    const { code, message, span, advice } = found;
    if (span && !trees.has(span.source)) trees.set(span.source, collecting([], () => parseYaml(span.source)));
    const source = stageOf(found);
    const tree = trees.get(span?.source);
    const kind = KINDS.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1] ??
      (/^(?:readFile|parseYaml)$/.test(source)
        ? undefined
        : code.replace(/-(\w)/g, (_, letter) => letter.toUpperCase()));
    const { file, line, column, excerpt } = span ? placeOf(span) : {} as Partial<ReturnType<typeof placeOf>>;
    return {
      source,
      kind,
      path: (tree && pathTo(span!, tree)) || undefined,
      message,
      advice,
      file,
      line,
      column,
      excerpt,
    };
  });
}
