/** How a replay's requests differ from the recorded ones. */
import { counted, shorten } from "../../core/text.ts";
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

/** One replayed run, as `--json` prints it. */
export interface Replayed {
  run: string;
  plan: string;
  outcome: string;
  recorded_outcome: string;
  error?: string;
  matched_requests: number;
  differences: RequestDiff[];
}

export function requestDiff({ stepId, request, recorded, now }: Divergence): RequestDiff {
  let change: RequestDiff["change"] = "changed";
  if (recorded.length === 0) change = "added";
  else if (now.length === 0) change = "removed";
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

function requestDiffLines({ step_id, request, change, diff }: RequestDiff, painter: Painter): string[] {
  return [
    `${painter.paint(step_id + (request > 1 ? `, request ${request}` : ""), "bold")}: ${HEADINGS[change]}`,
    ...diff.slice(0, MOST_LINES).map((line) =>
      painter.paint(`  ${shorten(line, LONGEST_LINE)}`, STYLES[line[0] as DiffLine["sign"]])
    ),
    ...diff.length > MOST_LINES ? [`  … and ${diff.length - MOST_LINES} more lines; --json has them all`] : [],
  ];
}

/** Each difference, under its test's name if `isBatch`, and then the totals. */
export function replayLines(replays: readonly Replayed[], isBatch: boolean, painter: Painter): string[] {
  const lines = replays.flatMap(({ plan, differences }) => [
    ...isBatch && differences.length > 0 ? ["", painter.paint(`${plan}:`, "bold")] : [],
    ...differences.flatMap((difference) => ["", ...requestDiffLines(difference, painter)]),
  ]);
  const matched = replays.reduce((sum, replay) => sum + replay.matched_requests, 0);
  const differing = replays.flatMap(({ differences }) => differences).length;
  const summary = `Replay: ${counted(matched, "request")} as recorded`;
  if (differing === 0) return [painter.paint(summary, "dim")];
  return [...lines, "", painter.paint(`${summary}, ${differing} not`, "red")];
}
