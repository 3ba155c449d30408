/** Zip files, as far as exports need them: stored or deflated files, under 4 GB. */
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { limit, overLimit } from "../../core/limits.ts";
import { utf8 } from "../../core/text.ts";

const LOCAL = 0x04034b50;
const CENTRAL = 0x02014b50;
const END = 0x06054b50;
const STORED = 0;
const DEFLATED = 8;
const UTF8_NAMES = 0x800;
const ENCRYPTED = 1;
const UNIX = 3;
const TYPE_BITS = 0o170000;
const FILE_TYPE = 0o100000;
const FOLDER_TYPE = 0o040000;
/** 1980-01-01, the earliest that the format can say, so that the same files give the same bytes. */
const DOS_DATE = 0x21;

type Field = [bytes: 2 | 4, value: number];

/** The fields one after another, each with its lowest byte first. */
function packed(...fields: Field[]): Uint8Array {
  return Uint8Array.from(
    fields.flatMap(([size, value]) => [0, 8, 16, 24].slice(0, size).map((by) => value >>> by & 255)),
  );
}

export function zip(files: Iterable<[name: string, content: Uint8Array]>): Uint8Array<ArrayBuffer> {
  const bodies: Uint8Array[] = [];
  const index: Uint8Array[] = [];
  let offset = 0;
  for (const [path, content] of files) {
    const name = utf8(path);
    const data = deflateRawSync(content);
    // The version needed, flags, method, time, date and checksum; then both sizes, and the lengths of name and extras.
    const shared: Field[] = [[2, 20], [2, UTF8_NAMES], [2, DEFLATED], [2, 0], [2, DOS_DATE], [4, crc32(content)]];
    shared.push([4, data.length], [4, content.length], [2, name.length], [2, 0]);
    const header = packed([4, LOCAL], ...shared);
    const mode = (FILE_TYPE | 0o644) << 16;
    bodies.push(header, name, data);
    index.push(packed([4, CENTRAL], [2, UNIX << 8 | 20], ...shared, [2, 0], [4, 0], [4, mode], [4, offset]), name);
    offset += header.length + name.length + data.length;
  }
  const count = index.length / 2;
  const size = index.reduce((sum, part) => sum + part.length, 0);
  if (count > 0xffff || offset + size > 0xffffffff) throw new Error("a zip file holds at most 65535 files and 4 GB");
  const end = packed([4, END], [4, 0], [2, count], [2, count], [4, size], [4, offset], [2, 0]);
  const bytes = new Uint8Array(offset + size + end.length);
  let filled = 0;
  for (const part of [...bodies, ...index, end]) {
    bytes.set(part, filled);
    filled += part.length;
  }
  return bytes;
}

export interface ZipEntry {
  name: string;
  /** `other` is a link or a device. */
  kind: "file" | "folder" | "other";
  /** Gives exactly the size that the entry declares, or throws. */
  read(): Uint8Array;
}

/** `type` is from the Unix mode, which is 0 in a file made elsewhere. */
function kindOfEntry(name: string, type: number): ZipEntry["kind"] {
  if (![0, FILE_TYPE, FOLDER_TYPE].includes(type)) return "other";
  return name.endsWith("/") ? "folder" : "file";
}

/** Throws a `Problem` past a limit, and an `Error` for what is not a sound zip file. */
export function unzip(bytes: Uint8Array): ZipEntry[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  // The offsets are those of the zip format's end record (22 bytes), index entry (46) and local header (30).
  const u16 = (at: number) => view.getUint16(at, true);
  const u32 = (at: number) => view.getUint32(at, true);
  const earliest = Math.max(0, bytes.length - 22 - 0xffff);
  let end = bytes.length - 22;
  while (end >= earliest && u32(end) !== END) end--;
  if (end < earliest) throw new Error("it is not a zip file, or it is truncated");
  if (u16(end + 10) > limit("IMPORT_ENTRIES")) throw overLimit("IMPORT_ENTRIES", "the archive");
  let next = u32(end + 16);
  let total = 0;
  return Array.from({ length: u16(end + 10) }, () => {
    const at = next;
    if (at + 46 > end || u32(at) !== CENTRAL) throw new Error("its index is damaged");
    next += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32);
    const name = new TextDecoder().decode(bytes.subarray(at + 46, at + 46 + u16(at + 28)));
    const method = u16(at + 10);
    const size = u32(at + 24);
    const local = u32(at + 42);
    const type = u16(at + 40) & TYPE_BITS;
    total += size;
    if (total > limit("IMPORT_BYTES")) throw overLimit("IMPORT_BYTES", "the archive");
    if (u16(at + 8) & ENCRYPTED || (method !== STORED && method !== DEFLATED)) {
      throw new Error(`"${name}" is encrypted, or packed in an unknown way`);
    }
    return {
      name,
      kind: kindOfEntry(name, type),
      read() {
        try {
          const start = local + 30 + u16(local + 26) + u16(local + 28);
          const data = bytes.subarray(start, start + u32(at + 20));
          const content = method === STORED ? data : inflateRawSync(data, { maxOutputLength: size + 1 });
          if (content.length === size && crc32(content) === u32(at + 16)) return content;
        } catch {
          // Reported below, like a wrong checksum.
        }
        throw new Error(`"${name}" is damaged`);
      },
    };
  });
}
