/** One try of an operation, and the steps that the manners of trying share. */
import { isRead } from "../../../suites/graph/project/mod.ts";
import { bodyInputs, type Endpoint } from "../map/endpoint.ts";
import { type Cast, isAccepted, type Move } from "../model/move.ts";
import { castOf, declaredPublic, type Thing } from "../model/thing.ts";
import type { Stage } from "./stage.ts";
import { goodValue, type OddValue } from "./values.ts";

export interface Attempt {
  stage: Stage;
  endpoint: Endpoint;
  /** Live things for all that it needs. */
  cast: Cast;
  /** How often it has been tried in this manner before. */
  round: number;
  oddValues: readonly OddValue[];
  stranger?: string;
}

export interface Callers {
  hasCredential: boolean;
  stranger?: string;
}

export interface Manner {
  /** How often it is worth trying, beside the others. 0 if it does not apply. */
  weight(endpoint: Endpoint, callers: Callers, oddCount: number): number;
  play(attempt: Attempt): Promise<void>;
}

export const isWrite = ({ method }: Endpoint): boolean => !isRead(method);

/** Plays a move between two reads of what it acts on, and sometimes looks at the neighbours too. */
export async function observed(stage: Stage, move: Move): Promise<void> {
  const { world, random } = stage;
  const { endpoint: { role, subject: resource } } = move;
  const subject = world.subjectOf(move);
  if (!isWrite(move.endpoint)) {
    if (move.as !== undefined || world.misplacedIn(move)) await stage.lookFirst(subject);
    await stage.play(move);
    return;
  }
  const others = [...world.things.values()].filter((one) => one !== subject && one.state === "live");
  const siblings = others.filter((one) => one.resource === subject?.resource);
  const neighbour = random.below(3) === 0 ? stage.pick(siblings) ?? stage.pick(others) : undefined;
  const watchesSubject = role !== "create" || move.odd !== undefined;
  if (watchesSubject) await stage.lookFirst(subject);
  await stage.lookFirst(neighbour);
  const reply = await stage.play(move);
  if (!reply || reply.isUnsent) return;
  const made = world.things.get(move.id);
  if (made || watchesSubject) await stage.look(made ?? subject);
  await stage.look(neighbour);
  const mayShowInList = isAccepted(reply)
    ? role !== "action" && (role === "delete" || random.below(2) === 0)
    : role === "create";
  if (resource && mayShowInList) await stage.list(resource, move.cast);
}

/** An update that sends at least one field. */
export function withSomeChange({ stage, endpoint, cast, round }: Attempt): Move {
  const fill = round % 3 === 0 ? "texts" : round % 3 === 1 ? "bare" : "varied";
  const move = stage.draft(endpoint, cast, fill);
  const thing = endpoint.role === "update" ? stage.world.subjectOf(move) : undefined;
  const offered = stage.draft(endpoint, cast, "texts").values;
  const inputs = bodyInputs(endpoint).filter((input) => thing && !stage.mayRename(input, thing));
  const safe = inputs.filter(({ name, field }) => name in offered || /^(?:boolean|enum)$/.test(field?.kind ?? ""));
  const input = safe.at(Math.floor(round / 3) % safe.length);
  if (input) move.values[input.name] = { value: goodValue(input, stage.random) };
  return move;
}

/** The create of a thing again. `isKept` chooses the inputs that stay the same. */
export function repeatOf(stage: Stage, thing: Thing, isKept: (name: string) => boolean = () => true): Move {
  const move = stage.draft(thing.resource.create, thing.madeBy.cast, "bare");
  for (const [name, source] of Object.entries(thing.madeBy.values)) {
    move.values[name] = isKept(name) ? { fromInput: `${thing.id}.${name}` } : source;
  }
  return move;
}

export async function remove(stage: Stage, thing: Thing | undefined): Promise<boolean> {
  if (!thing || !stage.canCall(thing.resource.remove)) return false;
  await stage.call(thing.resource.remove, castOf(thing));
  return thing.state === "deleted";
}

export function asSomeoneElse(attempt: Attempt, as: string | undefined): Promise<void> {
  const move = isWrite(attempt.endpoint)
    ? withSomeChange({ ...attempt, round: 0 })
    : attempt.stage.draft(attempt.endpoint, attempt.cast, "bare");
  return observed(attempt.stage, { ...move, as });
}

/** The same try on new things, if a value that the walk chose has made one of its things public. */
export async function inPrivate(attempt: Attempt): Promise<Attempt> {
  const { stage, stage: { world }, endpoint } = attempt;
  const isOpened = world.thingsOf(attempt).some((thing) => !thing.isPlain && declaredPublic(thing.entity));
  if (!isOpened) return attempt;
  const cast = new Map([...attempt.cast].filter(([resource]) => resource.isFound));
  for (const resource of endpoint.needs.filter(({ isFound }) => !isFound)) {
    const thing = await stage.make(resource, cast);
    if (!thing) return attempt;
    cast.set(resource, thing.id);
  }
  return { ...attempt, cast };
}

/** A list has something to give away only once it holds an item. */
export async function fillList({ stage, endpoint: { role, subject }, cast }: Attempt): Promise<void> {
  if (role === "list" && subject) await stage.gather([...subject.create.needs, subject], [], cast);
}
