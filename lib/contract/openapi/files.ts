/** Reads the files of a description, each once and only when a `$ref` leads there. */
import { collecting, type Diagnostic, Problem, type Source, type Span } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import type { Json } from "../../core/json.ts";
import { dirname, displayPath, resolve } from "../../core/path.ts";
import { nodeAt, parseYaml, toJson, type YamlNode } from "../../core/yaml/mod.ts";
import { type Dialect, pointerKeys, type SpecFile, SpecNode } from "./node.ts";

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

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

class File implements SpecFile {
  readonly root: SpecNode;
  #tree?: YamlNode;
  #named?: Map<string, SpecNode>;
  #pointed = new Map<string, SpecNode>();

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

  spanAt(keys: readonly (string | number)[]): Span | undefined {
    if (this.source.text) this.#tree ??= collecting([], () => parseYaml(this.source));
    return this.#tree && nodeAt(this.#tree, keys);
  }

  resolve(ref: string, from: SpecNode): SpecNode {
    const known = this.#pointed.get(ref);
    if (known) return known;
    const [location, fragment = ""] = ref.split(/#(.*)/s);
    const base = location ? this.#withId(location) ?? this.#open(location, from).root : this.root;
    const target = within(base, decoded(fragment));
    if (target?.exists) {
      this.#pointed.set(ref, target);
      return target;
    }
    // Inside a schema with an `$id` of its own, pointers start at that schema.
    for (let scope = location ? undefined : from as SpecNode | undefined; scope; scope = scope.parent) {
      const local = scope.text("$id") === undefined ? undefined : within(scope, decoded(fragment));
      if (local?.exists) return local;
    }
    throw from.refusal("dangling-ref", `$ref "${ref}" points at nothing in ${displayPath(base.file.source.path)}`);
  }

  /** The schema with this `$id`, or with the anchor `#name`. */
  named(name: string): SpecNode | undefined {
    if (!this.#named) {
      this.#named = new Map();
      const pending = /\$id|\$anchor|\$dynamicAnchor/.test(this.source.text) || !this.source.text ? [this.root] : [];
      for (let node = pending.pop(); node; node = pending.pop()) {
        const [id, anchor] = [node.text("$id"), node.text("$anchor") ?? node.text("$dynamicAnchor")];
        if (id) this.#named.set(id, node).set(id.slice(id.lastIndexOf("/") + 1), node);
        if (anchor) this.#named.set(`#${anchor}`, node);
        for (const child of [...node.items(), ...node.entries().map(([, child]) => child)]) pending.push(child);
      }
    }
    return this.#named.get(name);
  }

  #withId(location: string): SpecNode | undefined {
    return this.dialect === "3.1" && !/^[^:]*\.(json|ya?ml)$/.test(location) ? this.named(location) : undefined;
  }

  #open(location: string, from: SpecNode): File {
    const here = this.source.path;
    const isRemote = URL_SCHEME.test(location) || URL_SCHEME.test(here) || /^[\\/]{2}/.test(location);
    const path = isRemote
      ? URL.parse(location, URL_SCHEME.test(here) ? here : undefined)?.href ?? location
      : resolve(dirname(here), decoded(location));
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

function within(base: SpecNode, fragment: string): SpecNode | undefined {
  if (fragment !== "" && !fragment.startsWith("/")) return (base.file as File).named(`#${fragment}`);
  return pointerKeys(fragment).reduce((node, key) => node.get(key), base);
}

/** The top of a file whose value is already parsed. */
export function rootOf(source: Source, value: Json, dialect: Dialect, remote?: RemoteSources): SpecNode {
  return new File(source, value, dialect, new Map(), remote).root;
}
