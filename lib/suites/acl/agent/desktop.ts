/** The agent loop on a desktop application. Only the MCP server that started such a session drives it. */
import { LONGEST_TIMER_MS } from "../../../core/clock.ts";
import { problem } from "../../../core/diagnostic.ts";
import { join } from "../../../core/path.ts";
import { Secrets } from "../../../core/secrets.ts";
import { Redactor } from "../../../run/redaction.ts";
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import { CANCELLED, failureOf } from "../execute/results.ts";
import { GuiSurface } from "../gui/surface.ts";
import { type Action, targetsOf } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { Artifacts } from "../surface/artifacts.ts";
import { Mismatch, output } from "../surface/surface.ts";
import { inactive, type Reply, replyOf } from "./reply.ts";
import { claimFolder, recordEvent, SCHEMA_VERSION, type SessionState } from "./store.ts";

export interface DesktopSessionOptions {
  /** The workspace. */
  root: string;
  desktop: DesktopOptions;
  commandTimeoutMs: number;
  idleTimeoutMs: number;
}

type Outcome = Pick<Reply, "output" | "error">;

export class DesktopSession {
  readonly #stop = new AbortController();
  #observations = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #idle?: ReturnType<typeof setTimeout>;

  private constructor(
    readonly options: DesktopSessionOptions,
    readonly state: SessionState,
    readonly surface: GuiSurface,
  ) {}

  /** If the application does not open, nothing is left, and the name is free again. */
  static async start(
    options: DesktopSessionOptions,
    purpose: Pick<SessionState, "session" | "goal" | "success_criteria">,
    signal: AbortSignal,
  ): Promise<DesktopSession> {
    const folder = claimFolder(options.root, purpose.session);
    const artifacts = new Artifacts(join(folder, "artifacts"), "gui", new Redactor(new Secrets()));
    const patience = { signal, timeoutMs: options.commandTimeoutMs };
    const surface = await GuiSurface.open(options.desktop, artifacts, patience).catch((thrown) => {
      Deno.removeSync(folder, { recursive: true });
      throw thrown;
    });
    const started = new DesktopSession(options, {
      schema_version: SCHEMA_VERSION,
      ...purpose,
      surface: "gui",
      status: "active",
      url: "",
      allowed_origins: [],
      browser_allowed_domains: [],
      event_count: 0,
      latest_observation: null,
      artifacts_dir: artifacts.folder,
      events_path: join(folder, "events.jsonl"),
      started_at_ms: Date.now(),
      finished_at_ms: null,
      summary: null,
    }, surface);
    started.#record("start", { output: output(`opened ${surface.desktop.application.name}`) });
    return started;
  }

  observe(interactive: boolean, cancel: AbortSignal): Promise<Reply> {
    return this.#turn(async () => {
      const outcome = await this.#attempt({ type: "snapshot", interactive }, cancel);
      const observation_id = outcome.error ? null : ++this.#observations;
      this.state.latest_observation = observation_id;
      return { ...this.#record("observe", outcome, { observation_id }), observation_id };
    });
  }

  act(action: Action, observation_id: number | undefined, cancel: AbortSignal): Promise<Reply> {
    return this.#turn(async () => {
      if (action.type === "snapshot") throw problem("test.session.action_denied", "a snapshot is taken with observe");
      const ref = targetsOf(action).find(({ type }) => type === "ref");
      if (ref && observation_id !== this.state.latest_observation) {
        const code = observation_id === undefined ? "observation_required" : "stale_observation";
        throw problem(`test.session.${code}`, `${targetText(ref)} needs the id of the latest observation`);
      }
      this.state.latest_observation = null;
      return this.#record("act", await this.#attempt(action, cancel), { observation_id, action });
    });
  }

  /** An application that we attached to keeps running. */
  end(status: "passed" | "failed" | "aborted", summary: string): Promise<Reply> {
    if (status === "aborted") this.#stop.abort();
    return this.#turn(async () => {
      const { state, surface } = this;
      const error = await surface.close().then(() => undefined, failureOf);
      state.status = error && status === "passed" ? "failed" : status;
      state.summary = surface.artifacts.redactor.text(summary);
      state.finished_at_ms = Date.now();
      const reply = this.#record(status === "aborted" ? "abort" : "finish", { error });
      return { ...reply, report_path: join(state.events_path, "../report.json") };
    });
  }

  /** Does nothing to a session that has ended. */
  async abort(summary: string): Promise<void> {
    await this.end("aborted", summary).catch(() => {});
  }

  /** Requests are served one at a time. */
  #turn(work: () => Promise<Reply>): Promise<Reply> {
    const reply = this.#queue.then(() =>
      this.state.status === "active" ? work() : Promise.reject(inactive(this.state))
    );
    this.#queue = reply.catch(() => {});
    return reply;
  }

  async #attempt(action: Action, cancel: AbortSignal): Promise<Outcome> {
    clearTimeout(this.#idle);
    try {
      return { output: await this.surface.perform(action, AbortSignal.any([this.#stop.signal, cancel])) };
    } catch (thrown) {
      const { code, message } = failureOf(thrown);
      if (code === CANCELLED.code) return { error: CANCELLED };
      const { hints, evidence } = await this.surface.explain(action, thrown, `failures/${this.state.event_count + 1}`);
      const data = thrown instanceof Mismatch ? thrown.data : null;
      return { output: output(message, data, ...evidence), error: { code, message: [message, ...hints].join("\n") } };
    }
  }

  #record(kind: string, outcome: Outcome, more: { observation_id?: number | null; action?: Action } = {}): Reply {
    const { options: { root, idleTimeoutMs }, state, surface } = this;
    clearTimeout(this.#idle);
    if (state.status === "active") {
      const abort = () => this.abort(`no command came for ${idleTimeoutMs} ms`);
      this.#idle = setTimeout(abort, Math.min(idleTimeoutMs, LONGEST_TIMER_MS));
    }
    const event = surface.artifacts.redactor.record({ kind, ...more, ...outcome });
    recordEvent(root, state, event);
    return { ...replyOf(state), output: event.output, error: event.error };
  }
}
