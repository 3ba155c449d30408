import { createHash } from "node:crypto";

/** The first 12 hex digits of a text's SHA-256. Users' files hold these, so it must not change. */
export function shortDigest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
