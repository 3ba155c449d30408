/** What a web action works with. */
import type { Browser } from "../../../transport/browser/browser.ts";
import type { ContextObserver } from "../context/observer.ts";
import type { Action, Of } from "../suite/action.ts";
import type { Artifact, Artifacts } from "../surface/artifacts.ts";
import type { Output } from "../surface/surface.ts";

export type Recording = "har" | "trace" | "video";

export interface Recorder {
  /** A video names its file when it starts, and the others when they stop. */
  path?: string;
  /** Ends the recording. */
  save(path: string): Artifact | Promise<Artifact>;
}

export interface Stage {
  browser: Browser;
  artifacts: Artifacts;
  context: ContextObserver;
  /** Those that are under way. */
  recordings: Map<Recording, Recorder>;
}

export type WebActions = { [T in Action["type"]]?: (action: Of<Action, T>, stage: Stage) => Promise<Output> };
