/** The checks of a recorded response that will hold again. */
import { isNumber, isObject, type Json } from "../../core/json.ts";
import { isSensitiveName } from "../../core/sensitive/names.ts";
import { literalExpression, member } from "../inline/text.ts";

const MOST_FIELDS = 3;
const LONGEST_ECHO = 80;

/** A time or an id that the server chose will differ, so only what the client sent is compared. */
function echoesIn(body: Json, sent: ReadonlyMap<string, string>): string[] {
  const entries = isObject(body) ? Object.entries(body) : [];
  return entries.flatMap(([key, value]) => {
    const isPlain = (typeof value === "string" && value.length <= LONGEST_ECHO) || isNumber(value);
    if (!isPlain || sent.get(key) !== String(value) || isSensitiveName(key)) return [];
    return `${member("body", key)} == ${literalExpression(value)}`;
  });
}

/** `sent` has the last value that a request gave each field. */
export function checksFor(status: number, body: Json | undefined, sent: ReadonlyMap<string, string>): string[] {
  // The test has no cache, so it gets the whole response.
  const checks = [`status == ${status === 304 ? 200 : status}`];
  if (body === undefined) return checks;
  if (Array.isArray(body)) return [...checks, 'type(body) == "list"'];
  const echoes = echoesIn(body, sent);
  // A key with a digit may be an id or a date.
  const keys = isObject(body) ? Object.keys(body).filter((key) => /^[a-z_-]{1,30}$/i.test(key)) : [];
  const more = echoes.length > 0 ? echoes : keys.map((key) => `has(${member("body", key)})`);
  return [...checks, ...more.slice(0, MOST_FIELDS)];
}
