/** Reads `.proto` source and its imports, with no need for protoc. */
import { lineSpan, messageOf, problem, type Source, type Span } from "../../core/diagnostic.ts";
import { kindOf, readSource } from "../../core/files.ts";
import { dirname, displayPath, join } from "../../core/path.ts";
import { protobuf, type Root } from "./library.ts";

/** An import is looked for beside the importing file and in each folder above it, where protoc's `-I` usually points. */
function locate(name: string, importer: string): string | undefined {
  for (let folder = dirname(importer);; folder = dirname(folder)) {
    if (kindOf(join(folder, name)) === "file") return join(folder, name);
    if (dirname(folder) === folder) return undefined;
  }
}

function spanOf(source: Source, text: string): Span | undefined {
  const start = source.text.search(new RegExp(`(?<![\\w.])${RegExp.escape(text)}(?!\\w)`));
  return start < 0 ? undefined : { source, start, end: start + text.length };
}

function parseInto(root: Root, source: Source): string[] {
  try {
    const { imports = [], weakImports = [] } = protobuf.parse(source.text, root, { alternateCommentMode: true });
    return [...imports, ...weakImports];
  } catch (cause) {
    const [reason, line] = messageOf(cause).split(/ \(.*line (\d+)\)$/s);
    const span = line ? lineSpan(source, Number(line)) : undefined;
    throw problem("bad-proto", `cannot parse ${displayPath(source.path)}: ${reason}`, { span, cause });
  }
}

export function parseProto(main: Source): Root {
  const root = new protobuf.Root();
  const sources = [main];
  const bundled = new Set<string>();
  const missing = new Set<string>();
  for (const source of sources) {
    for (const name of parseInto(root, source)) {
      const standard = protobuf.common.get(name)?.nested;
      const path = standard ? undefined : locate(name, source.path);
      if (standard && !bundled.has(name)) root.addJSON(standard);
      if (path && !sources.some((known) => known.path === path)) sources.push(readSource(path));
      if (standard) bundled.add(name);
      else if (!path) missing.add(name);
    }
  }
  // An import that only declares options may be missing: options change nothing that we send or read.
  root.deferred = [];
  try {
    return root.resolveAll() as Root;
  } catch (cause) {
    const name = /'([^']+)'/.exec(messageOf(cause))?.[1];
    const span = name ? sources.map((source) => spanOf(source, name)).find(Boolean) : undefined;
    const advice = missing.size > 0 ? `these imports were not found: ${[...missing].join(", ")}` : undefined;
    throw problem("bad-proto", `cannot load ${displayPath(main.path)}: ${messageOf(cause)}`, { span, advice, cause });
  }
}
