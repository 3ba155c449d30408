/** Parses a JSON file that another tool saved. */
import { messageOf, problem, type Source } from "../../core/diagnostic.ts";
import { displayPath } from "../../core/path.ts";

/** The parser's own message is left out, since it quotes the file, which may hold credentials. */
export function parseSavedJson({ path, text }: Source): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const place = /line \d+ column \d+/.exec(messageOf(cause))?.[0];
    const isCutShort = /^\s*[{[]/.test(text.slice(0, 100)) && !/[}\]]$/.test(text.trimEnd());
    const why = isCutShort ? ": it ends too soon" : place ? `, at ${place}` : "";
    throw problem("bad-json", `${displayPath(path)} is not valid JSON${why}`);
  }
}
