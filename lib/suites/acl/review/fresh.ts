/**
 * A finding's page, loaded anew in a browser of its own. What shows there is what the source makes now, whether or not
 * the person's tab was reloaded, and whatever that tab shows meanwhile.
 */
import { webProblem } from "../../../transport/browser/failure.ts";
import { poll } from "../../../transport/patience.ts";
import { evaluate, isPageChange, PageBridge } from "../context/bridge.ts";
import { currentAttempt, type RepairRecord } from "../ledger/record.ts";
import { Artifacts } from "../surface/artifacts.ts";
import { WebSurface, type WebSurfaceOptions } from "../web/surface.ts";
import { markedNodes, type Reading, readPage, type Subject } from "./evidence.ts";

/** How long a page gets to fall quiet, and then to show the target. Some pages poll, and never fall quiet. */
const SETTLE_MS = 3000;
const LARGEST_SIDE = 8192;

/** The page's storage, without that of the kits: their overlay would show the finding's words to the proof. */
const READ_STORAGE = `[location.origin, ...[localStorage, sessionStorage].map((storage) =>
  Object.entries(storage).filter(([key]) => !/^(?:a3s[-.]test|aat-kit)/.test(key)))]`;

const WRITE_STORAGE = `([origin, ...contents]) => {
  if (location.origin !== origin) return;
  [localStorage, sessionStorage].forEach((storage, at) => {
    for (const [key, value] of contents[at]) if (storage.getItem(key) === null) storage.setItem(key, value);
  });
}`;

/** Scripts that give another browser this one's storage, where an app may keep its login. */
async function storageScripts({ browser }: WebSurface, origin: string): Promise<string[]> {
  for (const tab of browser.tabs.filter(({ dialog }) => !dialog)) {
    // A tab may show an error page, which has no storage.
    const stored = await evaluate<unknown[]>(tab, READ_STORAGE).catch(() => undefined);
    if (stored?.[0] === origin) return [`(${WRITE_STORAGE})(${JSON.stringify(stored)})`];
  }
  return [];
}

/**
 * The browser has the session's cookies and storage, so that a page behind a login opens, and its origin policy. What a
 * proof saves goes into a folder of its own, where it cannot replace evidence.
 */
export async function withFreshBrowser<T>(
  { live, url, record }: Subject,
  signal: AbortSignal,
  work: (fresh: WebSurface) => Promise<T>,
): Promise<T> {
  const { browser, artifacts, timeoutMs } = live;
  const { browserContextId } = browser;
  const { cookies } = await browser.send<{ cookies: object[] }>("Storage.getCookies", { browserContextId });
  const scripts = await storageScripts(live, new URL(url).origin);
  const options: WebSurfaceOptions = { ...browser.options, headed: false, scripts, kit: "bridge" };
  const saved = new Artifacts(artifacts.place(`${attemptFolder(record)}/proof`), "web", artifacts.redactor);
  const fresh = await WebSurface.open(options, saved, { signal, timeoutMs });
  try {
    await fresh.browser.send("Storage.setCookies", { cookies, browserContextId: fresh.browser.browserContextId });
    return await work(fresh);
  } finally {
    await fresh.close();
  }
}

/** Among the session's artifacts. */
export function attemptFolder({ finding, attempt_id }: RepairRecord): string {
  return `repairs/${finding.id}/${attempt_id ?? "submitted"}`;
}

/** The size of the person's window, as a viewport can have it. */
export function viewportOf({ finding }: RepairRecord): { width: number; height: number } {
  const { width, height } = finding.context.viewport;
  const fitted = (length: number): number => Math.min(Math.max(Math.round(length), 1), LARGEST_SIDE);
  return { width: fitted(width), height: fitted(height) };
}

/** Opens the page as the person had it, waits until it is ready, and reads it. */
export async function visit(fresh: WebSurface, { url, record }: Subject, signal: AbortSignal): Promise<Reading> {
  await fresh.perform({ type: "viewport", ...viewportOf(record) }, signal);
  await fresh.perform({ type: "navigate", url }, signal);
  const { tab, patience } = fresh.browser;
  const briefly = { signal, timeoutMs: SETTLE_MS };
  await poll(briefly, () => tab.isNetworkIdle);
  const bridge = await poll(patience, () => readyBridge(fresh));
  if (!bridge) throw webProblem("command_failed", `the page was not ready within ${patience.timeoutMs} ms`);
  const marked = markedNodes(record);
  const { regionScroll } = record.finding.target;
  const geometry = marked.at(0)?.geometry;
  const top = regionScroll?.y ?? (geometry ? geometry.document.y - geometry.viewport.y : 0);
  const scroll = `scrollTo(${JSON.stringify({ left: regionScroll?.x ?? 0, top, behavior: "instant" })})`;
  const read = async (): Promise<Reading> => {
    await evaluate(tab, scroll);
    return await readPage(bridge, record);
  };
  // A target that needs some action to show is not waited for twice.
  if (marked.length === 0 || currentAttempt(record)?.baseline?.hasTarget === false) return await read();
  return await poll(briefly, () => read().then((reading) => reading.targets.length > 0 && reading)) ?? await read();
}

async function readyBridge({ browser }: WebSurface): Promise<PageBridge | undefined> {
  try {
    const bridge = await PageBridge.require(browser.tab);
    return (await bridge.overview()).page.ready ? bridge : undefined;
  } catch (thrown) {
    if (!isPageChange(thrown)) throw thrown;
  }
}
