/** Writes the reference pages from the command table, the file shapes and the limits: `deno task docs`. */
import type { Flag } from "../cmd/frame/command.ts";
import { everyEntry, type Listed } from "../cmd/frame/every.ts";
import { flagRow, usageLine } from "../cmd/frame/help.ts";
import { COMMANDS } from "../cmd/table.ts";
import { kindOf, writeAtomically } from "../lib/core/files.ts";
import { LIMITS } from "../lib/core/limits.ts";
import { join } from "../lib/core/path.ts";
import { keyTables } from "../lib/core/shape/tables.ts";
import { FILE_KINDS } from "../lib/suites/graph/describe/mod.ts";
import { ROOT } from "./root.ts";

export const DOCS = join(ROOT, "docs");
const MB = 1024 * 1024;
const BEGIN = "<!-- Written by `deno task docs`. -->";
const END = "<!-- End of the written part. -->";

/** Help text as Markdown. What it has in backticks is code already. */
function prose(text: string): string {
  const escape = (plain: string): string => plain.replace(/[<*\\]|(?<!\w)_|_(?!\w)|\[(?=[^\]]*\]\()/g, "\\$&");
  return text.split(/(`[^`]*`)/).map((part, index) => (index % 2 ? part : escape(part))).join("");
}

function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length === 0 ? "" : [heading, heading.map(() => "-"), ...rows].map(line).join("\n");
}

const link = (text: string, heading: string): string => `[${text}](#${heading.toLowerCase().replaceAll(" ", "-")})`;
const nameOf = ({ words }: Listed): string => ["aat", ...words].join(" ");

function commandBlocks(listed: Listed): string[] {
  const { entry, command } = listed;
  if (!command) return [];
  const flagCells = ([name, declared]: [string, Flag<unknown>]): string[] => {
    const [spelling, meaning] = flagRow(name, declared);
    return [`\`${spelling}\``, prose(meaning)];
  };
  return [
    `## ${nameOf(listed)}`,
    `${prose(entry.summary)}.`,
    `\`\`\`text\n${usageLine(nameOf(listed), command)}\n\`\`\``,
    ...(command.details ?? "").split("\n\n").map((text) =>
      /^ /m.test(text) ? `\`\`\`text\n${text}\n\`\`\`` : prose(text)
    ),
    table([command.args?.length ? "Argument or flag" : "Flag", "Meaning"], [
      ...(command.args ?? []).map(({ name, doc }) => [`\`<${name}>\``, prose(doc)]),
      ...Object.entries(command.flags).map(flagCells),
    ]),
  ];
}

async function commandsPage(): Promise<string[]> {
  const commands = (await everyEntry(COMMANDS)).filter(({ command }) => command);
  return [
    "# Commands",
    BEGIN,
    "`aat <command> --help` prints the same text. `aat schema` prints the JSON Schema of each `--json` output.",
    table(
      ["Command", "What it does"],
      commands.map((one) => [link(`\`${nameOf(one)}\``, nameOf(one)), prose(one.entry.summary)]),
    ),
    ...commands.flatMap(commandBlocks),
  ];
}

function formatsPage(): string[] {
  const seen = new Set<object>();
  const kinds = Object.entries(FILE_KINDS).map(([name, kind]) => ({
    ...kind,
    name,
    heading: `The ${name} file`,
    // A recipe may stand in a plans folder, but its keys belong under its own heading.
    tables: kind.shapes.slice(0, name === "plan" ? 1 : undefined).flatMap((shape) => keyTables(shape, seen)),
  }));
  const names = kinds.flatMap(({ tables }) => tables.map(({ name }) => name)).sort((a, b) => b.length - a.length);
  const mention = new RegExp(`(?<=^|of |or )(?:${names.join("|")})(?=$|,)`, "g");
  return [
    "# File formats",
    BEGIN,
    "Every key of every file in an AAT project. Any other key is an error. Bold keys are required. " +
    "`aat schema <kind>` prints the same facts as JSON Schema, for editors.",
    table(
      ["Kind", "Usually", "What it holds"],
      kinds.map((
        { name, heading, files, doc },
      ) => [link(name, heading), `\`${files[0] ?? FILE_KINDS.plan.files[0]}\``, doc]),
    ),
    ...kinds.flatMap(({ heading, doc, tables }) => [
      `## ${heading}`,
      doc,
      ...tables.flatMap(({ name, keys }) => [
        `### ${name}`,
        table(
          ["Key", "Takes", "Meaning"],
          keys.map(({ key, takes, required, doc }) => [
            required ? `**\`${key}\`**` : `\`${key}\``,
            prose(takes).replace(mention, (found) => link(found, found)),
            prose(doc),
          ]),
        ),
      ]),
    ]),
  ];
}

/** The prose around the table is kept as it is. */
function limitsPage(): string[] {
  const path = join(DOCS, "limits.md");
  const text = kindOf(path) ? Deno.readTextFileSync(path) : "# Limits";
  const rows = Object.entries(LIMITS).map(([name, { value, doc }]) => {
    const round = value % MB === 0 ? ` (${value / MB} Mi)` : "";
    return [`\`AAT_LIMIT_${name}\``, value.toLocaleString("en-US") + round, prose(doc)];
  });
  return [text.split(BEGIN)[0], BEGIN, table(["Variable", "Default", "The most"], rows), END, text.split(END)[1] ?? ""];
}

async function formatted(blocks: string[]): Promise<string> {
  const args = ["fmt", "--ext=md", "-c", join(DOCS, "../deno.json"), "-"];
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
  const writing = new Blob([blocks.filter(Boolean).join("\n\n")]).stream().pipeTo(child.stdin);
  const [{ success, stdout }] = await Promise.all([child.output(), writing]);
  if (!success) throw new Error("deno fmt refused a page");
  return new TextDecoder().decode(stdout);
}

/** By file name. */
export async function referencePages(): Promise<Record<string, string>> {
  return {
    "commands.md": await formatted(await commandsPage()),
    "formats.md": await formatted(formatsPage()),
    "limits.md": await formatted(limitsPage()),
  };
}

if (import.meta.main) {
  for (const [name, text] of Object.entries(await referencePages())) writeAtomically(join(DOCS, name), text);
}
