/**
 * Removes what a sequence made, children first. These deletes are checked as any move is. The engine's cleaner then
 * runs whatever is still owed, and reports what stays.
 */
import { own } from "../../../core/json.ts";
import { straysIn } from "../checks/lists.ts";
import { type Endpoint, pathResources } from "../map/endpoint.ts";
import { valueAt } from "../model/fields.ts";
import { isAbsent, isAccepted } from "../model/move.ts";
import { castOf, isBeneath, type Thing } from "../model/thing.ts";
import { deleteMove, settle } from "./removal.ts";
import type { Sequence } from "./sequence.ts";
import { removeStrays } from "./strays.ts";

/** The delete that is all of a thing's cleanup, if it is that simple. */
function soleDelete({ resource: { create, remove } }: Thing): Endpoint | undefined {
  const { pairing } = create.node;
  return pairing && !pairing.when && !pairing.node.pairing && remove?.name === pairing.node.name ? remove : undefined;
}

/** Takes on what a list shows that a failed create has made all the same. */
function adoptStrays(sequence: Sequence): void {
  const { world, flow } = sequence;
  for (const listing of world.played.filter(({ move }) => move.endpoint.role === "list")) {
    for (const { move, reply, item } of straysIn(world, listing.move, listing.reply)) {
      const { node, subject } = move.endpoint;
      if (!subject || world.things.has(move.id)) continue;
      const outputs = Object.fromEntries(node.outputs.flatMap(({ name, fromInput }) => {
        const field = node.template.response?.extract?.[name]?.path?.split(".").at(-1) ?? "id";
        const value = fromInput ? own(reply.inputs, fromInput) : valueAt(item, [field]);
        return value === undefined ? [] : [[name, value]];
      }));
      flow.state.steps.set(move.id, { id: move.id, node, inputs: reply.inputs, outputs });
      const accepted = { id: reply.stepId, node, inputs: reply.inputs, outputs, caller: { plan: flow.plan } };
      flow.shared.ledger.add(accepted, { canRelease: false });
      world.add(move, { ...reply, body: item, outputs }, subject);
    }
  }
}

async function deleteThing(sequence: Sequence, thing: Thing, remove: Endpoint): Promise<boolean> {
  const { world, ground: { lessons, run } } = sequence;
  const isChecked = thing.id === thing.madeBy.id && !thing.madeBy.copies;
  const move = deleteMove(`remove_${thing.id}`, remove, castOf(thing));
  const wasLive = thing.state === "live" && !world.deletedInPath(move);
  let reply = await sequence.send(move, isChecked);
  if (isAbsent(reply) && wasLive && !thing.lastRead && lessons.lagMs > 0) {
    await run.clock.sleep(2 * lessons.lagMs, run.signal);
    reply = await sequence.send({ ...move, id: `${move.id}_again` }, false);
  }
  return isAccepted(reply) || isAbsent(reply);
}

/** Once something cannot be removed, what led to that is not done again. */
function barCauses({ world, ground: { lessons } }: Sequence, thing: Thing): void {
  const writes = thing.history.map(({ endpoint }) => endpoint);
  const actions = writes.filter(({ role }) => role === "action");
  const suspects = [actions, writes, [thing.resource.create]].find((some) => some.length > 0) ?? [];
  const hasStuckChild = [...world.things.values()].some((other) =>
    isBeneath(other, thing) && other.state !== "deleted" && other.resource.remove
  );
  for (const endpoint of hasStuckChild ? [] : suspects) {
    lessons.of(endpoint).barred = "what it had made or changed could not be removed";
  }
}

export async function tearDown(sequence: Sequence): Promise<void> {
  const { world } = sequence;
  adoptStrays(sequence);
  await sequence.takeBack((endpoint) => endpoint.role === "update" ? endpoint.subject?.remove : endpoint.undo);
  const removed = new Set<Thing>();
  const things = [...world.things.values()].reverse();
  for (const thing of things) {
    const remove = soleDelete(thing);
    const isGone = thing.state === "deleted" || thing.state === "replaced";
    if (remove && (isGone || await deleteThing(sequence, thing, remove))) removed.add(thing);
  }
  for (const thing of things) {
    const remove = soleDelete(thing);
    if (!remove) continue;
    const inPath = pathResources(remove);
    const wentWithParent = world.thingsOf(thing.madeBy).some((one) =>
      removed.has(one) && inPath.includes(one.resource)
    );
    if (removed.has(thing) || wentWithParent) settle(sequence.flow, thing.stepId);
    else if (await deleteThing(sequence, thing, remove)) settle(sequence.flow, thing.stepId);
    else barCauses(sequence, thing);
  }
}

/** Runs `work` on a new sequence, and then removes what it made, whatever happened. */
export async function withCleanup(sequence: Sequence, work: () => Promise<void>): Promise<void> {
  try {
    await work();
    await tearDown(sequence);
  } finally {
    await sequence.close();
  }
  const { workspace, run, census, map, lessons } = sequence.ground;
  await removeStrays(census, workspace.newFlow(run, map.outline), map, lessons);
}
