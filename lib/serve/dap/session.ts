/** One debugging session: a run, started once it is both launched and configured, and ended with its cleanup. */
import { noticeOf } from "../../core/place.ts";
import { drawNotice } from "../../report/terminal/draw.ts";
import { runReporter } from "../../report/terminal/run.ts";
import type { RunEvent } from "../../run/events.ts";
import { EXIT_CODES } from "../../run/outcome.ts";
import { explainError } from "../explain.ts";
import { screenInto } from "../screen.ts";
import { Breakpoints } from "./breakpoints.ts";
import type { Launch, Opener } from "./launch.ts";
import { Places } from "./places.ts";
import { Stepper } from "./stepper.ts";
import { Variables } from "./variables.ts";

export const THREAD = 1;

export class Session {
  readonly screen = screenInto((output) => this.emit("output", { category: "stdout", output }));
  readonly breakpoints = new Breakpoints((line) => this.screen.line(line));
  readonly variables = new Variables();
  readonly stepper = new Stepper(
    this.breakpoints,
    (stop) => this.emit("stopped", { ...stop, threadId: THREAD, allThreadsStopped: true }),
  );
  places = new Places();
  stopsOnFailure = false;
  isConfigured = false;
  launched?: { launch: Launch; open: Opener };
  #interrupt = new AbortController();
  #running?: Promise<void>;

  constructor(readonly emit: (event: string, body?: object) => void) {}

  startIfReady(): void {
    if (!this.launched || !this.isConfigured || this.#interrupt.signal.aborted) return;
    this.#running ??= this.#run(this.launched.launch, this.launched.open);
  }

  /** Interrupts the run, and resolves when its cleanup is done. */
  async end(): Promise<void> {
    this.#interrupt.abort();
    this.stepper.detach();
    if (!this.#running) this.emit("terminated");
    this.#running ??= Promise.resolve();
    await this.#running;
  }

  #watch(event: RunEvent): void {
    if (event.type === "log") this.screen.line(this.screen.paint(event.text));
    else if (event.type === "warning") this.screen.line(...drawNotice(event.warning, this.screen));
    else if (event.type === "step-end" && this.stopsOnFailure) {
      const { stepId, passed, phase, kind, error, failure } = event.step;
      const isAtFault = !passed && phase !== "cleanup" && kind !== "workflow";
      if (isAtFault) this.stepper.stop({ reason: "exception", text: `${stepId}: ${error ?? failure}` });
    }
  }

  async #run(launch: Launch, open: Opener): Promise<void> {
    const { stepper, screen } = this;
    let exitCode = 2;
    try {
      const runnable = await open(launch.spec && this.breakpoints.firstWorkflowIn(launch.spec));
      screen.line(...runnable.warnings.flatMap((found) => drawNotice(noticeOf(found), screen)));
      if (launch.stopOnEntry) stepper.stop({ reason: "entry" });
      const listeners = [runReporter(screen), (event: RunEvent) => this.#watch(event)];
      const options = {
        signal: this.#interrupt.signal,
        seed: launch.seed,
        debugger: stepper,
        send: stepper.send,
        listeners,
      };
      const { report, outputs } = await runnable.run(options, runnable.archives);
      if (launch.spec && report.result.outcome === "passed") screen.json(outputs);
      if (report.faults.length > 0) throw report.faults[0];
      exitCode = EXIT_CODES[report.result.outcome];
    } catch (thrown) {
      this.emit("output", { category: "stderr", output: `${explainError(thrown)}\n` });
    }
    await stepper.untilReleased();
    this.emit("exited", { exitCode });
    this.emit("terminated");
  }
}
