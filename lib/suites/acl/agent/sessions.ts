/** The sessions that one process holds, as an MCP server does. Commands can reach them too. */
import { sendRequest, serveSession } from "./door.ts";
import { type Reply, replyOf, type Request } from "./reply.ts";
import type { StartOptions } from "./opening.ts";
import { AgentSession } from "./session.ts";

export type SharedOptions = Pick<StartOptions, "root" | "browser" | "commandTimeoutMs" | "idleTimeoutMs">;

export class Sessions {
  readonly #held = new Map<string, { session: AgentSession; served: Promise<void> }>();

  constructor(readonly shared: SharedOptions) {}

  async start(options: Omit<StartOptions, keyof SharedOptions>, signal: AbortSignal): Promise<Reply> {
    const session = await AgentSession.start({ ...this.shared, ...options }, signal);
    const served = serveSession(session).finally(() => this.#held.delete(options.session));
    this.#held.set(options.session, { session, served });
    return { ...replyOf(session.state), artifacts_dir: session.state.artifacts_dir };
  }

  /** A session that another process holds is asked through that process. */
  ask(name: string, request: Request, signal?: AbortSignal): Promise<Reply> {
    return this.#held.get(name)?.session.handle(request, signal) ?? sendRequest(this.shared.root, name, request);
  }

  /** Resolves once no session is left. */
  async ended(): Promise<void> {
    await Promise.all([...this.#held.values()].map(({ served }) => served));
  }

  async abortAll(why: string): Promise<void> {
    await Promise.all([this.ended(), ...[...this.#held.values()].map(({ session }) => session.abort(why))]);
  }
}
