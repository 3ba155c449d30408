/** The agent loop on a desktop application. Only the MCP server that started such a session drives it. */
import { join } from "../../../core/path.ts";
import { Secrets } from "../../../core/secrets.ts";
import { Redactor } from "../../../run/redaction.ts";
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import { failureOf } from "../execute/results.ts";
import { GuiSurface } from "../gui/surface.ts";
import { tryLockSession } from "../ledger/locks.ts";
import type { Action } from "../suite/action.ts";
import { Artifacts } from "../surface/artifacts.ts";
import { output } from "../surface/surface.ts";
import { admitAction, attempt, type Outcome } from "./attempt.ts";
import { RequestQueue } from "./queue.ts";
import { type Reply, replyOf } from "./reply.ts";
import { claimFolder, recordEvent, SCHEMA_VERSION, sessionFolder, type SessionState } from "./store.ts";

export interface DesktopSessionOptions {
  /** The workspace. */
  root: string;
  desktop: DesktopOptions;
  commandTimeoutMs: number;
  idleTimeoutMs: number;
}

export class DesktopSession {
  readonly #queue: RequestQueue;
  /** It shows that a live process has the session. */
  readonly #lock?: Disposable;
  #observations = 0;

  private constructor(
    readonly options: DesktopSessionOptions,
    readonly state: SessionState,
    readonly surface: GuiSurface,
  ) {
    this.#queue = new RequestQueue(state, options.idleTimeoutMs, (reason) => this.abort(reason));
    this.#lock = tryLockSession(sessionFolder(options.root, state.session));
  }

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
    started.#queue.startIdling();
    return started;
  }

  observe(interactive: boolean, cancel: AbortSignal): Promise<Reply> {
    return this.#queue.serve(async (signal) => {
      const outcome = await this.#perform({ type: "snapshot", interactive }, signal);
      const observation_id = outcome.error ? null : ++this.#observations;
      this.state.latest_observation = observation_id;
      return { ...this.#record("observe", outcome, { observation_id }), observation_id };
    }, cancel);
  }

  act(action: Action, observation_id: number | undefined, cancel: AbortSignal): Promise<Reply> {
    return this.#queue.serve(async (signal) => {
      admitAction(action, observation_id, this.state);
      this.state.latest_observation = null;
      return this.#record("act", await this.#perform(action, signal), { observation_id, action });
    }, cancel);
  }

  /** An application that we attached to keeps running. */
  end(status: "passed" | "failed" | "aborted", summary: string): Promise<Reply> {
    if (status === "aborted") this.#queue.interrupt();
    return this.#queue.serve(async () => {
      const { state, surface } = this;
      using _lock = this.#lock;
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

  #perform(action: Action, signal: AbortSignal): Promise<Outcome> {
    return attempt(this, () => this.surface.perform(action, signal), action);
  }

  #record(kind: string, outcome: Outcome, more: { observation_id?: number | null; action?: Action } = {}): Reply {
    const { options: { root }, state, surface } = this;
    const event = surface.artifacts.redactor.record({ kind, ...more, ...outcome });
    recordEvent(root, state, event);
    return { ...replyOf(state), output: event.output, error: event.error };
  }
}
