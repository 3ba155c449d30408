/** MCP over standard input and output. Each answer takes the framing of its request. */
import { type Channel, frame, messagesOf } from "../framing.ts";
import { CODES, failure } from "./errors.ts";
import type { McpServer } from "./server.ts";

/** How long calls get to finish once the input has ended, as it does at once in `echo … | aat mcp serve`. */
const GRACE_MS = 1000;

/** Resolves when the client has gone and every call has cleaned up. */
export async function serveStdio(server: McpServer, channel: Channel): Promise<void> {
  const pending = new Set<Promise<unknown>>();
  for await (const message of messagesOf(channel)) {
    const send = (answer?: object): void => answer && channel.write(frame(answer, message.framing));
    if (message.fault !== undefined) send(failure(null, CODES.parse, message.fault));
    else {
      const answered: Promise<unknown> = server.receive(message.text, { id: "", notify: send }).then(send)
        .finally(() => pending.delete(answered));
      pending.add(answered);
    }
  }
  const timer = setTimeout(() => server.stop(), channel.signal.aborted ? 0 : GRACE_MS);
  await Promise.all(pending);
  clearTimeout(timer);
}
