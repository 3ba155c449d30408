/** Words a diagnostic as arazzo-cli's `validate --json` does. */
import { collecting, type Diagnostic, type Source, type Span } from "../../core/diagnostic.ts";
import { placeOf } from "../../core/place.ts";
import { parseYaml, type YamlEntry, type YamlNode } from "../../core/yaml/mod.ts";

/** Where loading stopped, as arazzo-cli names it. */
export type Stage = "readFile" | "parseYaml" | "componentResolution" | "validation";

export function stageOf({ code }: Diagnostic): Stage {
  if (/^file-|^bad-encoding$/.test(code)) return "readFile";
  if (/yaml|^wrong-type$|^duplicate-key$|^second-document$|^over-limit$/.test(code)) return "parseYaml";
  return code === "unknown-component" ? "componentResolution" : "validation";
}

/** The first pattern to match a diagnostic's code names its kind. Other codes are kinds already. */
const KINDS: [RegExp, string][] = [
  [/^missing-key$/, "missingRequiredField"],
  [/^unknown-key$/, "unknownField"],
  [/^bad-(?:jsonpath|xpath|pointer)/, "invalidExpression"],
  [/^(?:unknown-component|operation-id|workflow-not|source-|remote-|dangling|unsupported-source)/, "invalidReference"],
];

function kindOf(found: Diagnostic): string | undefined {
  const listed = KINDS.find(([pattern]) => pattern.test(found.code));
  if (listed) return listed[1];
  const stage = stageOf(found);
  if (stage === "readFile" || stage === "parseYaml") return undefined;
  return found.code.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
}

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
      const entry: YamlEntry | undefined = node.entries.findLast(({ key }) => key.start <= start);
      path += entry ? `.${entry.key.text}` : "";
      node = entry?.value;
    }
  }
  return path.slice(1);
}

/** arazzo-cli's issues, each with its file, line and column added. */
export function issuesOf(problems: readonly Diagnostic[]) {
  const trees = new Map<Source, YamlNode | undefined>();
  const pathOf = (span: Span): string | undefined => {
    if (!trees.has(span.source)) trees.set(span.source, collecting([], () => parseYaml(span.source)));
    const tree = trees.get(span.source);
    return (tree && pathTo(span, tree)) || undefined;
  };
  return problems.map((found) => {
    const { message, span, advice } = found;
    const place = span && placeOf(span);
    return {
      source: stageOf(found),
      kind: kindOf(found),
      path: span && pathOf(span),
      message,
      advice,
      file: place?.file,
      line: place?.line,
      column: place?.column,
      excerpt: place?.excerpt,
    };
  });
}
