/** Reads an environment file, and builds one environment from its includes, parents, shared part and vars. */
import { type Diagnostic, error, type Problem, problem, type Span, throwErrors } from "../core/diagnostic.ts";
import { readSource } from "../core/files.ts";
import { own } from "../core/json.ts";
import { dirname, displayPath, resolve } from "../core/path.ts";
import { decode } from "../core/shape/mod.ts";
import { suggestion } from "../core/suggest.ts";
import { entryOf, isNull, parseYaml, type YamlEntry, type YamlNode, type YamlScalar } from "../core/yaml/mod.ts";
import { type EnvironmentEntry, environmentEntry, multiEnvironmentFile, singleEnvironmentFile } from "./format.ts";

export interface Environment extends EnvironmentEntry {
  name: string;
  /** What it was built from, if there is a file. */
  file?: EnvironmentFile;
  /** Those of its `vars` that the command line gave. */
  givenVars?: Readonly<Record<string, string>>;
}

export interface EnvironmentFile {
  isMulti: boolean;
  /** Those that can be selected, sorted. */
  names: string[];
  /** The vars that it declares or uses. */
  knownVars: string[];
  /** Throws if the environment does not build. A single-environment file takes no name. */
  build(name: string | undefined, vars?: Readonly<Record<string, string>>): Environment;
}

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
const MERGED_BY_KEY = ["headers", "values", "vars", "settings", "identities"];

function entriesOf(node: YamlNode | undefined): readonly YamlEntry[] {
  return node?.kind === "map" ? node.entries : [];
}

/** Merging and substitution work on the YAML tree, so that the result still points into the files. */
function merge(under: YamlNode | undefined, over: YamlNode, isEntry: boolean = true): YamlNode {
  if (under?.kind === "list" && over.kind === "list") return { ...over, items: [...under.items, ...over.items] };
  if (under?.kind !== "map" || over.kind !== "map") return isNull(over) ? under ?? over : over;
  const entries = new Map(under.entries.map((entry) => [entry.key.text, entry]));
  for (const { key, value } of over.entries) {
    if (isEntry && (isNull(value) || (value.kind === "scalar" && value.text === ""))) continue;
    const combines = isEntry && (MERGED_BY_KEY.includes(key.text) || key.text === "overrides");
    entries.set(key.text, { key, value: combines ? merge(entries.get(key.text)?.value, value, false) : value });
  }
  return { ...over, entries: [...entries.values()] };
}

function substitute(node: YamlNode, lookup: (name: string, at: Span) => string, isData: boolean = false): YamlNode {
  if (node.kind === "list") return { ...node, items: node.items.map((item) => substitute(item, lookup, isData)) };
  if (node.kind === "map") {
    const within = ({ key, value }: YamlEntry): YamlNode => substitute(value, lookup, isData || key.text === "values");
    return {
      ...node,
      entries: node.entries.map((entry) => entry.key.text === "vars" ? entry : { ...entry, value: within(entry) }),
    };
  }
  const text = node.text.replace(VARIABLE, (_, name) => lookup(name, node));
  return text === node.text ? node : { ...node, text, plain: !isData && /^(?:true|false|\d+)$/.test(text) };
}

/** Checks a multi-environment file's keys. A value that holds a `${var}` is judged once it is filled in. */
function checkedTree(node: YamlNode, warnings: Diagnostic[]): YamlNode {
  const problems: Diagnostic[] = [];
  multiEnvironmentFile.decode(node, problems, "the file");
  throwErrors(problems.filter(({ span }) => !(span as YamlScalar | undefined)?.text?.includes("${")));
  warnings.push(...problems.filter((found) => found.severity === "warning"));
  return node;
}

/** What a file's `${name}` stand for: its own `vars`, under those of the command line. */
function fillVars(
  tree: YamlNode,
  name: string,
  given: Readonly<Record<string, string>>,
): { filled: YamlNode; vars: Record<string, string> } {
  const declared = entriesOf(entryOf(tree, "vars")?.value).map(({ key, value }) => [key.text, textOf(value)]);
  const vars: Record<string, string> = { ...Object.fromEntries(declared), ...given };
  const problems: Diagnostic[] = [];
  const filled = substitute(tree, (used, at) => {
    const value = own(vars, used);
    const message = `unresolved variable \${${used}} in environment "${name}"`;
    const advice = `declare it under vars, or pass --var ${used}=VALUE`;
    if (value === undefined) problems.push(error("unresolved-var", message, at, advice));
    return value ?? "";
  });
  throwErrors(problems);
  return { filled, vars };
}

function textOf(node: YamlNode | undefined): string {
  return node?.kind === "scalar" ? node.text : "";
}

/** The names that the trees write as `${name}`. */
function usedVars(trees: readonly YamlNode[]): string[] {
  const used: string[] = [];
  const note = (name: string): string => {
    used.push(name);
    return "";
  };
  for (const tree of trees) substitute(tree, note);
  return used;
}

