/** Writes TAP version 13, so that no name or message can start a line of its own or a directive. */
import { printable } from "./text.ts";

export interface TestPoint {
  name: string;
  /** Why it was skipped. */
  skip?: string;
  /** With this it is `not ok`, and these are its YAML block. */
  failure?: Record<string, string | number | undefined>;
  /** Why its failure does not count. */
  todo?: string;
  /** Comments under it. */
  notes?: readonly string[];
}

/** Some readers also end a line at these two separators. */
const safe = (text: string): string => printable(text).replace(/[\u2028\u2029]/g, " ");
const oneLine = (text: string): string => safe(text).replace(/[\\#]/g, "\\$&").replace(/\s+/g, " ");

function pointLines({ name, skip, failure, todo, notes = [] }: TestPoint, index: number): string[] {
  const title = `${index + 1} - ${oneLine(name)}`;
  if (skip !== undefined) return [`ok ${title} # SKIP ${oneLine(skip)}`];
  const comments = notes.map((note) => `# ${oneLine(note)}`);
  if (!failure) return [`ok ${title}`, ...comments];
  const block = Object.entries(failure)
    .flatMap(([key, value]) => (value === undefined ? [] : `  ${key}: ${safe(JSON.stringify(value))}`));
  const directive = todo === undefined ? "" : ` # TODO ${oneLine(todo)}`;
  return [`not ok ${title}${directive}`, "  ---", ...block, "  ...", ...comments];
}

/** The whole document, without a last line break. */
export function tapDocument(points: readonly TestPoint[]): string {
  return ["TAP version 13", `1..${points.length}`, ...points.flatMap(pointLines)].join("\n");
}
