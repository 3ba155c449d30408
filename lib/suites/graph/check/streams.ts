/** Checks that each `via` names a stream that can do what the step asks. */
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { isWebSocketUrl } from "../../../request/url.ts";
import type { Plan, PlannedStep } from "../compose/plan.ts";
import type { ProblemList } from "../format/problems.ts";

/** Whether a `connect` step's stream is sure to be a response's body, whatever its values turn out to be. */
function isOneWay({ node: { template: { request: { path, headers = {} } } } }: PlannedStep): boolean {
  const [start] = path?.parts ?? [];
  const asksUpgrade = Object.keys(headers).some((name) => name.toLowerCase() === "upgrade");
  return typeof start === "string" && !isWebSocketUrl(start) && !asksUpgrade;
}

function checkVia(step: PlannedStep, opener: PlannedStep, found: ProblemList): void {
  const span = spanOf(step, "via");
  if (opener.action.kind !== "connect") {
    const advice = opener.action.kind === "call"
      ? "write connect in place of its request, or beside its node"
      : undefined;
    found.error("invalid-via", `via: step "${opener.id}" opens no stream`, span, advice);
  } else if (opener.expectFailure) {
    found.error("invalid-via", `via: step "${opener.id}" is expected to fail, so it opens no stream`, span);
  } else if (step.send !== undefined && isOneWay(opener)) {
    const advice = "for a WebSocket, connect to a ws:// URL, or add the header Upgrade: websocket";
    const message = `the stream of "${opener.id}" is the body of a response, which takes no messages`;
    found.error("invalid-via", message, keySpanOf(step, "send"), advice);
  }
}

function checkAddress({ action, request, node }: PlannedStep, found: ProblemList): void {
  const written = node.template.request;
  if (action.kind === "call" && isWebSocketUrl(written.path?.text ?? "")) {
    found.error("invalid-value", "a WebSocket is opened with connect", spanOf(written, "path"));
  }
  if (action.kind === "connect" && request && written.stream) {
    const advice = "say when to stop in a receive step";
    found.error("invalid-value", "stream does not go with connect", keySpanOf(written, "stream"), advice);
  }
}

export function checkStreams({ steps }: Plan, found: ProblemList): void {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const openers = steps.filter(({ action }) => action.kind === "connect").map(({ id }) => id);
  for (const step of steps) {
    checkAddress(step, found);
    if (step.via === undefined) continue;
    const opener = byId.get(step.via);
    if (opener) checkVia(step, opener, found);
    else found.unknown("step", `via: no connect step "${step.via}"`, step.via, openers, spanOf(step, "via"));
  }
}
