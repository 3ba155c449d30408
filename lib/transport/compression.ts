/** Undoes the content codings that `fetch` leaves alone. Import it lazily, since it loads `node:zlib`. */
import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync, zstdDecompressSync } from "node:zlib";
import { transportProblem } from "./failure.ts";

type Decoder = (bytes: Uint8Array, options: { maxOutputLength: number }) => Uint8Array;

/** RFC 9110, 8.4.1.2: `deflate` has a zlib header, which some servers leave out. */
const inflate: Decoder = (bytes, options) => {
  const hasHeader = (bytes[0] & 0x0f) === 8 && (bytes[0] << 8 | bytes[1]) % 31 === 0;
  return (hasHeader ? inflateSync : inflateRawSync)(bytes, options);
};

const DECODERS = new Map<string, Decoder>([
  ["gzip", gunzipSync],
  ["x-gzip", gunzipSync],
  ["br", brotliDecompressSync],
  ["deflate", inflate],
  ["zstd", zstdDecompressSync],
]);

/** Gives nothing if the result would be over `most` bytes. A coding that we do not know is left in place. */
export function decompress(
  bytes: Uint8Array<ArrayBuffer>,
  codings: string,
  most: number,
): Uint8Array<ArrayBuffer> | undefined {
  // The header lists them in the order that they were applied.
  for (const coding of codings.toLowerCase().split(/\s*,\s*/).reverse()) {
    if (coding === "identity") continue;
    const decode = DECODERS.get(coding);
    if (!decode) break;
    try {
      bytes = new Uint8Array(decode(bytes, { maxOutputLength: most }));
    } catch (cause) {
      if ((cause as { code?: string }).code === "ERR_BUFFER_TOO_LARGE") return undefined;
      throw transportProblem(
        "bad-response",
        `executing HTTP request: the body does not decompress as ${coding}`,
        cause,
      );
    }
  }
  return bytes;
}
