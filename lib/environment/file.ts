/** Reads an environment file, and builds one environment from its includes, parents, shared part and vars. */
import { type Diagnostic, error, problem, type Span, throwErrors } from "../core/diagnostic.ts";
import { readSource } from "../core/files.ts";
import { dirname, displayPath, resolve } from "../core/path.ts";
import { decode } from "../core/shape/mod.ts";
import { suggestion } from "../core/suggest.ts";
import { entryOf, isNull, parseYaml, type YamlEntry, type YamlNode, type YamlScalar } from "../core/yaml/mod.ts";
import { type EnvironmentEntry, environmentEntry } from "./format.ts";
import { multiEnvironmentFile, singleEnvironmentFile } from "./format.ts";

export interface Environment extends EnvironmentEntry {
  name: string;
}

export interface EnvironmentFile {
  isMulti: boolean;
  /** Those that can be selected, sorted. */
  names: string[];
  /** Throws if the environment does not build. A single-environment file takes no name and no vars. */
  build(name: string | undefined, vars?: Readonly<Record<string, string>>): Environment;
}

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
const MERGED_BY_KEY = ["headers", "values", "vars", "settings"];

function entriesOf(node: YamlNode | undefined): readonly YamlEntry[] {
  return node?.kind === "map" ? node.entries : [];
}

/** Merging and substitution work on the YAML tree, so that the result still points into the files. */
function merge(under: YamlNode | undefined, over: YamlNode | undefined, isEntry: boolean = true): YamlNode | undefined {
  if (under?.kind === "list" && over?.kind === "list") return { ...over, items: [...under.items, ...over.items] };
  if (under?.kind !== "map" || over?.kind !== "map") return over && !isNull(over) ? over : under ?? over;
  const entries = new Map(under.entries.map((entry) => [entry.key.text, entry]));
  for (const { key, value } of over.entries) {
    if (isEntry && (isNull(value) || (value.kind === "scalar" && value.text === ""))) continue;
    const combines = isEntry && (MERGED_BY_KEY.includes(key.text) || key.text === "overrides");
    entries.set(key.text, { key, value: combines ? merge(entries.get(key.text)?.value, value, false)! : value });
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

function multiFile(root: YamlNode, warnings: Diagnostic[]): EnvironmentFile {
  const include = entryOf(checkedTree(root, warnings), "include")?.value;
  const trees = [root];
  for (const item of include?.kind === "list" ? include.items as YamlScalar[] : []) {
    trees.push(checkedTree(parseYaml(readSource(resolve(dirname(root.source.path), item.text), item)), warnings));
    const nested = entryOf(trees.at(-1), "include")?.key;
    if (nested) throw problem("nested-include", "an included file cannot include others", { span: nested });
  }
  const shared = trees.map((tree) => entryOf(tree, "shared")?.value).reduce((under, over) => merge(under, over));
  const entries = new Map<string, YamlNode>();
  for (const { key, value } of trees.flatMap((tree) => entriesOf(entryOf(tree, "environments")?.value))) {
    entries.set(key.text, merge(entries.get(key.text), value)!);
  }
  const names = [...entries.keys()].filter((name) => !name.startsWith("_")).sort();

  function withParents(name: string, below: string[]): YamlNode {
    const parent = entryOf(entries.get(name), "extends")?.value as YamlScalar | undefined;
    if (!parent || isNull(parent)) return entries.get(name)!;
    const chain = [...below, name];
    const why = chain.includes(parent.text)
      ? `extends cycle: ${[...chain, parent.text].join(" → ")}`
      : !entries.has(parent.text) &&
        `"${name}" extends the unknown environment "${parent.text}"${suggestion(parent.text, entries.keys())}`;
    if (why) throw problem("bad-extends", why, { span: parent });
    return merge(withParents(parent.text, chain), entries.get(name))!;
  }

  function build(name: string | undefined, given: Readonly<Record<string, string>> = {}): Environment {
    if (name === undefined || !names.includes(name)) {
      const file = displayPath(root.source.path);
      const why = name === undefined
        ? `${file} has several environments, so one must be chosen`
        : entries.has(name)
        ? `environment "${name}" is abstract: it can only be extended`
        : `environment "${name}" not found in ${file}`;
      const advice = name === undefined ? "pass --env NAME, or set defaultEnvironment in the manifest" : undefined;
      throw problem("unknown-environment", why + suggestion(name ?? "\n\n\n", names, "environments"), { advice });
    }
    const tree = merge(shared, withParents(name, []))!;
    const declared = entriesOf(entryOf(tree, "vars")?.value).map(({ key, value }) =>
      [key.text, (value as YamlScalar).text] as const
    );
    const vars = new Map([...declared, ...Object.entries(given)]);
    const known = new Set(
      [shared, ...entries.values()].flatMap((one) => entriesOf(entryOf(one, "vars")?.value).map(({ key }) => key.text)),
    );
    for (const one of trees) substitute(one, (used) => (known.add(used), ""));
    const problems = Object.keys(given).filter((key) => !known.has(key)).map((key) =>
      error(
        "unknown-var",
        `--var ${key}: the environment file neither declares nor uses it${suggestion(key, known, "vars")}`,
      )
    );
    const filled = substitute(tree, (used, at) => {
      const advice = `declare it under vars, or pass --var ${used}=VALUE`;
      if (!vars.has(used)) {
        problems.push(error("unresolved-var", `unresolved variable \${${used}} in environment "${name}"`, at, advice));
      }
      return vars.get(used) ?? "";
    });
    throwErrors(problems);
    return { ...decode(environmentEntry, filled), name, vars: Object.fromEntries(vars) };
  }

  return { isMulti: true, names, build };
}

/** `span` is where the file was named. */
export function readEnvironmentFile(path: string, warnings: Diagnostic[] = [], span?: Span): EnvironmentFile {
  const root = parseYaml(readSource(path, span));
  if (["environments", "include", "shared"].some((key) => entryOf(root, key))) return multiFile(root, warnings);
  const single = decode(singleEnvironmentFile, root, warnings);
  return {
    isMulti: false,
    names: [single.environment],
    build(name, vars = {}) {
      const flag = name !== undefined ? "--env" : Object.keys(vars).length > 0 && "--var";
      if (!flag) return { ...single, name: single.environment };
      const message = `${flag} needs a multi-environment file, but ${displayPath(path)} holds the single environment`;
      throw problem("single-environment", `${message} "${single.environment}"`, { kind: "usage" });
    },
  };
}
