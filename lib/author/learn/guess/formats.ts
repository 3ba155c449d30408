/** Values that a text asks for: a refusal's message, or a field's name and description. */
import { NO_HOST } from "../../../contract/openapi/example.ts";
import { withoutRealHosts, wordsOf } from "../../../contract/resources/mod.ts";
import type { Json } from "../../../core/json.ts";
import { FRESH_TEXT } from "../api/recipe.ts";

const ONE_PIXEL_PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Each pattern is tested on the text's words, in lower case and one space apart. */
const FORMATS: [RegExp, Json[]][] = [
  [/\b(image|avatar|logo|picture|png)\b/, [ONE_PIXEL_PNG]],
  // Any 32 bytes make a key that parses, and nobody has its private half.
  [/\b(ssh|public key)\b/, ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA{{random 42}}"]],
  [/\be ?mails?\b/, [`${FRESH_TEXT}@${NO_HOST}`]],
  [/\b(uuid|guid)\b/, ["{{uuid}}"]],
  [/\b(urls?|uris?|endpoint|website)\b/, [`https://${NO_HOST}/${FRESH_TEXT}`]],
  [/\bbase ?64\b/, ["YWF0"]],
  [/\bcolou?r\b/, ["#00aabb", "00aabb"]],
  [/\b(yyyy mm dd|date)\b/, ["{{today + 30 days}}", "{{now + 1 hours}}"]],
  [/\b(rfc ?3339|iso ?8601|date ?time|timestamp|parsing time|deadline|expir\w+)\b/, [
    "{{now + 1 hours}}",
    "{{unixtime + 1 hours}}",
  ]],
  [/\bcron\b/, ["0 0 1 1 *"]],
  [/\b(duration|interval|ttl|period)\b/, ["1h", 3600, "PT1H"]],
  [/\btime ?zone\b/, ["UTC"]],
  [/\b(semver|semantic version)\b/, ["1.0.0"]],
  [/\b(ip|ipv4|cidr)\b/, ["192.0.2.1", "192.0.2.0/24"]],
  [/\b(host ?name|domain|fqdn|dns|name ?servers?)\b/, [`${FRESH_TEXT}.${NO_HOST}`, `${FRESH_TEXT}.${NO_HOST}.`]],
  [/\b(algorithm|digest|hash function)\b/, ["sha256", "hmac-sha256", "HS256", "RS256"]],
  [/\b(language|locale)\b/, ["en", "en-US"]],
  [/\bcurrency\b/, ["USD"]],
  [/\bcountry\b/, ["US"]],
  // The numbers from 555-0100 are kept for fiction.
  [/\b(tele)?phone\b/, ["+12025550100"]],
  [/\b(absolute path|(start|begin)s? with a slash)\b/, [`/${FRESH_TEXT}`]],
  [/\b(content|media|mime) type\b/, ["json", "application/json"]],
  [/\b(extension|file ?name)\b/, [`${FRESH_TEXT}.txt`]],
  [/\bpassword\b/, ["Aat-{{random 16}}-1!"]],
  [/\b(too short|at least \d+ char\w*|min ?(size|length))\b/, ["aat{{random 32}}"]],
  [/\b(integer|int|int32|int64|number|numeric|positive|greater than)\b/, [1, 100]],
  [/\b(bool|boolean)\b/, [true, false]],
  [/\b(valid list|an array|a list)\b/, [[FRESH_TEXT], []]],
  [/\b(dict|dictionary|an object|a map)\b/, [{}]],
  [/\bjson\b/, ["{}"]],
];

export function formatsIn(text: string): Json[] {
  const words = wordsOf(text).join(" ");
  return FORMATS.flatMap(([pattern, values]) => pattern.test(words) ? values : []);
}

/** For a text that is refused with no word of what is wanted. */
export const USUAL_SHAPES = [
  `${FRESH_TEXT}.${NO_HOST}`,
  `${FRESH_TEXT}@${NO_HOST}`,
  `https://${NO_HOST}/${FRESH_TEXT}`,
  `/${FRESH_TEXT}`,
  "{{uuid}}",
];

const EXAMPLE = /\b(?:e\.g\.|for example|such as|example:)[,:]?\s*["'`“‘]?([\w@:./-]*[\w./])/i;
const HOST = /^[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}(\.?)$/i;

/** A new text in the shape of the example that a description gives, as `aat….aat.example.` is for `example.com.`. */
export function freshLikeExampleIn(description: string): string[] {
  const example = EXAMPLE.exec(description)?.[1];
  if (example === undefined) return [];
  const host = HOST.exec(example);
  if (host) return [`${FRESH_TEXT}.${NO_HOST}${host[1]}`];
  const fresh = String(withoutRealHosts(example)).replace(/[a-z]+(?=[^a-z]*$)/i, FRESH_TEXT);
  return fresh.includes(FRESH_TEXT) ? [fresh] : [];
}

const CHOICES =
  /(?:one of|(?:allowed|valid|possible|supported|accepted|available)(?: \w+)?(?: are| is)?:|values are|must be|should be|expected|either|can be)(?: one of| either| in)?(?: the following)?:?\s*(.+)/i;
const QUOTED = /["'`“‘]([\w+:./*-]{1,40})["'`”’]/g;
const MOST_CHOICES = 4;

/** The values that a text lists, as in `must be one of: red, green` or `"asc" or "desc"`. */
export function choicesIn(text: string): string[] {
  return text.split(/(?<=\w\.)\s+(?=[A-Z])/).flatMap(choicesInSentence).slice(0, MOST_CHOICES);
}

function choicesInSentence(text: string): string[] {
  const listing = CHOICES.exec(text)?.[1];
  const quoted = [...(listing ?? text).matchAll(QUOTED)].map(([, value]) => value);
  const bare = /^[[({]?([\w:./-]+(?:(?:\s*[,|]\s*(?:or |and )?| or )[\w:./-]+)+)/.exec(listing ?? "")?.[1] ??
    /^\[([\w:./ -]+)\]/.exec(listing ?? "")?.[1];
  const items = bare?.split(/[\s,|]+/).filter((item) => item !== "or" && item !== "and") ?? [];
  return quoted.length > 0 ? quoted : items.map((item) => item.replace(/\.$/, ""));
}
