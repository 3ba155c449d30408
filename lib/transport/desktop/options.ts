/** Which application is driven, and where. */
import type { DisplayKind } from "./programs.ts";

export interface Launch {
  mode: "launch";
  executable: string;
  args: readonly string[];
  workingDirectory?: string;
  display: DisplayKind;
}

/** An application that is running on the current display, named by its process or by its program. */
export type Attach = { mode: "attach"; display: "current" } & ({ pid: number } | { executable: string });

export interface DesktopOptions {
  application: Launch | Attach;
  /** Keeps to the one window with this title or automation id. With neither, all its windows count. */
  window: { title?: string; automationId?: string };
  /** With `window_vision`, each snapshot comes with a screenshot. */
  profile: "semantic" | "window_vision";
  cleanupTimeoutMs: number;
}
