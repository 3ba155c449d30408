/** How a session, on the web or on a desktop, admits an action and tells how it went. */
import { problem } from "../../../core/diagnostic.ts";
import { CANCELLED, failureOf } from "../execute/results.ts";
import { type Action, targetsOf } from "../suite/action.ts";
import { Mismatch, type Output, output, type Surface } from "../surface/surface.ts";
import type { Reply } from "./reply.ts";
import type { SessionState } from "./store.ts";

export type Outcome = Pick<Reply, "output" | "error">;

/** Throws if the action may not be tried. `observation` is the one that its refs are said to come from. */
export function admitAction(action: Action, observation: number | undefined, state: SessionState): void {
  if (action.type === "snapshot") throw problem("test.session.action_denied", "a snapshot is taken with observe");
  const ref = targetsOf(action).find((target) => target.type === "ref");
  if (!ref || observation === state.latest_observation) return;
  const advice = state.latest_observation ? `pass --observation ${state.latest_observation}` : "observe again";
  const code = observation === undefined ? "observation_required" : "stale_observation";
  throw problem(`test.session.${code}`, `${ref.value} needs the latest observation: ${advice}`);
}

/** What `work` throws becomes the error. If it carries out an `action`, the surface also explains that failure. */
export async function attempt(
  { surface, state }: { surface: Surface; state: SessionState },
  work: () => Promise<Output>,
  action?: Action,
): Promise<Outcome> {
  try {
    return { output: await work() };
  } catch (thrown) {
    const { code, message } = failureOf(thrown);
    if (!action || code === CANCELLED.code) return { error: { code, message } };
    const { hints, evidence } = await surface.explain(action, thrown, `failures/${state.event_count + 1}`);
    const data = thrown instanceof Mismatch ? thrown.data : null;
    return { output: output(message, data, ...evidence), error: { code, message: [message, ...hints].join("\n") } };
  }
}
