/** Loads `.env` as defaults for the environment. Its names and values are never printed. */
import { collecting, type Diagnostic, warning } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import { stderr } from "../../lib/report/terminal/screen.ts";
import { parseDotenv } from "../../lib/suites/arazzo/dotenv.ts";
import { showWarnings } from "../frame/dispatch.ts";

export function loadDotenv(path: string): void {
  const unreadable: Diagnostic[] = [];
  const { values, ignored } = parseDotenv(collecting(unreadable, () => readSource(path)) ?? { path, text: "" });
  const unset = [...values].filter(([name]) => !Deno.env.has(name));
  for (const [name, value] of unset) Deno.env.set(name, value);
  const complaints = [
    ...unreadable.map(({ message }) => `${path}: ${message}`),
    ...ignored.map(({ line, reason }) => `${path} line ${line} is ignored: ${reason}`),
  ];
  const tally = `${unset.length} set, ${
    values.size - unset.length
  } kept from the environment, ${complaints.length} ignored`;
  stderr.line(stderr.paint(`${path}: ${tally}`, "dim"));
  showWarnings(complaints.map((text) => warning("dotenv-ignored", text)));
}
