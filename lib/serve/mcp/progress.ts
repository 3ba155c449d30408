/** Tells a client how the run that it asked for is getting on. */
import { stepLabel } from "../../report/terminal/step.ts";
import type { Listener } from "../../run/events.ts";
import type { Invocation } from "./offer.ts";

export function progressOf(call: Invocation): Listener {
  return (event) => {
    if (event.type === "step-start") call.progress(stepLabel(event.step));
    else if (event.type === "progress") call.progress([event.stepId, event.message].filter(Boolean).join(": "));
  };
}
