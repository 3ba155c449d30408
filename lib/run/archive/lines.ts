/** Finds the lines of a large file without holding or decoding them. */
import { readRange } from "../../core/files.ts";

export interface Line {
  offset: number;
  length: number;
  /** The first bytes of the line, as text. */
  start: string;
}

const CHUNK_BYTES = 1 << 20;
const START_BYTES = 1024;
const DECODER = new TextDecoder();

export function scanLines(path: string): Line[] {
  using file = Deno.openSync(path);
  const chunk = new Uint8Array(Math.min(CHUNK_BYTES, file.statSync().size + 1));
  // A typed array's own search goes byte by byte; Buffer's uses memchr, but costs more to load than a small file saves.
  // deno-lint-ignore no-process-global
  const wrap = chunk.length === CHUNK_BYTES ? process.getBuiltinModule("node:buffer").Buffer.from : undefined;
  const lines: Line[] = [];
  let line: Line = { offset: 0, length: 0, start: "" };
  for (let read; (read = file.readSync(chunk));) {
    const bytes: Uint8Array = wrap ? wrap(chunk.buffer, 0, read) : chunk.subarray(0, read);
    for (let at = 0; at < read;) {
      const found = bytes.indexOf(10, at);
      const end = found < 0 ? read : found;
      // A start that a chunk's end cuts is left short, and whoever needs more reads the line.
      if (line.length === 0) line.start = DECODER.decode(bytes.subarray(at, Math.min(end, at + START_BYTES)));
      line.length += end - at;
      if (found >= 0) {
        lines.push(line);
        line = { offset: line.offset + line.length + 1, length: 0, start: "" };
      }
      at = end + 1;
    }
  }
  return line.length > 0 ? [...lines, line] : lines;
}

export function readLine(path: string, line: Line): string {
  using file = Deno.openSync(path);
  return DECODER.decode(readRange(file, line.offset, line.length));
}

/** The first bytes of a file, as text. */
export function readStart(path: string): string {
  using file = Deno.openSync(path);
  return DECODER.decode(readRange(file, 0, START_BYTES));
}
