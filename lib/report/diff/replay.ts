/** How a replay's requests differ from the recorded ones. */
import { shorten } from "../../core/text.ts";
import { type Divergence, fitsLine } from "../../transport/replay.ts";
import type { Painter } from "../terminal/screen.ts";
import { type DiffLine, diffLines, withContext } from "./lines.ts";

const MOST_LINES = 60;
const LONGEST_LINE = 400;
const STYLES = { " ": "dim", "-": "red", "+": "green" } as const;

export interface RequestDiff {
  step_id: string;
  request: number;
  change: "changed" | "added" | "removed";
  /** Each starts with a space, `-` for the recording, or `+` for now. */
  diff: string[];
}

export function requestDiff({ stepId, request, recorded, now }: Divergence): RequestDiff {
  const change = recorded.length === 0 ? "added" : now.length === 0 ? "removed" : "changed";
  const lines = diffLines(recorded, now, fitsLine);
  const shown = change === "removed" ? lines.slice(0, 1) : withContext(lines);
  const diff = shown.map(({ sign, text }) => `${sign} ${text}`);
  return { step_id: stepId, request, change, diff };
}

const HEADINGS = {
  changed: "the request has changed (- recorded, + now)",
  added: "this request is not in the recording",
  removed: "this recorded request was not sent",
};

export function requestDiffLines({ step_id, request, change, diff }: RequestDiff, painter: Painter): string[] {
  return [
    `${painter.paint(step_id + (request > 1 ? `, request ${request}` : ""), "bold")}: ${HEADINGS[change]}`,
    ...diff.slice(0, MOST_LINES).map((line) =>
      painter.paint(`  ${shorten(line, LONGEST_LINE)}`, STYLES[line[0] as DiffLine["sign"]])
    ),
    ...diff.length > MOST_LINES ? [`  … and ${diff.length - MOST_LINES} more lines; --json has them all`] : [],
  ];
}
