/** Durations as users write them (`250ms`, `1m30s`) and as we print them. */

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, "µs": 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Milliseconds, or `undefined` for text that is not a duration. Only `0` may go without a unit. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  let total = 0;
  let read = 0;
  for (const [part, amount, unit] of text.matchAll(PART)) {
    total += Number(amount) * UNITS[unit];
    read += part.length;
  }
  return read > 0 && read === text.length ? total : undefined;
}

/** For text that the `duration` shape has accepted. No text is no time. */
export function millisecondsOf(duration: string | undefined): number {
  return parseDuration(duration ?? "0") ?? 0;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${seconds % 60 ? `${seconds % 60}s` : ""}`;
}
