/** Media types: what kind of body one names, and which declared type a real one falls under. */

export type BodyKind = "json" | "form" | "multipart" | "other";

/** The type and subtype in lower case, without parameters. */
export function essence(mediaType: string): string {
  return mediaType.split(";")[0].trim().toLowerCase();
}

export function bodyKind(mediaType: string): BodyKind {
  const type = essence(mediaType);
  if (/[/+]json$/.test(type)) return "json";
  return type === "application/x-www-form-urlencoded" ? "form" : type === "multipart/form-data" ? "multipart" : "other";
}

/** The most specific of `declared` that covers `actual`: the type itself, then `image/*`, then any type. */
export function matchMedia<T extends { type: string }>(declared: readonly T[], actual: string): T | undefined {
  const type = essence(actual);
  const [major, minor = ""] = type.split("/");
  const suffix = minor.includes("+") ? [`${major}/*${minor.slice(minor.lastIndexOf("+"))}`] : [];
  const squeezed = (text: string) => text.toLowerCase().replaceAll(" ", "");
  return declared.find((media) => squeezed(media.type) === squeezed(actual)) ??
    [type, ...suffix, `${major}/*`, "*/*"].map((range) => declared.find((media) => essence(media.type) === range))
      .find(Boolean);
}

/** The one that a test would rather use: JSON, then a wildcard, a form, multipart, and anything else. */
export function preferredMedia<T extends { type: string }>(declared: readonly T[]): T | undefined {
  const ofKind = (kind: BodyKind) => declared.find((media) => bodyKind(media.type) === kind);
  const exactly = (type: string) => declared.find((media) => essence(media.type) === type);
  return exactly("application/json") ?? ofKind("json") ?? exactly("*/*") ?? ofKind("form") ?? ofKind("multipart") ??
    declared[0];
}
