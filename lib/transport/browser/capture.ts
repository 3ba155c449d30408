/** Screenshots, performance traces and video. */
import { limit, overLimit } from "../../core/limits.ts";
import { join } from "../../core/path.ts";
import { poll } from "../patience.ts";
import { findExecutable } from "../process/executable.ts";
import { runToEnd } from "../process/run.ts";
import type { Browser } from "./browser.ts";
import { webProblem } from "./failure.ts";
import type { Tab } from "./tab.ts";

/** Ends a recording, and gives the file's content. */
export type Stop<T> = () => Promise<T>;

export async function screenshot(tab: Tab, format: "png" | "jpeg" | "webp" = "png"): Promise<Uint8Array> {
  const { data } = await tab.send<{ data: string }>("Page.captureScreenshot", { format, optimizeForSpeed: true });
  const bytes = Uint8Array.fromBase64(data);
  if (bytes.length > limit("SCREENSHOT_BYTES")) throw overLimit("SCREENSHOT_BYTES", "the screenshot");
  return bytes;
}

const TRACED = [
  "devtools.timeline",
  "disabled-by-default-devtools.timeline",
  "v8.execute",
  "blink.user_timing",
  "loading",
];

/** The trace is JSON, for the Performance panel or Perfetto. */
export async function recordTrace(browser: Browser): Promise<Stop<string>> {
  const traceConfig = { includedCategories: TRACED, excludedCategories: ["*"] };
  await browser.send("Tracing.start", { traceConfig, transferMode: "ReturnAsStream" });
  return async () => {
    let handle: string | undefined;
    const stop = browser.connection.on<{ stream: string }>("Tracing.tracingComplete", ({ stream }) => handle = stream);
    await browser.send("Tracing.end");
    await poll(browser.patience, () => handle ?? browser.connection.lost).finally(stop);
    if (!handle) throw webProblem("command_failed", "the browser did not hand over the trace");
    let text = "";
    for (let eof = false; !eof;) {
      const part = await browser.send<{ data: string; eof: boolean; base64Encoded?: boolean }>("IO.read", { handle });
      text += part.base64Encoded ? new TextDecoder().decode(Uint8Array.fromBase64(part.data)) : part.data;
      eof = part.eof;
    }
    await browser.send("IO.close", { handle });
    return text;
  };
}

const FRAMES_PER_SECOND = 10;

/** Films the current tab as WebM. Frames wait in the profile folder, so ffmpeg runs only at the end. */
export async function recordVideo(browser: Browser): Promise<Stop<Uint8Array>> {
  const ffmpeg = findExecutable("ffmpeg");
  if (!ffmpeg) throw webProblem("action_unsupported", "video needs ffmpeg on PATH (on Debian: apt install ffmpeg)");
  const { tab } = browser;
  const cwd = Deno.makeTempDirSync({ dir: browser.profile });
  const started = performance.now();
  const slots = new Set<number>();
  const slotNow = (): number => slots.size && Math.floor((performance.now() - started) / 1000 * FRAMES_PER_SECOND);
  const keep = (jpeg: Uint8Array, slot: number = slotNow()): void => {
    if (browser.process.running) Deno.writeFileSync(join(cwd, `${slot}.jpg`), jpeg);
    slots.add(slot);
  };
  keep(await screenshot(tab, "jpeg"));
  const stop = tab.on<{ data: string; sessionId: number }>("Page.screencastFrame", ({ data, sessionId }) => {
    keep(Uint8Array.fromBase64(data));
    tab.tell("Page.screencastFrameAck", { sessionId });
  });
  await tab.send("Page.startScreencast", { format: "jpeg", quality: 80 });
  return async () => {
    stop();
    tab.tell("Page.stopScreencast");
    if (!tab.gone && !tab.dialog) keep(await screenshot(tab, "jpeg"), slotNow() + 1);
    const list = [...slots].map((slot, at, all) =>
      `file ${slot}.jpg\nduration ${((all[at + 1] ?? slot + 1) - slot) / FRAMES_PER_SECOND}\n`
    );
    Deno.writeTextFileSync(join(cwd, "frames.txt"), list.join(""));
    const encoding = `-r ${FRAMES_PER_SECOND} -c:v libvpx -b:v 1M -deadline realtime -pix_fmt yuv420p`;
    const args = `-v error -nostdin -f concat -i frames.txt ${encoding} video.webm`.split(" ");
    const { code, stderr } = await runToEnd(ffmpeg, args, { cwd, signal: browser.patience.signal });
    if (code !== 0) throw webProblem("command_failed", `ffmpeg failed: ${stderr.trim()}`);
    return Deno.readFileSync(join(cwd, "video.webm"));
  };
}
