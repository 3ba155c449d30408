/** Reads a table as spreadsheets save one: with any usual separator, empty rows, and perhaps a title above the header. */
import { CsvError, parse } from "csv-parse/sync";
import { lineSpan, problem, type Source } from "./diagnostic.ts";
import type { JsonObject } from "./json.ts";
import { counted } from "./text.ts";

const SEPARATORS = [",", ";", "\t", "|"];

/** Excel reads a first line such as `sep=;` as naming the separator. */
const SEPARATOR_LINE = /^"?sep=(.)"?\r?\n/i;

/** How many rows from the top may be the header. */
const MOST_TITLE_ROWS = 20;

interface Row {
  cells: string[];
  line: number;
}

/** One way to read the file. */
interface Reading {
  separator: string;
  rows: Row[];
  /** The header's place among the rows. */
  header: number;
  /** How many of the wanted columns the header has. */
  matches: number;
}

function rowsOf(text: string, delimiter: string, { to, trim }: { to?: number; trim?: boolean }): Row[] {
  const rows: Row[] = [];
  parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    to,
    trim,
    on_record(cells: string[], { lines }: { lines: number }) {
      rows.push({ cells, line: lines });
      return cells;
    },
  });
  return rows;
}

/** Column names are matched whatever their case and spacing. */
function looseName(name: string): string {
  return name.normalize().toLowerCase().replace(/[\s_-]+/g, "");
}

function width({ cells }: Row): number {
  return cells.filter((cell) => cell.trim() !== "").length;
}

/** The header is the first row with the most of the wanted columns, and with none of them the first that is no title. */
function readingWith(text: string, separator: string, wanted: ReadonlySet<string>): Reading {
  let rows: Row[] = [];
  try {
    rows = rowsOf(text, separator, { to: MOST_TITLE_ROWS });
  } catch (thrown) {
    if (!(thrown instanceof CsvError)) throw thrown;
  }
  const counts = rows.map(({ cells }) => new Set(cells.map(looseName)).intersection(wanted).size);
  const matches = Math.max(0, ...counts);
  const firstWide = Math.max(0, rows.findIndex((row) => width(row) > 1));
  return { separator, rows, matches, header: matches > 0 ? counts.indexOf(matches) : firstWide };
}

function bestReading(text: string, separators: readonly string[], wanted: ReadonlySet<string>): Reading {
  const columns = ({ rows, header }: Reading): number => (rows[header] ? width(rows[header]) : 0);
  return separators.map((separator) => readingWith(text, separator, wanted))
    .sort((a, b) => b.matches - a.matches || columns(b) - columns(a))[0];
}

/** The name of each column: the wanted one that it matches, else as it is written. */
function columnNames(source: Source, header: Row, wanted: readonly string[]): string[] {
  const written = header.cells.map((cell) => cell.trim());
  const names = written.map((name) => {
    const matching = wanted.find((one) => looseName(one) === looseName(name) && !written.includes(one));
    return wanted.includes(name) ? name : matching ?? name;
  });
  const repeated = names.find((name, index) => name !== "" && names.indexOf(name) < index);
  if (repeated === undefined) return names;
  throw problem("bad-rows", `the header has the column "${repeated}" twice`, { span: lineSpan(source, header.line) });
}

/**
 * A map of text cells for each row under the header. `wanted` are the columns that the caller will read. With `isLax`,
 * cells are trimmed and a row may be short.
 */
export function readTable(source: Source, wanted: readonly string[], { isLax = false } = {}): JsonObject[] {
  const declared = SEPARATOR_LINE.exec(source.text)?.[1];
  const text = source.text.replace(SEPARATOR_LINE, "\n");
  const { separator, header: headerAt, rows: firstRows } = bestReading(
    text,
    declared ? [declared] : SEPARATORS,
    new Set(wanted.map(looseName)),
  );
  // Someone who types `name, age` does not mean the space to be a part of any cell.
  const isSpaced = firstRows.at(headerAt)?.cells.slice(1).some((cell) => cell.startsWith(" "));
  let rows: Row[];
  try {
    rows = rowsOf(text, separator, { trim: isLax || isSpaced });
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    const message = cause.code === "CSV_QUOTE_NOT_CLOSED" ? "a quoted cell is never closed" : cause.message;
    throw problem("bad-rows", `invalid CSV: ${message}`, { span: lineSpan(source, Number(cause.lines)), cause });
  }
  const [header, ...body] = rows.slice(headerAt);
  if (!header) return [];
  const names = columnNames(source, header, [...wanted, "name"]);
  return body.map(({ cells, line }) => {
    const isUnnamed = (cell: string, index: number): boolean => index >= names.length && cell.trim() !== "";
    if (cells.some(isUnnamed) || (!isLax && cells.length <= names.findLastIndex(Boolean))) {
      const message = `the row has ${counted(cells.length, "cell")}, but the header has ${names.length}`;
      const advice = `put quotes around a cell that holds ${JSON.stringify(separator)}`;
      throw problem("bad-rows", message, {
        span: lineSpan(source, line),
        advice: cells.length > names.length ? advice : undefined,
      });
    }
    return Object.fromEntries(
      names.flatMap((name, index) => (name === "" || index >= cells.length ? [] : [[name, cells[index]]])),
    );
  });
}
