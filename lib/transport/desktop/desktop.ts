/** An application on a desktop, from its launch to its end. */
import { systemClock } from "../../core/clock.ts";
import { messageOf, Problem } from "../../core/diagnostic.ts";
import { type Patience, poll, within } from "../patience.ts";
import { type Application, endOf, launch, requireExisting } from "./application.ts";
import type { Bus } from "./dbus/bus.ts";
import { guiProblem } from "./failure.ts";
import type { DesktopOptions } from "./options.ts";
import { requirePrograms, type Started } from "./programs.ts";
import { Screen } from "./screen.ts";
import { Session } from "./session.ts";
import { awaitWindow, type Parts, release } from "./startup.ts";
import { fingerprintOf, isPopup, type View, viewOf } from "./view.ts";

/** After input, the application has settled once it looks the same twice, this far apart. */
const SETTLE_PAUSE_MS = 60;
/** One that keeps moving, as a progress bar does, is not waited for any longer. */
const SETTLE_MS = 1000;
/** An application that has left the bus gets this long to end, so that we can give its exit code. */
const EXIT_MS = 500;
/** A short limit is meant for steps that wait. A busy application needs longer to answer. */
const LEAST_ANSWER_MS = 10_000;

export class Desktop {
  readonly screen: Screen;

  /** `patience` is set anew for each step. */
  private constructor(readonly parts: Parts, readonly application: Application, public patience: Patience) {
    this.screen = new Screen(parts.session, () => this.patience.signal);
  }

  /** If it fails, nothing is left behind. */
  static async open(options: DesktopOptions, patience: Patience): Promise<Desktop> {
    const { application } = options;
    requirePrograms(application.display);
    requireExisting(application);
    const session = new Session();
    let bus: Bus | undefined;
    let launched: Started | undefined;
    try {
      bus = await session.start(application.display, patience);
      // An application that is killed cannot remove its temporary files.
      if (application.mode === "launch") launched = launch(application, { ...session.env, TMPDIR: session.folder });
      const parts = { options, session, bus, launched };
      const desktop = new Desktop(parts, await awaitWindow(parts, patience), patience);
      await desktop.settle();
      return desktop;
    } catch (thrown) {
      // The reason that it did not start matters more than a failure to close.
      await release({ options, session, bus, launched }).catch(() => {});
      throw thrown;
    }
  }

  /** Throws if the application, or the window that it is kept to, is gone. */
  async view(): Promise<View> {
    const { window } = this.parts.options;
    const view = await this.ask((bus) => viewOf(this.application, window, { bus, screen: this.screen }));
    const sought = window.title ?? window.automationId;
    const count = view.windows.filter((one) => !isPopup(one)).length;
    if (sought === undefined || count === 1) return view;
    if (count === 0) throw guiProblem("window_binding_lost", `the window ${JSON.stringify(sought)} is gone`);
    throw guiProblem("window_ambiguous", `${count} windows answer to ${JSON.stringify(sought)}`);
  }

  /** Speaks to the application, for a limited time. */
  async ask<T>(work: (bus: Bus) => Promise<T>): Promise<T> {
    const { signal } = this.patience;
    const timeoutMs = Math.max(this.patience.timeoutMs, LEAST_ANSWER_MS);
    const late = () => guiProblem("command_failed", `the application did not answer within ${timeoutMs} ms`);
    try {
      return await within({ signal, timeoutMs }, work(this.parts.bus), late);
    } catch (thrown) {
      if (thrown instanceof Problem || signal.aborted) throw thrown;
      throw await this.#loss() ?? guiProblem("command_failed", `the application refused: ${messageOf(thrown)}`);
    }
  }

  /** Waits for the application to act on what it was sent. That may end it, which is no fault of the step. */
  async settle(): Promise<void> {
    const { signal } = this.patience;
    const deadline = performance.now() + SETTLE_MS;
    let before: string | undefined;
    do {
      await systemClock.sleep(SETTLE_PAUSE_MS, signal);
      const now = await this.view().then(fingerprintOf, () => undefined);
      if (now === undefined || now === before) break;
      before = now;
    } while (performance.now() < deadline);
    signal.throwIfAborted();
  }

  close(): Promise<void> {
    return release(this.parts);
  }

  /** Nothing if the application is still on the bus. */
  async #loss(): Promise<Problem | undefined> {
    const { bus, launched } = this.parts;
    if (await bus.processOf(this.application.root[0]).catch(() => false)) return undefined;
    const code = "application_binding_lost";
    if (launched && await poll({ ...this.patience, timeoutMs: EXIT_MS }, () => !launched.process.running)) {
      return await endOf(launched, code);
    }
    return guiProblem(code, "the application has left the accessibility bus");
  }
}
