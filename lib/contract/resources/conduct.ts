/** What an operation's words say about its effects, beyond its method. `risk.ts` has those that harm the whole server. */
import { isSequence } from "../openapi/content.ts";
import type { Operation } from "../openapi/mod.ts";
import { literals } from "./entity.ts";
import { riskOf } from "./risk.ts";
import { spellings, wordsOf } from "./words.ts";

const wordSet = (words: string) => new Set(words.split(" "));

/** Some APIs act on a GET. */
const ACTING = wordSet(
  "revoke rotate regenerate reset restart reboot reload shutdown stop kill seal restore delete remove clear purge " +
    "flush prune cancel disable unsubscribe trigger send execute",
);
const ENDLESS = wordSet("stream monitor pprof tail");
const ASKING = wordSet(
  "search query filter count validate render preview lookup paginate history suggest list get read calculate parse " +
    "analyze explain describe find",
);
const CHANGING = wordSet("create add save update set put write insert upsert import delete remove clear star run");
/** After these, a thing has another name or owner, or a twin that no cleanup knows of. */
const ESCAPING = wordSet("rename transfer move clone copy fork forks duplicate generate adopt convert promote");

function wordAmong(words: ReadonlySet<string>, text: string): string | undefined {
  return spellings(text).find((word) => words.has(word));
}

/** The operation's id, and the last fixed segment of its path. */
function nameOf({ id = "", path }: Operation): string {
  return `${literals(path).at(-1) ?? ""} ${id}`;
}

export function isReading({ method }: Operation): boolean {
  return method === "GET" || method === "HEAD";
}

/** A POST that only asks, such as `POST /orders/search`. */
export function isQuery(operation: Operation): boolean {
  const [verb = ""] = wordsOf(operation.summary ?? "");
  const [idVerb = ""] = wordsOf(operation.id ?? "");
  const name = `${literals(operation.path).at(-1) ?? ""} ${idVerb} ${verb}`;
  return operation.method === "POST" && operation.responseFor(201)?.status !== "201" &&
    wordAmong(ASKING, name) !== undefined && wordAmong(CHANGING, name) === undefined;
}

/** Why a GET is not sent unasked, whatever its parameters are. */
export function readObstacle(operation: Operation): string | undefined {
  const action = wordAmong(ACTING, `${literals(operation.path).join(" ")} ${operation.id ?? ""}`);
  const risk = riskOf(operation) ?? (action && `"${action}" suggests that it changes something`);
  if (risk) return `it is left out, since ${risk}`;
  if (operation.body?.required) return "it needs a body, which a GET cannot carry";
  const streams = operation.success?.content.some(({ type }) => isSequence(type));
  if (streams || wordAmong(ENDLESS, literals(operation.path).join(" "))) return "it streams, and may never end";
  return undefined;
}

/** Why a write is not sent unasked, even to something that the test made. */
export function writeObstacle(operation: Operation): string | undefined {
  const word = operation.method === "DELETE" ? undefined : wordAmong(ESCAPING, nameOf(operation));
  const risk = riskOf(operation) ?? (word && `it could put something out of its cleanup's reach ("${word}")`);
  return risk && `it is left out, since ${risk}`;
}
