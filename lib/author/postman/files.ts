/** Reads the files that Postman exports, and tells each kind by what it holds. */
import type { Source } from "../../core/diagnostic.ts";
import { readTable } from "../../core/csv.ts";
import { collecting, type Diagnostic, problem } from "../../core/diagnostic.ts";
import { kindOf, readSource } from "../../core/files.ts";
import { isObject, type Json, type JsonObject, withAllDigits } from "../../core/json.ts";
import { basename, displayPath } from "../../core/path.ts";
import { mapValues } from "../../core/shape/mod.ts";
import { counted } from "../../core/text.ts";
import { parseSavedJson } from "../inline/saved_json.ts";
import { type Collection, objectIn, readCollection, textIn, type Variable, variablesIn } from "./collection.ts";

export interface PostmanFiles {
  collection: Collection;
  environments: { name: string; variables: Variable[] }[];
  globals: Variable[];
  data?: { path: string; rows: JsonObject[] };
  notes: string[];
}

const COMPANIONS = ["environment.json", "globals.json", "data.json", "data.csv"];

/** Beside `a.postman_collection.json` there may be `a.postman_environment.json`, and the like. */
function companionsOf(path: string): string[] {
  const stem = /^(.*\.postman_)collection\.json$/.exec(path)?.[1];
  return stem ? COMPANIONS.map((ending) => stem + ending).filter((one) => kindOf(one) === "file") : [];
}

/** As Newman reads a sheet: cells are trimmed, and a number with no quotes around it is a number. */
function rowsInCsv(source: Source): JsonObject[] {
  const typed = (cell: Json): Json => {
    const isNumeric = /^-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?$/.test(String(cell)) && !source.text.includes(`"${cell}"`);
    return isNumeric ? Number(cell) : cell;
  };
  return readTable(source, [], { isLax: true }).map((row) => mapValues(row, typed));
}

type Content =
  | { kind: "collection"; root: JsonObject }
  | { kind: "environment" | "globals"; name: string; variables: Variable[] }
  | { kind: "data"; rows: JsonObject[] };

function contentOf(path: string): Content {
  const source = readSource(path);
  if (/\.[ct]sv$/i.test(path)) return { kind: "data", rows: rowsInCsv(source) };
  const json = withAllDigits(source.text, parseSavedJson(source) as Json);
  const isGlobals = /globals/i.test(basename(path).replace(/.*\.postman_/, ""));
  if (Array.isArray(json)) {
    return isGlobals
      ? { kind: "globals", name: "", variables: variablesIn(json) }
      : { kind: "data", rows: json.filter(isObject) };
  }
  // Postman's own API wraps what it gives in one more object.
  const outer = objectIn(json);
  const root = objectIn(outer.collection ?? outer.environment ?? json);
  if (root.item !== undefined) return { kind: "collection", root };
  if (Array.isArray(root.values)) {
    const kind = root._postman_variable_scope === "globals" || isGlobals ? "globals" : "environment";
    return { kind, name: textIn(root.name), variables: variablesIn(root.values) };
  }
  const advice = Object.entries({
    requests: "export it again, as Collection v2.1",
    log: "import it with --har",
    openapi: "import it with --oas",
    swagger: "import it with --oas",
  });
  throw problem(
    "bad-collection",
    `${displayPath(path)} is not a Postman collection of version 2, an environment or a data file`,
    {
      advice: advice.find(([key]) => key in root)?.[1],
    },
  );
}

/** With one path, the files that are named like it are read too. */
export function readPostmanFiles(paths: readonly string[]): PostmanFiles {
  const notes: string[] = [];
  const read = paths.map((path) => ({ path, ...contentOf(path) }));
  for (const path of paths.length === 1 ? companionsOf(paths[0]) : []) {
    const problems: Diagnostic[] = [];
    const content = collecting(problems, () => contentOf(path));
    if (content) read.push({ path, ...content });
    notes.push(content ? `Also read ${displayPath(path)}` : `Passed over ${displayPath(path)}: ${problems[0].message}`);
  }
  const collections = read.filter((file) => file.kind === "collection");
  const sheets = read.filter((file) => file.kind === "data");
  if (collections.length !== 1 || sheets.length > 1) {
    const found = `${counted(collections.length, "collection")} and ${counted(sheets.length, "data file")}`;
    throw problem("bad-collection", `--postman takes one collection and at most one data file, but got ${found}`);
  }
  const [{ path, root }] = collections;
  const collection = readCollection(root, basename(path).split(".")[0]);
  if (collection.folders.length === 0) throw problem("bad-collection", `${displayPath(path)} holds no request`);
  if (sheets.some(({ rows }) => rows.length === 0)) {
    throw problem("no-rows", `${displayPath(sheets[0].path)} has no rows`);
  }
  return {
    collection,
    environments: read.flatMap((file) => (file.kind === "environment" ? file : [])),
    globals: read.flatMap((file) => (file.kind === "globals" ? file.variables : [])),
    data: sheets.at(0),
    notes,
  };
}