function withIncludes(root: YamlNode, warnings: Diagnostic[]): YamlNode[] {
  const include = entryOf(checkedTree(root, warnings), "include")?.value;
  const included = (include?.kind === "list" ? include.items : []).map((item) => {
    const tree = checkedTree(parseYaml(readSource(resolve(dirname(root.source.path), textOf(item)), item)), warnings);
    const nested = entryOf(tree, "include")?.key;
    if (nested) throw problem("nested-include", "an included file cannot include others", { span: nested });
    return tree;
  });
  return [root, ...included];
}

function multiFile(root: YamlNode, warnings: Diagnostic[]): EnvironmentFile {
  const trees = withIncludes(root, warnings);
  let shared: YamlNode | undefined;
  for (const part of trees.flatMap((tree) => entryOf(tree, "shared")?.value ?? [])) shared = merge(shared, part);
  const entries = new Map<string, YamlNode>();
  for (const { key, value } of trees.flatMap((tree) => entriesOf(entryOf(tree, "environments")?.value))) {
    entries.set(key.text, merge(entries.get(key.text), value));
  }
  const names = [...entries.keys()].filter((name) => !name.startsWith("_")).sort();
  const declared = [shared, ...entries.values()].flatMap((one) => entriesOf(entryOf(one, "vars")?.value));

  /** `chain` ends in the entry's own name. */
  function withParents(entry: YamlNode, chain: string[]): YamlNode {
    const span = entryOf(entry, "extends")?.value;
    if (!span || isNull(span)) return entry;
    const name = textOf(span);
    const parent = entries.get(name);
    if (chain.includes(name)) throw problem("bad-extends", `extends cycle: ${[...chain, name].join(" → ")}`, { span });
    if (parent) return merge(withParents(parent, [...chain, name]), entry);
    const message = `"${chain.at(-1)}" extends the unknown environment "${name}"${suggestion(name, entries.keys())}`;
    throw problem("bad-extends", message, { span });
  }

  function unknownEnvironment(name: string | undefined): Problem {
    const file = displayPath(root.source.path);
    if (name === undefined) {
      const message = `${file} has several environments, so one must be chosen (environments: ${names.join(", ")})`;
      return problem("unknown-environment", message, {
        advice: "pass --env NAME, or set defaultEnvironment in the manifest",
      });
    }
    const why = entries.has(name) ? "is abstract: it can only be extended" : `not found in ${file}`;
    return problem("unknown-environment", `environment "${name}" ${why}${suggestion(name, names, "environments")}`);
  }

  function build(name: string | undefined, givenVars: Readonly<Record<string, string>> = {}): Environment {
    const entry = name !== undefined && names.includes(name) && entries.get(name);
    if (!entry) throw unknownEnvironment(name);
    const { filled, vars } = fillVars(merge(shared, withParents(entry, [name])), name, givenVars);
    return { ...decode(environmentEntry, filled), name, vars, givenVars };
  }

  return { isMulti: true, names, knownVars: [...declared.map(({ key }) => key.text), ...usedVars(trees)], build };
}

/** Without `vars` of its own or any `--var`, a single environment's `${…}` is plain text. */
function singleFile(root: YamlNode, warnings: Diagnostic[]): EnvironmentFile {
  const written = decode(singleEnvironmentFile, root, warnings);
  const { environment: ownName } = written;

  function build(name: string | undefined, givenVars: Readonly<Record<string, string>> = {}): Environment {
    if (name !== undefined) {
      const message = `--env needs a multi-environment file, but ${
        displayPath(root.source.path)
      } holds the single environment`;
      throw problem("single-environment", `${message} "${ownName}"`, { kind: "usage" });
    }
    if (!written.vars && Object.keys(givenVars).length === 0) return { ...written, name: ownName };
    const { filled, vars } = fillVars(root, ownName, givenVars);
    return { ...decode(singleEnvironmentFile, filled), name: ownName, vars, givenVars };
  }

  return {
    isMulti: false,
    names: [ownName],
    knownVars: [...Object.keys(written.vars ?? {}), ...usedVars([root])],
    build,
  };
}

/** `span` is where the file was named. */
export function readEnvironmentFile(path: string, warnings: Diagnostic[] = [], span?: Span): EnvironmentFile {
  const root = parseYaml(readSource(path, span));
  const isMulti = ["environments", "include", "shared"].some((key) => entryOf(root, key));
  return isMulti ? multiFile(root, warnings) : singleFile(root, warnings);
}

/** A `--var` that nothing reads is misspelt, and the run would go on with the value that it was meant to replace. */
export function requireKnownVars(given: Readonly<Record<string, string>> | undefined, known: readonly string[]): void {
  const unknown = Object.keys(given ?? {}).filter((name) => !known.includes(name));
  throwErrors(unknown.map((name) => {
    const hint = suggestion(name, new Set(known), "vars");
    return error(
      "unknown-var",
      `--var ${name}: the environment file neither declares nor uses it, nor does a plan${hint}`,
    );
  }));
}
