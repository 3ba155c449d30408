/** Watches for what the server makes by the way, which no cleanup knows of, and stops calling what causes it. */
import { Census, layoutOf } from "../../../author/learn/mod.ts";
import type { Flow } from "../../../suites/graph/engine.ts";
import type { Workspace } from "../../../suites/graph/mod.ts";
import type { ApiMap } from "../map/mod.ts";
import type { Lessons } from "../model/lessons.ts";

/** The requests that it takes to find one stray, remove it, and see that it is gone. */
export const REQUESTS_PER_STRAY = 6;

export async function censusFor(workspace: Workspace, { forbidden }: ApiMap): Promise<Census> {
  const isShared = workspace.remoteHosts().length > 0;
  return new Census(await layoutOf(workspace), { mayCall: (node) => !forbidden.has(node), isShared });
}

/** To follow a sequence's cleanup. `flow` is a new one, since the sequence's journal is closed. */
export async function removeStrays(census: Census, flow: Flow, map: ApiMap, lessons: Lessons): Promise<void> {
  for (const { endpoint: { name }, what, stepId, isRemoved } of await census.findMentioned(flow)) {
    const makers = map.usable.values().filter((endpoint) => endpoint.name === name);
    for (const maker of makers) lessons.of(maker).barred = `it left ${what} behind`;
    if (!isRemoved) flow.run.noteLeftover({ stepId, reason: `${name} left ${what} behind` });
  }
}
