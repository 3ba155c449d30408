/** The messages of a stream, and the steps that sent and read them. */
import type { RunView } from "../views/run.ts";
import type { StepView } from "../views/step.ts";
import { json, messageText } from "./code.ts";
import { type Child, h } from "./dom.ts";
import { badge, empty, mark, section, stepLink, table } from "./parts.ts";

export function messages(step: StepView, base: string): Child {
  const { messages: shown = [], messageCount = 0, via, streamEnd, ending, timedOut } = step;
  const rows = shown.map(({ direction, type, id, text, base64 }, at) => [
    h("span.dim", messageCount - shown.length + at + 1),
    direction === "sent" ? badge("↑ sent", "busy") : badge("↓ received", "good"),
    h("span.kind", type !== "message" && type, id && ` #${id}`),
    text === undefined ? h("code", base64) : messageText(text),
  ]);
  return [
    via && h("p", "On the stream that ", stepLink(base, via), " opened."),
    messageCount > shown.length && h("p.dim", `The last ${shown.length} of ${messageCount}.`),
    rows.length > 0 ? h("div.messages", table([], rows)) : empty("No message."),
    timedOut && h("p.dim", "The time ran out while this step waited for a message."),
    ending && h("p.dim", `The stream ${ending}.`),
    section("Trailers", streamEnd?.trailers && Object.keys(streamEnd.trailers).length > 0 && json(streamEnd.trailers)),
  ];
}

/** For the step that opened a stream. */
export function streamSteps({ steps }: RunView, { stepId, response }: StepView, base: string): Child {
  const rows = steps.filter(({ via }) => via === stepId).map((step) => [
    mark(step.state),
    stepLink(base, step.stepId),
    step.node,
    step.notes.join(", "),
  ]);
  return [
    h("p", `This step opened a stream (${response?.stream}).`),
    rows.length > 0 ? h("div.messages", table([], rows)) : empty("No step used it."),
  ];
}
