/** How a command reaches the process that holds a session's browser: a loopback port, and a key in a private file. */
import { type Diagnostic, error, Problem, problem, unforeseen } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { tryParseJson } from "../../../core/json.ts";
import { limit } from "../../../core/limits.ts";
import { join } from "../../../core/path.ts";
import { utf8 } from "../../../core/text.ts";
import { writeJsonFile } from "../../../run/archive/write.ts";
import { inactive, type Reply, replyOf, type Request } from "./reply.ts";
import type { AgentSession } from "./session.ts";
import { readState, recordEvent, sessionFolder } from "./store.ts";

type Answer = { reply: Reply } | { refused: Diagnostic[] };

/** One line of JSON, or nothing if the stream ends first. */
export async function readMessage<T>(stream: ReadableStream<Uint8Array>): Promise<T | undefined> {
  let text = "";
  const decoder = new TextDecoder();
  for await (const chunk of stream.values({ preventCancel: true })) {
    text += decoder.decode(chunk, { stream: true });
    if (chunk.includes(10)) return tryParseJson(text) as T;
    if (text.length > limit("MESSAGE_BYTES")) break;
  }
}

export function writeMessage(stream: WritableStream<Uint8Array>, message: object): Promise<void> {
  return stream.getWriter().write(utf8(`${JSON.stringify(message)}\n`));
}

export function answerOf(reply: Promise<Reply>): Promise<Answer> {
  return reply.then((reply) => ({ reply }), (thrown) => ({
    refused: thrown instanceof Problem ? [...thrown.diagnostics] : [error("internal", unforeseen(thrown))],
  }));
}

export function replyIn(answer: Answer): Reply {
  if ("refused" in answer) throw new Problem(answer.refused);
  return answer.reply;
}

function doorFile(root: string, session: string): string {
  return join(sessionFolder(root, session), "door.json");
}

/** Listens at once, and resolves when the session has ended and its last answer is sent. */
export async function serveSession(session: AgentSession): Promise<void> {
  const [file, key] = [doorFile(session.options.root, session.state.session), crypto.randomUUID()];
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
  const [state, file] = [readState(root, session), doorFile(root, session)];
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
