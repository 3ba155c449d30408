/** The console messages and uncaught errors of every tab. Past the limit, the oldest are dropped. */
import { limit } from "../../core/limits.ts";
import type { Connection } from "./connection.ts";

export interface LogEntry {
  type: string;
  text: string;
  timestamp: number;
  url?: string;
  line?: number;
}

interface Remote {
  value?: unknown;
  description?: string;
  subtype?: string;
  type: string;
  preview?: { properties: { name: string; value?: string }[] };
}

interface Thrown {
  text: string;
  exception?: Remote;
  url?: string;
  lineNumber: number;
}

function textOf({ value, description, type, subtype, preview }: Remote): string {
  if (preview && !subtype) return `{${preview.properties.map(({ name, value }) => `${name}: ${value}`).join(", ")}}`;
  if (preview && subtype === "array") return `[${preview.properties.map(({ value }) => value).join(", ")}]`;
  return description ?? String(value === undefined ? type : value);
}

export class Logs {
  readonly messages: LogEntry[] = [];
  readonly errors: LogEntry[] = [];

  constructor(connection: Connection) {
    const keep = (list: LogEntry[], entry: LogEntry): void => {
      if (list.push(entry) > limit("BROWSER_LOG_ENTRIES")) list.shift();
    };
    connection.on<{ type: string; args: Remote[]; timestamp: number }>("Runtime.consoleAPICalled", (event) => {
      keep(this.messages, { type: event.type, text: event.args.map(textOf).join(" "), timestamp: event.timestamp });
    });
    connection.on<{ entry: LogEntry & { level: string } }>("Log.entryAdded", ({ entry }) => {
      keep(this.messages, { type: entry.level, text: entry.text, timestamp: entry.timestamp, url: entry.url });
    });
    connection.on<{ exceptionDetails: Thrown; timestamp: number }>("Runtime.exceptionThrown", (event) => {
      const { exceptionDetails: { exception, text, url, lineNumber }, timestamp } = event;
      keep(this.errors, {
        type: "error",
        text: exception ? textOf(exception) : text,
        timestamp,
        url,
        line: lineNumber + 1,
      });
    });
  }
}
