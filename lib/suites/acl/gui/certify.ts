/** Which desktops can be driven, and a trial of one real application on this machine. */
import { Problem } from "../../../core/diagnostic.ts";
import { Secrets } from "../../../core/secrets.ts";
import { Redactor } from "../../../run/redaction.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import type { Patience } from "../../../transport/patience.ts";
import { Artifacts } from "../surface/artifacts.ts";
import { GuiSurface } from "./surface.ts";

export interface Platform {
  id: string;
  platform: string;
  status: "tested" | "unsupported";
  semantic: boolean;
  window_vision: boolean;
  lifecycle: boolean;
  reason?: string;
}

const ALL = { status: "tested", semantic: true, window_vision: true, lifecycle: true } as const;
const NONE = { status: "unsupported", semantic: false, window_vision: false, lifecycle: false } as const;
const LINUX: Platform = { id: "linux-atspi", platform: "linux", ...ALL };

export const PLATFORMS: readonly Platform[] = [
  LINUX,
  { id: "macos", platform: "macos", ...NONE, reason: "aat has no driver for the macOS desktop" },
  { id: "windows", platform: "windows", ...NONE, reason: "aat has no driver for the Windows desktop" },
];

export interface Certification {
  status: "passed" | "failed";
  execution_profile: Platform;
  artifacts_root: string;
  observation?: { summary: string; semantic_element_count: number; visual_evidence_count: number };
  failure?: { code: string; message: string; retryable: boolean };
}

async function observe(surface: GuiSurface, signal: AbortSignal): Promise<Certification["observation"]> {
  const { summary } = await surface.perform({ type: "snapshot", interactive: true }, signal);
  const { evidence } = await surface.perform({ type: "screenshot", path: "window.png" }, signal);
  const inWindows = surface.observation?.elements.filter(({ parent }) => parent) ?? [];
  if (inWindows.length === 0) {
    throw guiProblem("certification_observation_invalid", "the application tells nothing of what is in its window");
  }
  return { summary, semantic_element_count: inWindows.length, visual_evidence_count: evidence.length };
}

/** Opens the application, reads it, takes a screenshot into `folder`, and closes it. */
export async function certify(options: DesktopOptions, folder: string, patience: Patience): Promise<Certification> {
  const head = { execution_profile: LINUX, artifacts_root: folder };
  try {
    const surface = await GuiSurface.open(options, new Artifacts(folder, "gui", new Redactor(new Secrets())), patience);
    const observation = await observe(surface, patience.signal).finally(() => surface.close());
    return { status: "passed", ...head, observation };
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    return { status: "failed", ...head, failure: { code: thrown.code, message: thrown.message, retryable: false } };
  }
}
