/** The GUI surface: a desktop application that takes actions and explains its failures. */
import { Desktop } from "../../../transport/desktop/desktop.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import { Input } from "../../../transport/desktop/input.ts";
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import type { Patience } from "../../../transport/patience.ts";
import { type Action, awaitedBy, type Expectation, type Target, targetsOf } from "../suite/action.ts";
import type { Artifact, Artifacts } from "../surface/artifacts.ts";
import type { Output, Surface } from "../surface/surface.ts";
import { GUI_ACTIONS } from "./actions.ts";
import { look } from "./expectations.ts";
import { areaOf, type Observation } from "./observation.ts";
import type { Stage } from "./stage.ts";
import { hintFor } from "./targets.ts";

/** The scenario's own time may be up, so each part of explaining has its own. */
const EXPLAIN_MS = 3000;
/** A short limit is meant for steps, and a busy machine needs longer to start a display and an application. */
const LEAST_START_MS = 30_000;

function soughtBy(action: Action): Target[] {
  const awaited = awaitedBy(action);
  const isText = awaited?.type === "text" || awaited?.type === "text_visible";
  return isText ? [{ type: "text", value: awaited.value, exact: false }] : targetsOf(action);
}

export class GuiSurface implements Surface, Stage {
  readonly input: Input;
  observation?: Observation;
  /** The action or the expectation that is under way. An expectation may be sampled many times. */
  #current?: Action | Expectation;
  #made?: Observation;
  #generation = 0;

  private constructor(readonly desktop: Desktop, readonly artifacts: Artifacts, readonly timeoutMs: number) {
    this.input = new Input(desktop);
  }

  static async open(options: DesktopOptions, artifacts: Artifacts, patience: Patience): Promise<GuiSurface> {
    const desktop = await Desktop.open(options, {
      ...patience,
      timeoutMs: Math.max(patience.timeoutMs, LEAST_START_MS),
    });
    return new GuiSurface(desktop, artifacts, patience.timeoutMs);
  }

  async perform(action: Action, signal: AbortSignal): Promise<Output> {
    if (action.type === "assert") return await this.observe(action.expectation, signal);
    this.#begin(action, signal);
    const act = GUI_ACTIONS[action.type];
    if (!act) throw guiProblem("action_unsupported", `${action.type} cannot be done in a desktop application`);
    return await act(action as never, this);
  }

  observe(expectation: Expectation, signal: AbortSignal): Promise<Output> {
    this.#begin(expectation, signal);
    return look(expectation, this);
  }

  record(parts: Omit<Observation, "generation">): Observation {
    this.#made = { ...parts, generation: ++this.#generation };
    return this.#made;
  }

  async explain(action: Action, _thrown: unknown, name: string): Promise<{ hints: string[]; evidence: Artifact[] }> {
    const { desktop, artifacts } = this;
    const attempt = <T>(work: () => Promise<T>): Promise<T | undefined> => {
      desktop.patience = { signal: AbortSignal.timeout(EXPLAIN_MS), timeoutMs: EXPLAIN_MS };
      return work().catch(() => undefined);
    };
    const view = await attempt(() => desktop.view());
    const area = view && areaOf(view);
    const saved = await attempt(async () => {
      return artifacts.write(`${name}.png`, "image/png", (await desktop.screen.capture(area)).png);
    });
    const hints = view ? soughtBy(action).flatMap((target) => hintFor(target, view.elements) ?? []) : [];
    if (view) {
      hints.push(`windows: ${view.allWindows.map((window) => JSON.stringify(window.name)).join(", ") || "none"}`);
    }
    return { hints, evidence: saved ? [saved] : [] };
  }

  close(): Promise<void> {
    return this.desktop.close();
  }

  /** Refs hold for the one step after the snapshot that gave them. */
  #begin(step: Action | Expectation, signal: AbortSignal): void {
    this.desktop.patience = { signal, timeoutMs: this.timeoutMs };
    if (step === this.#current) return;
    this.#current = step;
    this.observation = this.#made;
    this.#made = undefined;
  }
}
