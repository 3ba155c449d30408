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
