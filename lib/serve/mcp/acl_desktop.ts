/** Lets the tools of the ACL agent loop drive a desktop application too: the one that the server was started with. */
import { problem } from "../../core/diagnostic.ts";
import { oneOf, optional, string } from "../../core/shape/mod.ts";
import { DesktopSession, type DesktopSessionOptions } from "../../suites/acl/agent/desktop.ts";
import { type Reply, replyOf } from "../../suites/acl/agent/reply.ts";
import type { Sessions } from "../../suites/acl/agent/sessions.ts";
import { actionFromJson } from "../../suites/acl/suite/write.ts";
import { resultOf } from "./acl.ts";
import type { Offer, Tool } from "./offer.ts";

/** The arguments of the tools, each of which its own shape has checked. */
interface Given {
  session: string;
  surface?: "web" | "gui";
  url?: string;
  goal: string;
  success_criteria: string[];
  interactive?: boolean;
  action: object;
  observation_id?: number;
  status: "passed" | "failed";
  summary: string;
  save?: string;
}

function refused(message: string): Error {
  return problem("usage", message, { kind: "usage" });
}

const CALLS: Record<string, (session: DesktopSession, given: Given, signal: AbortSignal) => Promise<Reply>> = {
  test_observe: (session, { interactive = true }, signal) => session.observe(interactive, signal),
  test_act: (session, { action, observation_id }, signal) =>
    session.act(actionFromJson(JSON.stringify(action), "gui"), observation_id, signal),
  test_finish(session, { status, summary, save }) {
    if (save !== undefined) throw refused("only a web session can be saved as a suite");
    return session.end(status, summary);
  },
  test_abort: (session) => session.end("aborted", "aborted on request"),
};

export class DesktopTools {
  readonly #sessions = new Map<string, DesktopSession>();
  #isStarting = false;

  constructor(readonly options: DesktopSessionOptions) {}

  /** Each tool keeps its name, and goes to the desktop when its session is one of ours. */
  addTo(offer: Offer<Sessions>): Offer<Sessions> {
    const tools = Object.entries(offer.tools).map(([name, tool]) => {
      return [name, name === "test_session_start" ? this.#starting(tool) : this.#routing(name, tool)];
    });
    const instructions = `${offer.instructions} With the surface "gui", a session drives the desktop application.`;
    return { ...offer, instructions, tools: Object.fromEntries(tools) };
  }

  async abortAll(why: string): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.abort(why)));
  }

  #starting(web: Tool<Sessions>): Tool<Sessions> {
    return {
      ...web,
      description: `${web.description} With the surface "gui", open the desktop application instead.`,
      parameters: {
        ...web.parameters,
        url: optional(string, "the page to open, on the web"),
        surface: optional(oneOf(["web", "gui"]), "gui, unless there is a url"),
      },
      call: async (args, sessions, call) => {
        const given = args as unknown as Given;
        const { url, surface = url === undefined ? "gui" : "web" } = given;
        if ((surface === "web") !== (url !== undefined)) {
          throw refused("a web session needs a url, and only it takes one");
        }
        return surface === "web"
          ? await web.call(args, sessions, call)
          : resultOf(await this.#start(given, call.signal));
      },
    };
  }

  async #start({ session, goal, success_criteria }: Given, signal: AbortSignal): Promise<Reply> {
    const isInUse = this.#isStarting || [...this.#sessions.values()].some(({ state }) => state.status === "active");
    if (isInUse && this.options.desktop.application.display === "current") {
      throw refused("another session is using the display's one mouse; finish that first");
    }
    this.#isStarting = true;
    try {
      const started = await DesktopSession.start(this.options, { session, goal, success_criteria }, signal);
      this.#sessions.set(session, started);
      return { ...replyOf(started.state), artifacts_dir: started.state.artifacts_dir };
    } finally {
      this.#isStarting = false;
    }
  }

  #routing(name: string, web: Tool<Sessions>): Tool<Sessions> {
    return {
      ...web,
      call: async (args, sessions, call) => {
        const given = args as unknown as Given;
        const session = this.#sessions.get(given.session);
        if (!session) return await web.call(args, sessions, call);
        if (!(name in CALLS)) throw refused(`${name} is for web sessions, and "${given.session}" is a desktop one`);
        return resultOf(await CALLS[name](session, given, call.signal));
      },
    };
  }
}
