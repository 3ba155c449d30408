/**
 * How a command reaches the process that holds a session's browser: a socket in a private folder, and a key in a
 * private file. Windows gets a loopback port in place of the socket.
 */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { writeJsonFile } from "../../../run/archive/write.ts";
import { startInBackground } from "../../../transport/process/background.ts";
import { IS_WINDOWS } from "../../../transport/process/executable.ts";
import { privateFolder, removeFolder } from "../../../transport/process/folder.ts";
import { Watchdog } from "../../../transport/process/watchdog.ts";
import { Ledger } from "../ledger/ledger.ts";
import { tryLockSession } from "../ledger/locks.ts";
import { releaseAll } from "../ledger/upkeep.ts";
import { inactive, type Reply, replyOf, type Request } from "./reply.ts";
import type { StartOptions } from "./opening.ts";
import type { AgentSession } from "./session.ts";
import { readState, recordEvent, sessionFolder } from "./store.ts";
import { type Answer, answerOf, readMessage, replyIn, writeMessage } from "./wire.ts";

type Address = { path: string } | { port: number };

interface Door {
  address: Address;
  connections: AsyncIterable<Deno.Conn>;
  close(): Promise<void>;
}

function doorFile(root: string, session: string): string {
  return join(sessionFolder(root, session), "door.json");
}

function openDoor(): Door {
  if (IS_WINDOWS) {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const close = () => Promise.resolve(listener.close());
    return { address: { port: listener.addr.port }, connections: listener, close };
  }
  const folder = privateFolder("aat-door-");
  const path = join(folder, "socket");
  const listener = Deno.listen({ transport: "unix", path });
  const watchdog = new Watchdog({ folder });
  async function close(): Promise<void> {
    listener.close();
    await removeFolder(folder);
    await watchdog.dismiss();
  }
  return { address: { path }, connections: listener, close };
}

function connectTo(address: Address): Promise<Deno.Conn> {
  if ("path" in address) return Deno.connect({ transport: "unix", path: address.path });
  return Deno.connect({ hostname: "127.0.0.1", port: address.port });
}

/** Listens at once, and resolves when the session has ended and its last answer is sent. */
export async function serveSession(session: AgentSession): Promise<void> {
  const file = doorFile(session.options.root, session.state.session);
  const key = crypto.randomUUID();
  const door = openDoor();
  const closed = session.ended.then(door.close);
  const answering: Promise<unknown>[] = [closed];
  async function answer(connection: Deno.Conn, request: Request): Promise<void> {
    const answer = await answerOf(session.handle(request));
    // The command that ends a session returns only once nothing of it is left.
    if (session.state.status !== "active") await closed.catch(() => {});
    await writeMessage(connection.writable, answer);
  }
  async function admit(connection: Deno.Conn): Promise<void> {
    const message = await readMessage<{ key: string; request: Request }>(connection.readable);
    if (message?.key !== key) return;
    const sent = answer(connection, message.request);
    answering.push(sent);
    await sent;
  }
  writeJsonFile(file, { version: 1, ...door.address, pid: Deno.pid, key }, 0o600);
  for await (const connection of door.connections) {
    admit(connection).finally(() => connection.close()).catch(() => {});
  }
  await Deno.remove(file).catch(() => {});
  await Promise.allSettled(answering);
}

async function knock(file: string, request: Request): Promise<Answer | undefined> {
  const { key, ...address } = JSON.parse(Deno.readTextFileSync(file));
  using connection = await connectTo(address);
  await writeMessage(connection.writable, { key, request });
  return await readMessage<Answer>(connection.readable);
}

/** A session whose process has died can still be aborted. */
export async function sendRequest(root: string, session: string, request: Request): Promise<Reply> {
  const state = readState(root, session);
  const file = doorFile(root, session);
  if (state.status !== "active") throw inactive(state);
  if (state.surface === "gui" && request.kind !== "abort") {
    throw problem("test.session.surface_unsupported", `"${session}" is a desktop session, which its MCP server drives`);
  }
  const answer = await knock(file, request).catch(() => undefined);
  if (answer) return replyIn(answer);
  if (request.kind !== "abort") {
    const advice = `close it with: aat acl agent abort --session ${session}`;
    throw problem("test.session.lost", `the browser of the session "${session}" is gone`, { advice });
  }
  using lock = tryLockSession(sessionFolder(root, session));
  if (!lock) {
    const advice = state.surface === "gui" ? "have its MCP client call test_abort" : "end the process that started it";
    throw problem("test.session.busy", `a process that cannot be reached still has the session "${session}"`, {
      advice,
    });
  }
  const ledger = new Ledger(sessionFolder(root, session));
  ledger.update(() => releaseAll(ledger));
  if (kindOf(file)) Deno.removeSync(file);
  Object.assign(state, { status: "aborted", summary: request.summary, finished_at_ms: Date.now() });
  recordEvent(root, state, { kind: "abort" });
  return replyOf(state);
}

/** Starts aat again, with `args`, to hold a new session. Gives that session's first reply. */
export async function startHost(args: string[], options: StartOptions): Promise<Reply> {
  // The package.json of the app under test is none of ours.
  const env = { DENO_NO_PACKAGE_JSON: "1", DENO_NO_UPDATE_CHECK: "1" };
  const answer = await startInBackground(Deno.execPath(), { args, env }, async (input, output) => {
    await writeMessage(input, options);
    return await readMessage<Answer>(output);
  });
  if (!answer) throw problem("test.session.lost", "the session's process ended as it started", { kind: "runtime" });
  return replyIn(answer);
}
