/** What must hold of any answer: it comes, it is no 5xx, and it fits the description. */
import { describeChanges } from "../../fuzz/case.ts";
import { ANONYMOUS, isRefused, type Move } from "../model/move.ts";
import { isBeneath } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import { ANY_BUT_5XX, type Check, type Violation } from "./violation.ts";

/** What is unusual about a call: for each trait, the words that say it. */
function circumstancesOf(world: World, move: Move): Map<string, string> {
  const { endpoint, odd, as, copies, values } = move;
  const subject = world.subjectOf(move);
  const found = new Map<string, string>();
  const value = odd && values[odd.input]?.value;
  if (odd && value !== undefined) {
    const shown = typeof value === "string" ? value.replace(/^aat\{\{random \d+\}\}/, "") : value;
    found.set(`input ${odd.input}`, `with ${describeChanges([{ input: odd.input, value: shown }])}`);
  }
  for (const { name, optional } of endpoint.inputs) {
    const isExtra = optional && name !== odd?.input && values[name]?.value !== undefined && !values[name].inherited;
    if (isExtra) found.set(`input ${name}`, `with ${name} set`);
  }
  if (as !== undefined) found.set(`as ${as}`, as === ANONYMOUS ? "with no credential" : `as ${as}`);
  if (copies) found.set("at once", "when sent several times at once");
  if (world.misplacedIn(move)) found.set("wrong parent", "through another parent");
  const isRepeat = Object.values(values).some(({ fromInput }) => fromInput && !fromInput.startsWith(`${subject?.id}.`));
  if (isRepeat) found.set("repeat", "with values that were sent before");
  const earlier = world.thingsOf(move).flatMap(({ history }) => history);
  for (const { endpoint: { name } } of earlier) {
    found.set(`after ${name}`, name === endpoint.name ? "when called a second time" : `after ${name}`);
  }
  for (const child of world.things.values()) {
    const { name } = child.resource.create;
    if (subject && isBeneath(child, subject)) found.set(`after ${name}`, `after ${name}`);
  }
  return found;
}

/** The path that leads a breach's text, with no index in it. */
function placeOf(breach: string): string {
  const path = breach.split(": ")[0].replace(/\/\d+/g, "/*");
  return path === "/" ? "its top" : path;
}

export const checkAnswer: Check = (world, move, reply) => {
  const { endpoint: target } = move;
  const replies = [reply, ...reply.others ?? []].filter(({ isUnsent }) => !isUnsent);
  const broken = replies.find(({ status = 500 }) => status >= 500);
  if (broken) {
    const circumstances = circumstancesOf(world, move);
    const what = broken.status ? `answered ${broken.status}` : "gave no answer";
    return [{
      check: broken.status ? "server-error" : "no-response",
      target,
      about: String(broken.status ?? ""),
      traits: [...circumstances.keys()],
      sentence: `${[target.name, what, [...circumstances.values()].join(", ")].join(" ").trim()}.`,
      got: String(broken.status ?? broken.failure),
      causes: [],
      expect: () => ({ statuses: ANY_BUT_5XX }),
    }];
  }
  // A refusal that the description does not list is no fault of the server's, and is only noted.
  const breaches = reply.breaches.filter(({ isStatus }) => !isStatus || (reply.status ?? 0) < 400);
  return breaches.slice(0, 1).map(({ key, text, isStatus }): Violation => ({
    check: "schema-violation",
    target,
    about: `${isRefused(reply) ? "refusal" : "success"} ${key.replace("/#", "")}`,
    sentence: isStatus
      ? `${target.name} answers ${reply.status}, which the description does not list.`
      : `The ${reply.status} of ${target.name} does not fit the description, at ${placeOf(text)}.`,
    got: `${reply.status}, with ${text}`,
    causes: [],
    expect: () => ({ statuses: ANY_BUT_5XX, fitsSchema: true }),
  }));
};
