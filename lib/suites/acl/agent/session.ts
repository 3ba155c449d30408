/** The agent loop: start, then observe and act in turn, then finish. The command line and MCP both drive it. */
import { LONGEST_TIMER_MS } from "../../../core/clock.ts";
import { problem } from "../../../core/diagnostic.ts";
import { writeOutput } from "../../../core/output.ts";
import { join, resolve } from "../../../core/path.ts";
import { CANCELLED, type Failure, failureOf } from "../execute/results.ts";
import { Mismatch, type Output, output } from "../surface/surface.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { releaseAll } from "../ledger/upkeep.ts";
import type { Reviewer } from "../review/reviewer.ts";
import type { WebSurface } from "../web/surface.ts";
import { type Action, mapTargets, type Target, targetsOf, urlOf } from "../suite/action.ts";
import { compactTarget } from "../suite/write.ts";
import { type Opened, openSession, type StartOptions } from "./opening.ts";
import type { OriginPolicy } from "./policy.ts";
import { inactive, type Reply, replyOf, type Request } from "./reply.ts";
import { recordEvent, type SessionEvent, type SessionState } from "./store.ts";
import { suiteOf } from "./transcript.ts";

/** A frame's selector may be a ref, which is a target like any other. */
function withPlainTargets(action: Action): Action {
  if (action.type !== "frame" || action.target.type !== "selector") return action;
  return { type: "frame", target: { type: "element", value: compactTarget(action.target.value) } };
}

export class AgentSession {
  /** Resolves once the browser is gone. */
  readonly ended: Promise<void>;
  readonly #end = Promise.withResolvers<void>();
  readonly #stop = new AbortController();
  readonly #actionsToSave: Action[];
  #observations = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #idle?: ReturnType<typeof setTimeout>;
  #reviewer?: Reviewer;
  readonly #lock: Disposable;
  readonly state: SessionState;
  readonly policy: OriginPolicy;
  readonly surface: WebSurface;
  readonly ledger: Ledger;
  /** It has been told to end, and its browser may be gone already. */
  isEnding = false;

  private constructor(readonly options: StartOptions, { state, policy, surface, ledger, lock }: Opened) {
    this.state = state;
    this.policy = policy;
    this.surface = surface;
    this.ledger = ledger;
    this.#lock = lock;
    this.ended = this.#end.promise;
    this.#actionsToSave = [{ type: "navigate", url: options.url }];
  }

  /** If the page does not open, nothing is left, and the name is free again. */
  static start(options: StartOptions, signal: AbortSignal): Promise<AgentSession> {
    return openSession(options, signal, (opened) => {
      const started = new AgentSession(options, opened);
      started.#record({ kind: "start", action: { type: "navigate", url: options.url }, output: opened.output });
      return started;
    });
  }

  /** Requests are served one at a time. One that is refused throws; one that fails in the page has an `error`. */
  handle(request: Request, cancel?: AbortSignal): Promise<Reply> {
    if (request.kind === "abort") {
      this.isEnding = true;
      this.#stop.abort();
    }
    return this.turn((signal) => {
      if (request.kind === "observe" || request.kind === "inspect") return this.#observe(request, signal);
      if (request.kind === "ground" || request.kind === "audit") return this.#advise(request, signal);
      if (request.kind === "review") return this.#review(request, signal);
      return request.kind === "act" ? this.#act(request, signal) : this.#close(request);
    }, cancel);
  }

