/** Reads the files of a description, each once and only when a `$ref` leads there. */
import { collecting, type Diagnostic, Problem, type Source, type Span } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { type Json, tryParseJson } from "../../core/json.ts";
import { dirname, displayPath, resolve } from "../../core/path.ts";
import { percentDecode } from "../../core/text.ts";
import { nodeAt, parseYaml, toJson, type YamlNode } from "../../core/yaml/mod.ts";
import { pointerKeys, valueAt } from "../../query/pointer.ts";
import { type Anchors, NO_ANCHORS } from "./dynamic.ts";
import { idOf, type Names, namesIn } from "./names.ts";
import { type Dialect, type SpecFile, SpecNode } from "./node.ts";

/** Gives the text at a URL that the user has allowed, or `undefined`. Without one, no remote `$ref` resolves. */
export type RemoteSources = (url: string) => Source | undefined;

const URL_SCHEME = /^[a-z][a-z0-9+.-]+:/i;

/** JSON skips the YAML parser, which is several times slower; that parser still explains a broken file. */
export function parseDocument(source: Source): Json {
  if (/^\s*\{/.test(source.text)) {
    try {
      return JSON.parse(source.text);
    } catch { /* YAML in flow style, or a syntax error that needs a position */ }
  }
  return toJson(parseYaml(source));
}

class File implements SpecFile {
  readonly root: SpecNode;
  #tree?: YamlNode;
  #exact?: Json;
  #names?: Names;

  constructor(
    readonly source: Source,
    value: Json,
    readonly dialect: Dialect,
    private readonly siblings: Map<string, File>,
    private readonly remote?: RemoteSources,
  ) {
    this.root = new SpecNode(this, value);
    siblings.set(source.path, this);
  }

  exactAt(keys: readonly (string | number)[]): Json | undefined {
    if (this.#exact === undefined) this.#exact = tryParseJson(this.source.text) ?? null;
    return valueAt(this.#exact, keys.map(String));
  }

  spanAt(keys: readonly (string | number)[]): Span | undefined {
    if (this.source.text) this.#tree ??= collecting([], () => parseYaml(this.source));
    return this.#tree && nodeAt(this.#tree, keys);
  }

  resolve(ref: string, from: SpecNode): SpecNode {
    const [location, written = ""] = ref.split(/#(.*)/s);
    const fragment = percentDecode(written);
    const isAnchor = fragment !== "" && !fragment.startsWith("/");
    const within = (base?: SpecNode) =>
      isAnchor
        ? base && (base.file as File).#named(`${idOf(base)}#${fragment}`)
        : base && pointerKeys(fragment).reduce((node, key) => node.get(key), base);
    // In JSON Schema an `$id` names a schema, and references inside it start from there.
    const identified = this.dialect === "3.1"
      ? within(this.#named(location ? URL.parse(location, idOf(from))?.href ?? "" : idOf(from)))
      : undefined;
    if (identified?.exists) return identified;
    const { root } = location ? this.#open(location, from) : this;
    const target = within(root);
    if (target?.exists) return target;
    throw from.refusal("dangling-ref", `$ref "${ref}" points at nothing in ${displayPath(root.file.source.path)}`);
  }

  dynamicAnchors(node: SpecNode): Anchors {
    const { dynamic } = this.#index;
    return (dynamic.size > 0 && dynamic.get(idOf(node))) || NO_ANCHORS;
  }

  /** The schema with this absolute `$id`, or `$id#anchor`. */
  #named(name: string): SpecNode | undefined {
    return this.#index.named.get(name);
  }

  get #index(): Names {
    const { text } = this.source;
    return this.#names ??= namesIn(
      this.dialect === "3.1" && (!text || /\$(id|anchor|dynamicAnchor)/.test(text)) ? [this.root] : [],
    );
  }

  #open(location: string, from: SpecNode): File {
    const here = this.source.path;
    const isRemote = URL_SCHEME.test(location) || URL_SCHEME.test(here) || /^[\\/]{2}/.test(location);
    const path = isRemote
      ? URL.parse(location, URL_SCHEME.test(here) ? here : undefined)?.href ?? location
      : resolve(dirname(here), percentDecode(location));
    const open = this.siblings.get(path);
    if (open) return open;
    const failures: Diagnostic[] = [];
    const source = isRemote ? this.remote?.(path) : collecting(failures, () => readSource(path));
    if (source) return new File(source, parseDocument(source), this.dialect, this.siblings, this.remote);
    if (!isRemote) throw from.refusal("dangling-ref", `$ref "${from.text("$ref")}": ${new Problem(failures).message}`);
    const advice = "save that file beside the description and refer to it by a relative path";
    throw from.refusal("remote-ref", `$ref "${from.text("$ref")}" is remote, and aat does not fetch it`, advice);
  }
}

/** The top of a file whose value is already parsed. */
export function rootOf(source: Source, value: Json, dialect: Dialect, remote?: RemoteSources): SpecNode {
  return new File(source, value, dialect, new Map(), remote).root;
}
