/** Confirms a sighting by playing it again on new resources, and cuts it down to the fewest steps and values. */
import type { Violation } from "../checks/violation.ts";
import { isRead } from "../../../suites/graph/project/mod.ts";
import { type Move, movesNeededBy } from "../model/move.ts";
import type { Sighting } from "../play/sequence.ts";

/** Plays moves, and gives the sighting if the same fault shows. A `final` play waits out any lag, and is the evidence. */
export type Replay = (moves: readonly Move[], kind: "quick" | "final") => Promise<Sighting | undefined>;

const MOST_TRIES = 40;

function movesOf({ played }: Sighting): Move[] {
  return played.map(({ move }) => move);
}

/** The wanted moves and those that they need, in their order. */
function withNeeds(all: readonly Move[], isWanted: (move: Move) => boolean): Move[] {
  const needed = new Set<string>();
  return all.toReversed().filter((move) => {
    const isKept = isWanted(move) || needed.has(move.id);
    for (const id of isKept ? movesNeededBy(move) : []) needed.add(id);
    return isKept;
  }).reverse();
}

/** From the likeliest short sequence to the whole. */
function guesses(moves: readonly Move[], { causes }: Violation): Move[][] {
  const last = moves[moves.length - 1];
  const isCause = (move: Move): boolean => move === last || causes.includes(move);
  const least = withNeeds(moves, isCause);
  const isNear = (move: Move): boolean => least.some(({ id }) => [...move.cast.values()].includes(id));
  const all = [
    least,
    withNeeds(moves, (move) => isCause(move) || (isNear(move) && !isRead(move.endpoint.method))),
    [...moves],
  ];
  return all.filter((guess, index) => index === 0 || guess.length > all[index - 1].length);
}

/** The move with only the graph's own value for these inputs. */
function withUsualValues(move: Move, names: readonly string[]): Move {
  const values = { ...move.values };
  for (const { name, default: usual } of move.endpoint.inputs.filter(({ name }) => names.includes(name))) {
    if (usual && move.endpoint.role !== "update") values[name] = { ...usual, inherited: true };
    else delete values[name];
  }
  return { ...move, values, odd: move.odd && names.includes(move.odd.input) ? undefined : move.odd };
}

function droppableInputs({ endpoint, values }: Move): string[] {
  return endpoint.inputs.filter(({ name, optional, default: usual }) =>
    values[name]?.value !== undefined && !values[name].inherited && (optional || (usual && endpoint.role !== "update"))
  ).map(({ name }) => name);
}

/** Gives nothing if the fault does not show again. */
export async function confirmAndShrink(first: Sighting, replay: Replay): Promise<Sighting | undefined> {
  let confirmed: Sighting | undefined;
  for (const guess of guesses(movesOf(first), first.violation)) confirmed ??= await replay(guess, "quick");
  if (!confirmed) return undefined;
  let best = movesOf(confirmed);
  const longest = best;
  let tries = 0;
  const keepIfShown = async (moves: Move[]): Promise<boolean> => {
    const shown = tries++ < MOST_TRIES ? await replay(moves, "quick") : undefined;
    if (shown) best = movesOf(shown);
    return shown !== undefined;
  };
  for (let size = Math.max(1, best.length >> 2); size >= 1; size >>= 1) {
    for (let end = best.length - 1; end > 0; end = Math.min(end - size, best.length - 1)) {
      const dropped = best.slice(Math.max(0, end - size), end);
      const rest = withNeeds(best, (move) => !dropped.includes(move));
      if (rest.length < best.length) await keepIfShown(rest);
    }
  }
  for (const { id } of best.filter(({ copies }) => copies && first.violation.check !== "duplicate-race")) {
    await keepIfShown(best.map((move) => (move.id === id ? { ...move, copies: undefined } : move)));
  }
  const without = (id: string, names: string[]): Move[] =>
    best.map((move) => (move.id === id ? withUsualValues(move, names) : move));
  const isAllBare = best.some((move) => droppableInputs(move).length > 0) &&
    await keepIfShown(best.map((move) => withUsualValues(move, droppableInputs(move))));
  for (const move of isAllBare ? [] : best) {
    const names = droppableInputs(move);
    if (names.length === 0 || await keepIfShown(without(move.id, names)) || names.length === 1) continue;
    for (const name of names) await keepIfShown(without(move.id, [name]));
  }
  return await replay(best, "final") ?? (best === longest ? undefined : await replay(longest, "final"));
}
