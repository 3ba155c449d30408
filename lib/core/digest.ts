import { createHash } from "node:crypto";

/** 64 hex digits. */
export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** The first 12 hex digits of a text's SHA-256. Users' files hold these, so it must not change. */
export function shortDigest(text: string | Uint8Array): string {
  return sha256(text).slice(0, 12);
}

/** `sha256:` and 64 hex digits, as A3S Test writes the digest of a file or a message. */
export function digestOf(content: string | Uint8Array): string {
  return `sha256:${sha256(content)}`;
}

/** The same for a file, which may be too large to hold in memory. */
export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of (await Deno.open(path)).readable) hash.update(chunk);
  return `sha256:${hash.digest("hex")}`;
}
