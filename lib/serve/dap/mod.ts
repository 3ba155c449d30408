/** A debug adapter for plans and Arazzo workflows. */
import { problem } from "../../core/diagnostic.ts";
import { isObject, type JsonObject, own, tryParseJson } from "../../core/json.ts";
import { explainError } from "../explain.ts";
import { type Channel, frame, messagesOf } from "../framing.ts";
import { REQUESTS } from "./requests.ts";
import { Session } from "./session.ts";

/** Serves one session. However it ends, the run's cleanup is done before this resolves. */
export async function serveDebugger(channel: Channel): Promise<void> {
  let seq = 0;
  const write = (message: object): void => channel.write(frame({ seq: ++seq, ...message }, "header"));
  const session = new Session((event, body) => write({ type: "event", event, body }));

  async function answer(request: JsonObject, fault: string | undefined): Promise<void> {
    const command = typeof request.command === "string" ? request.command : "";
    const head = { type: "response", request_seq: typeof request.seq === "number" ? request.seq : 0, command };
    const handler = own(REQUESTS, command);
    const given = request.arguments ?? {};
    const after: (() => void)[] = [];
    try {
      if (fault !== undefined) throw problem("bad-message", fault);
      if (request.type !== "request" || !isObject(given)) throw problem("bad-message", "the message is not a request");
      if (!handler) throw problem("unknown-request", `unsupported request "${command}"`);
      write({ ...head, success: true, body: await handler(given, session, (act) => after.push(act)) });
    } catch (thrown) {
      // The text is a variable, since braces in a format would be read as placeholders.
      const message = explainError(thrown);
      const showUser = command === "launch";
      write({
        ...head,
        success: false,
        message,
        body: { error: { id: 1, format: "{_text}", variables: { _text: message }, showUser } },
      });
    }
    for (const act of after) act();
  }

  for await (const message of messagesOf(channel)) {
    const parsed = message.fault === undefined ? tryParseJson(message.text) : undefined;
    const request = isObject(parsed) ? parsed : {};
    await answer(request, message.fault ?? (parsed === undefined ? "the message is not JSON" : undefined));
    if (request.command === "disconnect") break;
  }
  await session.end();
}
