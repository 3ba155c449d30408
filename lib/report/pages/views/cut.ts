/** Cuts a large value to a size that a page draws at once. */

/** The value itself if its JSON has at most `most` characters, and else the start of that JSON. */
export function cutValue<T>(value: T, most: number): T | string {
  const text = typeof value === "string" ? value : JSON.stringify(value) ?? "";
  return text.length <= most ? value : `${text.slice(0, most).toWellFormed()}… (${text.length} characters)`;
}

/** Cuts each value of an object by itself. */
export function cutValues<T>(
  object: Record<string, T> | undefined,
  most: number,
): Record<string, T | string> | undefined {
  return object && Object.fromEntries(Object.entries(object).map(([name, value]) => [name, cutValue(value, most)]));
}
