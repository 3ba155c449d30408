/** Loads `.env` as defaults for the environment. Its names and values are never printed. */
import { collecting, type Diagnostic, warning } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import { stderr } from "../../lib/report/terminal/screen.ts";
import { showWarnings } from "../frame/dispatch.ts";

function unquoted(value: string): string {
  return /^(["'])(.*)\1(?:\s+#.*)?$/.exec(value)?.[2] ?? value;
}

export function loadDotenv(path: string): void {
  const problems: Diagnostic[] = [];
  const lines = collecting(problems, () => readSource(path))?.text.split(/\r?\n/) ?? [];
  const values = new Map<string, string>();
  const ignored = problems.map(({ message }) => `${path}: ${message}`);
  lines.map((line) => line.trim().replace(/^export\s+/, "")).forEach((line, index) => {
    if (line === "" || line[0] === "#") return;
    const at = line.indexOf("=");
    const fault = at < 0
      ? 'it has no "="'
      : at === 0
      ? "its name is empty"
      : line.includes("\0") && "it has a NUL byte";
    if (fault) ignored.push(`${path} line ${index + 1} is ignored: ${fault}`);
    else values.set(line.slice(0, at).trim(), unquoted(line.slice(at + 1).trim()));
  });
  const unset = [...values].filter(([name]) => !Deno.env.has(name));
  for (const [name, value] of unset) Deno.env.set(name, value);
  const kept = values.size - unset.length;
  stderr.line(
    stderr.paint(`${path}: ${unset.length} set, ${kept} kept from the environment, ${ignored.length} ignored`, "dim"),
  );
  showWarnings(ignored.map((text) => warning("dotenv-ignored", text)));
}
