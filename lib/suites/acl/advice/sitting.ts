/** What a provider is shown of the page under an observation: a screenshot, and what the kit tells, of one revision. */
import { digestOf } from "../../../core/digest.ts";
import { screenshot } from "../../../transport/browser/capture.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import { PageBridge } from "../context/bridge.ts";
import type { ContextSnapshot, Detail } from "../context/protocol.ts";
import type { Image } from "../provider/protocol.ts";
import type { Artifact } from "../surface/artifacts.ts";
import type { WebSurface } from "../web/surface.ts";

export interface Sitting {
  surface: WebSurface;
  observation: number;
  /** Where the screenshot is saved, among the session's evidence. */
  path: string;
  signal: AbortSignal;
}

export interface Portrait {
  /** What the provider must repeat. */
  binding: { screenshot_sha256: string; width: number; height: number; observation_id: number };
  image: Image;
  evidence: Artifact;
  /** Missing if the page has no kit. */
  context?: ContextSnapshot;
}

/** The provider gets the image's bytes, and learns nothing of our folders. */
export const SCREENSHOT_PATH = "observation.png";

/** Where a PNG has its size. */
const WIDTH_AT = 16;
const HEIGHT_AT = 20;

/** Throws if the page is no longer as it was observed. Gives its bridge, if it has one. */
export async function unchangedBridge({ browser, context }: WebSurface): Promise<PageBridge | undefined> {
  const bridge = await PageBridge.find(browser.tab);
  const seen = context.lastSeen;
  if (!seen || (bridge?.loadedAt === seen.loadedAt && await bridge.revision() === seen.revision)) return bridge;
  throw webProblem("page_context_changed", "the page has changed since it was observed; observe again");
}

export function portray({ surface, observation, path, signal }: Sitting, detail: Detail): Promise<Portrait> {
  return surface.during(signal, async () => {
    const png = await screenshot(surface.browser.tab);
    const context = await (await PageBridge.find(surface.browser.tab))?.wholeSnapshot({
      detail,
      ui: detail === "forensic",
    });
    await unchangedBridge(surface);
    const header = new DataView(png.buffer, png.byteOffset);
    const screenshot_sha256 = digestOf(png);
    const size = { width: header.getUint32(WIDTH_AT), height: header.getUint32(HEIGHT_AT) };
    return {
      binding: { screenshot_sha256, ...size, observation_id: observation },
      image: { screenshot_sha256, media_type: "image/png", bytes_base64: png.toBase64() },
      evidence: surface.artifacts.write(path, "image/png", png),
      context,
    };
  });
}
