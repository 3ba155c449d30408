/** The parts of a running desktop: waiting until they are up, and letting them go. */
import type { Problem } from "../../core/diagnostic.ts";
import { type Patience, poll, within } from "../patience.ts";
import { familyOf } from "../process/tree.ts";
import { type Application, chosen, described, endOf, registered } from "./application.ts";
import { type Bus, CallFailed } from "./dbus/bus.ts";
import { guiProblem } from "./failure.ts";
import type { DesktopOptions } from "./options.ts";
import type { Started } from "./programs.ts";
import { Screen } from "./screen.ts";
import type { Session } from "./session.ts";
import { viewOf } from "./view.ts";

export interface Parts {
  options: DesktopOptions;
  session: Session;
  bus: Bus;
  /** Missing if we attached to the application, which is then never ended. */
  launched?: Started;
}

export async function release({ options, session, bus, launched }: Omit<Parts, "bus"> & { bus?: Bus }): Promise<void> {
  bus?.close();
  try {
    await launched?.process.stop(options.cleanupTimeoutMs);
  } finally {
    await session.close(options.cleanupTimeoutMs);
  }
}

/** Waits until the application has the wanted window on show. */
export async function awaitWindow(
  { options, session, bus, launched }: Parts,
  patience: Patience,
): Promise<Application> {
  const { application: wanted, window } = options;
  const screen = new Screen(session, () => patience.signal);
  let titles: string[] | undefined;
  async function find(): Promise<Application | undefined> {
    const all = await registered(bus);
    const family = launched && all.length > 0 ? familyOf(launched.process.pid) : undefined;
    for (const found of wanted.mode === "attach" ? chosen(wanted, all) : all.filter(({ pid }) => family?.has(pid))) {
      titles ??= [];
      const application = await described(bus, found);
      const { windows, allWindows } = await viewOf(application, window, { bus, screen });
      titles = allWindows.map(({ name }) => JSON.stringify(name));
      if (windows.length > 0 && (await screen.windowsOf(found.pid)).length > 0) return application;
    }
  }
  const missing = (): Problem => {
    const after = `after ${patience.timeoutMs} ms`;
    if (!titles) return guiProblem("app_not_found", `the application is not on the accessibility bus ${after}`);
    const sought = window.title ?? window.automationId;
    const others = sought === undefined ? "" : ` ${JSON.stringify(sought)}, only ${titles.join(", ") || "none"},`;
    return guiProblem("window_not_found", `the application shows no window${others} on this display ${after}`);
  };
  const application = await poll(patience, async () => {
    if (launched && !launched.process.running) throw await endOf(launched, "app_not_found");
    return await within(patience, find(), missing).catch((thrown) => {
      // An application that is starting may not answer yet.
      if (thrown instanceof CallFailed) return undefined;
      throw thrown;
    });
  });
  if (!application) throw missing();
  return application;
}