  /** Does `work` once the browser is free. Its signal aborts with `cancel`, and when the session is aborted. */
  turn<T>(work: (signal: AbortSignal) => Promise<T>, cancel?: AbortSignal): Promise<T> {
    const result = this.#queue.then(() => {
      if (this.state.status !== "active") throw inactive(this.state);
      return work(AbortSignal.any([this.#stop.signal, ...cancel ? [cancel] : []]));
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Does nothing to a session that has ended. */
  async abort(summary: string): Promise<void> {
    await this.handle({ kind: "abort", summary }).catch(() => {});
  }

  async #observe(request: Request & { kind: "observe" | "inspect" }, signal: AbortSignal): Promise<Reply> {
    const { surface } = this;
    const result = await this.#attempt(async () => {
      this.policy.checkPage(await surface.url(signal));
      if (request.kind === "inspect") return await surface.inspect(request.inspection, signal);
      return await surface.perform({ type: "snapshot", interactive: request.interactive }, signal);
    });
    const observation_id = result.error ? null : ++this.#observations;
    this.state.latest_observation = observation_id;
    return this.#record({ kind: request.kind, observation_id, ...result });
  }

  async #act({ action, observation, command = "act" }: Request & { kind: "act" }, signal: AbortSignal): Promise<Reply> {
    const { surface, state } = this;
    if (action.type === "snapshot") throw problem("test.session.action_denied", "a snapshot is taken with observe");
    const url = urlOf(action);
    if (url !== undefined) surface.artifacts.redactor.secrets.addUrl(url);
    this.policy.checkAction(action);
    const plainAction = withPlainTargets(action);
    const refs = targetsOf(plainAction).filter((target) => target.type === "ref");
    if (refs.length > 0 && (observation === undefined || observation !== state.latest_observation)) {
      const advice = state.latest_observation ? `pass --observation ${state.latest_observation}` : "observe again";
      const code = observation === undefined ? "observation_required" : "stale_observation";
      throw problem(`test.session.${code}`, `${refs[0].value} needs the latest observation: ${advice}`);
    }
    state.latest_observation = null;
    const result = await this.#attempt(async () => {
      const stable = new Map<Target, Target>();
      for (const ref of refs) stable.set(ref, await surface.stable(ref, signal));
      const performed = await surface.perform(action, signal);
      this.#actionsToSave.push(mapTargets(plainAction, (target) => stable.get(target) ?? target));
      return performed;
    }, action);
    return this.#record({ kind: command, observation_id: observation, action, ...result });
  }

  /** The observation stays good, unless this fails. */
  async #advise(request: Request & { kind: "ground" | "audit" }, signal: AbortSignal): Promise<Reply> {
    const { surface, state } = this;
    const { kind, observation } = request;
    if (observation !== state.latest_observation) {
      throw problem("test.session.stale_observation", `${observation} is not the latest observation: observe again`);
    }
    const { advise } = await import("../advice/advise.ts");
    const result = await this.#attempt(async () => {
      this.policy.checkPage(await surface.url(signal));
      return await advise(request, { surface, observation, signal, path: `${kind}/${state.event_count + 1}.png` });
    });
    if (result.error) state.latest_observation = null;
    return this.#record({ kind, observation_id: observation, ...result });
  }

  /** It leaves no event, and the latest observation stays good. */
  async #review(request: Request & { kind: "review" }, signal: AbortSignal): Promise<Reply> {
    const { Reviewer } = await import("../review/reviewer.ts");
    const reviewer = this.#reviewer ??= new Reviewer(this.ledger, this.surface, (url) => this.policy.admits(url, true));
    clearTimeout(this.#idle);
    try {
      return { ...replyOf(this.state), ...await reviewer.answer(request, signal) };
    } finally {
      this.#restartIdleTimer();
    }
  }

  async #close(request: Request & { kind: "finish" | "abort" }): Promise<Reply> {
    const { state, options, surface } = this;
    let saved: Reply["saved"];
    if (request.kind === "finish" && request.save !== undefined) {
      const path = resolve(options.root, request.save);
      const { text, variables } = suiteOf(
        state.session,
        state.goal,
        this.#actionsToSave,
        surface.artifacts.redactor.secrets,
      );
      writeOutput({ path, force: request.force }, text);
      saved = { path, variables };
    }
    this.isEnding = true;
    const releaseRepairs = (): undefined => void this.ledger.update(() => releaseAll(this.ledger));
    const error = await surface.close().finally(releaseRepairs).then(() => undefined, failureOf);
    state.status = request.kind === "abort" ? "aborted" : error ? "failed" : request.status;
    Object.assign(state, { summary: surface.artifacts.redactor.text(request.summary), finished_at_ms: Date.now() });
    try {
      const report_path = join(state.events_path, "../report.json");
      return { ...this.#record({ kind: request.kind, error }), report_path, saved };
    } finally {
      this.#lock[Symbol.dispose]();
      this.#end.resolve();
    }
  }

  async #attempt(work: () => Promise<Output>, action?: Action): Promise<{ output?: Output; error?: Failure }> {
    clearTimeout(this.#idle);
    try {
      return { output: await work() };
    } catch (thrown) {
      // If explaining the failure fails too, nothing is recorded, and the session must still time out.
      this.#restartIdleTimer();
      const { code, message } = failureOf(thrown);
      if (!action || code === CANCELLED.code) return { error: { code, message } };
      const { hints, evidence } = await this.surface.explain(action, thrown, `failures/${this.state.event_count + 1}`);
      const data = thrown instanceof Mismatch ? thrown.data : null;
      return { output: output(message, data, ...evidence), error: { code, message: [message, ...hints].join("\n") } };
    }
  }

  #restartIdleTimer(): void {
    const { idleTimeoutMs } = this.options;
    clearTimeout(this.#idle);
    if (this.state.status !== "active" || !idleTimeoutMs) return;
    const abort = () => this.abort(`no command came for ${idleTimeoutMs} ms`);
    this.#idle = setTimeout(abort, Math.min(idleTimeoutMs, LONGEST_TIMER_MS));
  }

  #record(raw: SessionEvent): Reply {
    const { options: { root }, state } = this;
    const event = this.surface.artifacts.redactor.record(raw);
    this.#restartIdleTimer();
    recordEvent(root, state, event);
    const { observation_id, output, error } = event;
    const isObservation = event.kind === "observe" || event.kind === "inspect";
    return {
      ...replyOf(state, event.kind === "inspect" ? "@c1" : "@e1"),
      ...isObservation && { observation_id },
      output,
      error,
    } as Reply;
  }
}
