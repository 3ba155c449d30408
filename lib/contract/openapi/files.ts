/** Reads the files of a description, each once and only when a `$ref` leads there. */
import { collecting, type Diagnostic, Problem, type Source, type Span } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { type Json, tryParseJson } from "../../core/json.ts";
import { dirname, displayPath, relative, resolve } from "../../core/path.ts";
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
  /** The pointers that are being followed, since one may lead through a `$ref` back to itself. */
  #following = new Set<string>();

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

  get entry(): SpecNode {
    const [first] = this.siblings.values();
    return first.root;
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
    // In JSON Schema an `$id` names a schema, and references inside it start from there.
    const id = location ? URL.parse(location, idOf(from))?.href : idOf(from);
    const resource = id === undefined ? undefined : this.#index.named.get(id);
    const identified = resource && this.#find(resource, fragment);
    if (identified) return identified;
    const file = location ? this.#open(location, from) : this;
    const [entryFile] = this.siblings.values();
    // A file that is meant to be bundled points into the main file as if it were already part of it.
    const target = file.#find(file.root, fragment) ?? (location ? undefined : entryFile.#find(this.entry, fragment));
    if (target) return target;
    throw from.refusal("dangling-ref", `$ref "${ref}" points at nothing in ${displayPath(file.source.path)}`);
  }

  /** What a fragment names under `base`. It is an anchor or a pointer, and a pointer may lack its first slash. */
  #find(base: SpecNode, fragment: string): SpecNode | undefined {
    const isPointer = fragment === "" || fragment.startsWith("/");
    const anchored = isPointer ? undefined : this.#index.named.get(`${idOf(base)}#${fragment}`);
    if (anchored || this.#following.has(fragment)) return anchored;
    this.#following.add(fragment);
    try {
      const keys = pointerKeys(isPointer ? fragment : `/${fragment}`);
      const target = keys.reduce((node, key) => node.field(key), base);
      return target.exists ? target : undefined;
    } finally {
      this.#following.delete(fragment);
    }
  }

  dynamicAnchors(node: SpecNode): Anchors {
    const { dynamic } = this.#index;
    return (dynamic.size > 0 && dynamic.get(idOf(node))) || NO_ANCHORS;
  }

  get #index(): Names {
    if (!this.#names) {
      const { text } = this.source;
      const mayHaveNames = this.dialect === "3.1" && (!text || /\$(id|anchor|dynamicAnchor)/.test(text));
      this.#names = namesIn(mayHaveNames ? [this.root] : []);
    }
    return this.#names;
  }

  /** A document with `$self` may name itself and its neighbours by their published URLs. Gives the relative path. */
  #withoutSelf(location: string): string {
    const self = URL.parse(this.root.text("$self") ?? "");
    const target = self && URL.parse(location, self);
    if (!self || !target || target.protocol !== self.protocol || target.host !== self.host) return location;
    if (target.pathname === self.pathname) return "";
    return URL_SCHEME.test(location) || location.startsWith("/")
      ? relative(dirname(self.pathname), target.pathname)
      : location;
  }

  #open(written: string, from: SpecNode): File {
    const location = this.#withoutSelf(written);
    if (location === "") return this;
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
