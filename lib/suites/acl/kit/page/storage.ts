/** What the kit keeps over a reload. Storage may be full or forbidden, and the kit then works without it. */

export function recall<T>(name: string): T | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(`aat-kit:${name}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(name: string, value: unknown): void {
  try {
    sessionStorage.setItem(`aat-kit:${name}`, JSON.stringify(value));
  } catch {
    // The ledger has what was sent, and hands it back after a reload.
  }
}

/** `crypto.randomUUID` is missing on plain http, except on loopback. */
export function newId(kind: string): string {
  const bytes = crypto.getRandomValues(new Uint8Array(5));
  return `${kind}-${[...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
