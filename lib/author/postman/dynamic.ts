/** Postman's dynamic variables, such as `{{$guid}}`. Made-up names and words become random text of the same form. */
import type { Pieces } from "../inline/text.ts";

const WORD = { expression: "random 8" };

function between(low: number, high: number): Pieces[number] {
  return { expression: `randomInt(${low}, ${high})` };
}

const FORMS: [RegExp, Pieces][] = [
  [/^(?:guid|randomUUID)$/, [{ expression: "uuid" }]],
  [/^timestamp$/, [{ expression: "unixtime" }]],
  [/^isoTimestamp$/, [{ expression: "now" }]],
  [/^randomDateFuture$/, [{ expression: "now + 30 days" }]],
  [/^randomDate(?:Past|Recent)$/, [{ expression: "now - 1 days" }]],
  [/^randomInt$/, [between(0, 1000)]],
  [/^randomBoolean$/, [{ expression: "randomInt(0, 1) == 1" }]],
  [/^randomAlphaNumeric$/, [{ expression: "random 1" }]],
  [/^randomPassword$/, [{ expression: "random 15" }]],
  [/^randomPrice$/, [between(1, 999), ".00"]],
  [/^randomPhoneNumber$/, ["555-", between(100, 999), "-", between(1000, 9999)]],
  [/^randomIP$/, ["192.0.2.", between(1, 254)]],
  [/^randomHexColor$/, ["#", between(100000, 999999)]],
  [/^random\w*Email$/, [WORD, "@example.com"]],
  [/^randomDomainName$/, [WORD, ".example.com"]],
  [/^random\w*Url$/, ["https://example.com/", WORD]],
  [/^randomFullName$/, ["Name", WORD, " ", WORD]],
  [
    /^random\w*(?:Name|Words?|Lorem\w+|City|Country|Color|Title|Product|Phrase|Noun|Verb|Adjective|Address|Department)$/,
    ["a", WORD],
  ],
];

/** `name` is without its `$`. */
export function dynamicText(name: string): Pieces | undefined {
  return FORMS.find(([pattern]) => pattern.test(name))?.[1];
}
