/** Points and spans of time, exact to the nanosecond. */
import { parseDuration } from "../core/duration.ts";

const NANOS_IN_MS = 1_000_000n;
const NANOS_IN_SECOND = 1_000_000_000n;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:\.(\d+))?([Zz]|[+-]\d\d:?\d\d)$/;

/** `.25` for a quarter of a second, and nothing for a whole one. */
function fractionText(nanos: bigint): string {
  return `.${nanos.toString().padStart(9, "0")}`.replace(/\.?0*$/, "");
}

/** Whether `YYYY-MM-DD` is a day of the calendar. `Date.parse` would roll 30 February over into March. */
export function isDate(text: string): boolean {
  const isWellFormed = /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
  return isWellFormed && new Date(text).toISOString().startsWith(text);
}

export class Timestamp {
  /** `nanos` count from 1970. */
  constructor(readonly nanos: bigint) {}

  /** Reads RFC 3339, which always has a time zone. */
  static parse(text: string): Timestamp | undefined {
    const [, day, time, fraction = "", zone] = RFC_3339.exec(text) ?? [];
    const ms = day && isDate(day) ? Date.parse(`${day}T${time}${zone.toUpperCase()}`) : NaN;
    if (Number.isNaN(ms)) return undefined;
    return new Timestamp(BigInt(ms) * NANOS_IN_MS + BigInt(fraction.slice(0, 9).padEnd(9, "0")));
  }

  /** Whole seconds since 1970, rounded down. */
  get seconds(): bigint {
    const rest = this.nanos % NANOS_IN_SECOND;
    return this.nanos / NANOS_IN_SECOND - (rest < 0n ? 1n : 0n);
  }

  /** Whether its year has four digits. */
  get isInCalendar(): boolean {
    const year = new Date(Number(this.seconds) * 1000).getUTCFullYear();
    return year >= 0 && year <= 9999;
  }

  toString(): string {
    const whole = new Date(Number(this.seconds) * 1000).toISOString().slice(0, 19);
    return `${whole}${fractionText(this.nanos - this.seconds * NANOS_IN_SECOND)}Z`;
  }
}

export class Duration {
  constructor(readonly nanos: bigint) {}

  /** Reads `1m30s` or `-250ms`. */
  static parse(text: string): Duration | undefined {
    const ms = parseDuration(text.replace(/^-/, ""));
    if (ms === undefined || !Number.isFinite(ms * 1e6)) return undefined;
    return new Duration(BigInt(Math.round(ms * 1e6)) * (text.startsWith("-") ? -1n : 1n));
  }

  toString(): string {
    const size = this.nanos < 0n ? -this.nanos : this.nanos;
    return `${this.nanos < 0n ? "-" : ""}${size / NANOS_IN_SECOND}${fractionText(size % NANOS_IN_SECOND)}s`;
  }
}
