/** The standard spelling of expressions that other runners accept, where the meaning is evident. */
import { formatPointer } from "../../../query/pointer.ts";

/** One step into a body: `.name`, `[0]`, `['name']` or `["name"]`. */
const ACCESSOR = /\.([\p{L}\p{N}_@$:-]+)|\.?\[(\d+)\]|\.?\['([^']*)'\]|\.?\["([^"]*)"\]/guy;

/** `.items[0].id` as `/items/0/id`. Filters and wildcards have no such form. */
function pointerOf(accessors: string): string | undefined {
  const matches = [...accessors.matchAll(ACCESSOR)];
  const isWhole = matches.map((match) => match[0]).join("") === accessors;
  return isWhole ? formatPointer(matches.map((match) => match.slice(1).join(""))) : undefined;
}

const RESPELLINGS: ((text: string) => string)[] = [
  (text) => text.trimEnd(),
  (text) => text.replace(/^(\$(?:request|response)\.header)s\./, "$1."),
  (text) => text.replace(/^\$response\.(?:status|statusCode)$/, "$$statusCode"),
  (text) => text.replace(/^\$request\.(url|method)$/, "$$$1"),
  // A pointer without its `#`, or without its first `/`.
  (text) => text.replace(/^(\$(?:request|response)\.body)(?:\/|#(?=\w))/, "$1#/"),
  (text) =>
    text.replace(/^(\$(?:request|response)\.body)([.[].*)$/s, (whole, body: string, accessors: string) => {
      const pointer = pointerOf(accessors);
      return pointer === undefined ? whole : `${body}#${pointer}`;
    }),
  (text) => text.replace(/^(\$(?:steps|workflows)\.[^.]+)\.(?!(?:inputs|outputs)\b)(.+)$/s, "$1.outputs.$2"),
];

/** Gives the text unchanged if no rule applies. */
export function respelled(text: string): string {
  return RESPELLINGS.reduce((result, respell) => respell(result), text);
}
