/** `--help`, from the command table and a command's declaration. */
import { columns } from "../../lib/report/terminal/screen.ts";
import type { Command, Entry, Flag } from "./command.ts";

export function usageLine(name: string, command: Command): string {
  const words = (command.args ?? []).map(({ name, optional, variadic }) =>
    optional ? `[${name}${variadic ? "…" : ""}]` : `<${name}${variadic ? "…" : ""}>`
  );
  return [name, ...words, ...Object.keys(command.flags).length > 0 ? ["[flags]"] : []].join(" ");
}

/** A flag's spelling and its meaning. */
export function flagRow(name: string, { short, value, doc, initial, repeatable }: Flag<unknown>): [string, string] {
  const shown = typeof initial === "string" || (typeof initial === "number" && initial !== 0);
  const defaultNote = shown ? ` (default: ${initial})` : "";
  const note = repeatable ? " (repeatable)" : defaultNote;
  return [`${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`, doc + note];
}

export function helpText(name: string, entry: Entry, command: Command | undefined): string {
  const section = (title: string, rows: string[][]): string[] =>
    rows.length > 0 ? ["", `${title}:`, ...columns(rows, "  ")] : [];
  const commands = Object.entries(entry.commands ?? {}).filter(([, { hidden }]) => !hidden);
  const usages = [...command ? [usageLine(name, command)] : [], ...entry.commands ? [`${name} <command>`] : []];
  return [
    entry.summary,
    ...command?.details ? ["", command.details] : [],
    ...section("Usage", usages.map((usage) => [usage])),
    ...section("Commands", commands.map(([word, { summary }]) => [word, summary])),
    ...section("Arguments", (command?.args ?? []).map(({ name, doc }) => [name, doc])),
    ...section("Flags", Object.entries(command?.flags ?? {}).map(([word, declared]) => flagRow(word, declared))),
    ...entry.commands ? ["", `Run "${name} <command> --help" for more on a command.`] : [],
  ].join("\n");
}
