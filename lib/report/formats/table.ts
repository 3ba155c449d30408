/** The report formats. Each is loaded only when it is asked for. */
import type { Extras } from "../pages/views/batch.ts";
import type { Subject } from "../subject.ts";

export type Format = (subject: Subject, extras?: Extras) => string | Promise<string>;

export const FORMATS = {
  junit: () => import("./junit.ts"),
  html: () => import("./html.ts"),
  har: () => import("./har.ts"),
  markdown: () => import("./markdown.ts"),
  tap: () => import("./tap.ts"),
  sarif: () => import("./sarif.ts"),
} satisfies Record<string, () => Promise<{ default: Format }>>;

export type FormatName = keyof typeof FORMATS;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

const SIGNATURES: Record<FormatName, RegExp> = {
  junit: /^<\?xml .*\n<testsuites name="aat"/,
  html: /^<!DOCTYPE html>\n[^]*\n<title>aat<\/title>\n/,
  har: /^\{"log":\{"version":"1.2","creator":\{"name":"aat"/,
  markdown: /^## \S+ .+ in \S+\n\n[^]*\n`(?:aat|(?:run|batch)-[\w-]+)`\n$/,
  tap: /\n# written by aat\n$/,
  sarif: /^\{\n {2}"\$schema": "[^"]*sarif[^]*"driver": \{\s*"name": "aat"/,
};

/** Tells a report that aat wrote, in any format, from a file of the user's. */
export const REPORT_SIGNATURE: RegExp = new RegExp(Object.values(SIGNATURES).map(({ source }) => source).join("|"));
