/** What a web action works with. */
import type { Browser } from "../../../transport/browser/browser.ts";
import type { Action, Of } from "../suite/action.ts";
import type { Artifact, Artifacts } from "../surface/artifacts.ts";
import { type Output } from "../surface/surface.ts";

export type Recording = "har" | "trace" | "video";

export interface Stage {
  browser: Browser;
  artifacts: Artifacts;
  /** How to end each recording that is under way. */
  recordings: Map<Recording, (path: string) => Promise<Artifact>>;
}

export type WebActions = { [T in Action["type"]]?: (action: Of<Action, T>, stage: Stage) => Promise<Output> };
