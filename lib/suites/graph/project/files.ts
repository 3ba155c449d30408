/** Reads a project's templates, domain file, layers and visualizers. Each reader adds what is wrong to `problems`. */
import { collecting, type Diagnostic, error, problem, type Span } from "../../../core/diagnostic.ts";
import { containedFile, eitherYaml, kindOf, listFiles, readSource, YAML_NAME } from "../../../core/files.ts";
import type { Json } from "../../../core/json.ts";
import { dirname, displayPath, isAbsolute, isInside, join, relative, resolve } from "../../../core/path.ts";
import { decode, type Shape, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { type Domain, domainFile, type Layer, layerFile, type Visualizer, visualizersFile } from "../format/data.ts";
import { type Template, templateFile } from "../format/template.ts";
import { splitReference, type ValueSource } from "../format/value.ts";

/** Decodes each YAML file directly in a folder, and indexes it by one of its keys. */
function readNamed<K extends string, T extends Record<K, string>>(
  folder: string,
  shape: Shape<T>,
  key: K,
  problems: Diagnostic[],
): Map<string, T> {
  const found = new Map<string, T>();
  for (const name of collecting(problems, () => listFiles(folder, YAML_NAME, false)) ?? []) {
    const value = collecting(problems, () => decode(shape, readSource(join(folder, name)), problems));
    const earlier = value && found.get(value[key]);
    if (earlier) {
      const other = displayPath(spanOf(earlier)?.source.path ?? folder);
      const message = `duplicate ${key} "${value[key]}", also in ${other}`;
      problems.push(error("duplicate-name", message, spanOf(value, key)));
    } else if (value) found.set(value[key], value);
  }
  return found;
}

/** By adapter. `span` is where the folder was named. */
export function readTemplates(folder: string, problems: Diagnostic[], span?: Span): Map<string, Template> {
  if (kindOf(folder) === "folder") return readNamed(folder, templateFile, "adapter", problems);
  problems.push(error("file-not-found", `the templates folder ${displayPath(folder)} does not exist`, span));
  return new Map();
}

export function readLayers(folder: string, problems: Diagnostic[]): Map<string, Layer> {
  return readNamed(folder, layerFile, "name", problems);
}

export function readDomain(path: string, problems: Diagnostic[], span?: Span): Domain | undefined {
  const domain = collecting(problems, () => decode(domainFile, readSource(path, span), problems));
  if (!domain) return undefined;
  const { concepts = {}, types = {}, valuePools = {} } = domain;
  if (Object.keys({ ...concepts, ...types, ...valuePools }).length === 0) {
    problems.push(error("invalid-value", "a domain file needs a concept, a type or a value pool", spanOf(domain)));
  }
  for (const type of Object.values(types)) {
    if (type.pool === undefined || Object.hasOwn(valuePools, type.pool)) continue;
    const message = `unknown value pool "${type.pool}"${suggestion(type.pool, Object.keys(valuePools), "pools")}`;
    problems.push(error("unknown-pool", message, spanOf(type, "pool")));
  }
  return domain;
}

/** The values that `pool` or `pool.group` names, or why there are none. */
export function poolValues(domain: Domain | undefined, reference: string): string[] | string {
  if (!domain) return `poolRef "${reference}" needs a domain file, and the project names none`;
  const [name, group] = splitReference(reference);
  const pool = domain.valuePools?.[name];
  if (!pool) return `unknown value pool "${name}"${suggestion(name, Object.keys(domain.valuePools ?? {}), "pools")}`;
  if (!group) return [...pool.values ?? [], ...Object.values(pool.groups ?? {}).flat()];
  const groups = Object.keys(pool.groups ?? {});
  return pool.groups?.[group] ??
    `the value pool "${name}" has no group "${group}"${suggestion(group, groups, "groups")}`;
}

/** The known good values of an input: the pool of its source, or else that of its type. */
export function poolFor(domain: Domain | undefined, type: string, source: ValueSource | undefined): Json[] | undefined {
  const reference = source?.poolRef ?? domain?.types?.[type]?.pool;
  const values = source?.pool ?? (reference && poolValues(domain, reference));
  return Array.isArray(values) ? values : undefined;
}

/** Each one's `file` is absolute. */
export function readVisualizers(folder: string, problems: Diagnostic[]): Visualizer[] {
  const path = eitherYaml(join(folder, "visualizers.yaml"));
  const listed = kindOf(path)
    ? collecting(problems, () => decode(visualizersFile, readSource(path), problems))
    : undefined;
  const ids = new Set<string>();
  return (listed?.visualizers ?? []).flatMap((visualizer) => {
    const file = join(folder, visualizer.file);
    const complain = (key: string, text: string): never[] => {
      problems.push(error("invalid-value", text, spanOf(visualizer, key)));
      return [];
    };
    if (ids.has(visualizer.id)) return complain("id", `duplicate visualizer id "${visualizer.id}"`);
    ids.add(visualizer.id);
    const isThere = isInside(folder, file) && kindOf(file) === "file";
    return isThere
      ? [{ ...visualizer, file }]
      : complain("file", `no file ${visualizer.file} in ${displayPath(folder)}`);
  });
}

/** A path is relative to the file that names it. For a plan given as text, that is the working directory. */
export function pathFrom(namedAt: Span | undefined, path: string): string {
  const file = namedAt?.source.path;
  return resolve(file && isAbsolute(file) ? dirname(file) : ".", path);
}

/** A path may come from a response, and an API must not be able to ask for any file on this machine. */
export function confineToProject(path: string, name: string, projectFolder: string, span?: Span): void {
  const isWithin = kindOf(path) === "file" && isInside(projectFolder, path)
    ? containedFile(projectFolder, relative(projectFolder, path)) !== undefined
    : isInside(projectFolder, path);
  if (isWithin) return;
  throw problem("outside-project", `the file "${name}" is named by an input, so it must be inside the project`, {
    span,
  });
}
