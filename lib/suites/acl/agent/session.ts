/** The agent loop: start, then observe and act in turn, then finish. The command line and MCP both drive it. */
import { problem } from "../../../core/diagnostic.ts";
import { writeOutput } from "../../../core/output.ts";
import { join, resolve } from "../../../core/path.ts";
import { failureOf } from "../execute/results.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { releaseAll } from "../ledger/upkeep.ts";
import type { Reviewer } from "../review/reviewer.ts";
import type { WebSurface } from "../web/surface.ts";
import { type Action, mapTargets, type Target, targetsOf, urlOf } from "../suite/action.ts";
import { withPlainTargets } from "../suite/write.ts";
import { admitAction, attempt } from "./attempt.ts";
import { type Opened, openSession, type StartOptions } from "./opening.ts";
import type { OriginPolicy } from "./policy.ts";
import { RequestQueue } from "./queue.ts";
import { type Reply, replyOf, type Request } from "./reply.ts";
import { recordEvent, type SessionEvent, type SessionState } from "./store.ts";
import { suiteOf } from "./transcript.ts";

export class AgentSession {
  /** Resolves once the browser is gone. */
  readonly ended: Promise<void>;
  readonly #end = Promise.withResolvers<void>();
  readonly #queue: RequestQueue;
  readonly #actionsToSave: Action[];
  #observations = 0;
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
    this.#queue = new RequestQueue(state, options.idleTimeoutMs, (reason) => this.abort(reason));
    this.ended = this.#end.promise;
    this.#actionsToSave = [{ type: "navigate", url: options.url }];
  }

  /** If the page does not open, nothing is left, and the name is free again. */
  static start(options: StartOptions, signal: AbortSignal): Promise<AgentSession> {
    return openSession(options, signal, (opened) => {
      const started = new AgentSession(options, opened);
      started.#record({ kind: "start", action: { type: "navigate", url: options.url }, output: opened.output });
      started.#queue.startIdling();
      return started;
    });
  }

  /** Requests are served one at a time. One that is refused throws; one that fails in the page has an `error`. */
  handle(request: Request, cancel?: AbortSignal): Promise<Reply> {
    if (request.kind === "abort") {
      this.isEnding = true;
      this.#queue.interrupt();
    }
    return this.#queue.serve((signal) => {
      if (request.kind === "observe" || request.kind === "inspect") return this.#observe(request, signal);
      if (request.kind === "ground" || request.kind === "audit") return this.#advise(request, signal);
      if (request.kind === "review") return this.#review(request, signal);
      return request.kind === "act" ? this.#act(request, signal) : this.#close(request);
    }, cancel);
  }

  /** Does nothing to a session that has ended. */
  async abort(summary: string): Promise<void> {
    await this.handle({ kind: "abort", summary }).catch(() => {});
  }

  async #observe(request: Request & { kind: "observe" | "inspect" }, signal: AbortSignal): Promise<Reply> {
    const { surface } = this;
    const result = await attempt(this, async () => {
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
    const url = urlOf(action);
    if (url !== undefined) surface.artifacts.redactor.secrets.addUrl(url);
    this.policy.checkAction(action);
    const plainAction = withPlainTargets(action);
    admitAction(plainAction, observation, state);
    const refs = targetsOf(plainAction).filter((target) => target.type === "ref");
    state.latest_observation = null;
    const result = await attempt(this, async () => {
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
    const result = await attempt(this, async () => {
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
    return { ...replyOf(this.state), ...await reviewer.answer(request, signal) };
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

  #record(raw: SessionEvent): Reply {
    const { options: { root }, state } = this;
    const event = this.surface.artifacts.redactor.record(raw);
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
