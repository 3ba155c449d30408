/** How a command reaches the process that holds a session's browser: a loopback port, and a key in a private file. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { writeJsonFile } from "../../../run/archive/write.ts";
import { inactive, type Reply, replyOf, type Request } from "./reply.ts";
import type { AgentSession } from "./session.ts";
import { readState, recordEvent, sessionFolder } from "./store.ts";
import { type Answer, answerOf, readMessage, replyIn, writeMessage } from "./wire.ts";

function doorFile(root: string, session: string): string {
  return join(sessionFolder(root, session), "door.json");
}

/** Listens at once, and resolves when the session has ended and its last answer is sent. */
export async function serveSession(session: AgentSession): Promise<void> {
  const file = doorFile(session.options.root, session.state.session);
  const key = crypto.randomUUID();
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const answering: Promise<unknown>[] = [];
  writeJsonFile(file, { version: 1, port: listener.addr.port, pid: Deno.pid, key }, 0o600);
  session.ended.then(() => listener.close());
  for await (const connection of listener) {
    readMessage<{ key: string; request: Request }>(connection.readable).then((message) => {
      if (message?.key !== key) return;
      const sent = answerOf(session.handle(message.request)).then((answer) =>
        writeMessage(connection.writable, answer)
      );
      answering.push(sent);
      return sent;
    }).finally(() => connection.close()).catch(() => {});
  }
  await Deno.remove(file).catch(() => {});
  await Promise.allSettled(answering);
}

async function knock(file: string, request: Request): Promise<Answer | undefined> {
  const { port, key } = JSON.parse(Deno.readTextFileSync(file));
  using connection = await Deno.connect({ hostname: "127.0.0.1", port });
  await writeMessage(connection.writable, { key, request });
  return await readMessage<Answer>(connection.readable);
}

/** A session whose process has died can still be aborted. */
export async function sendRequest(root: string, session: string, request: Request): Promise<Reply> {
  const state = readState(root, session);
  const file = doorFile(root, session);
  if (state.status !== "active") throw inactive(state);
  const answer = await knock(file, request).catch(() => undefined);
  if (answer) return replyIn(answer);
  if (request.kind !== "abort") {
    const advice = `close it with: aat acl agent abort --session ${session}`;
    throw problem("test.session.lost", `the browser of the session "${session}" is gone`, { advice });
  }
  if (kindOf(file)) Deno.removeSync(file);
  Object.assign(state, { status: "aborted", summary: request.summary, finished_at_ms: Date.now() });
  recordEvent(root, state, { kind: "abort" });
  return replyOf(state);
}
