/** Uploads and downloads. */
import { kindOf } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { poll } from "../patience.ts";
import type { Browser } from "./browser.ts";
import { Refused, webProblem } from "./failure.ts";
import { aim, click } from "./pointer.ts";
import type { Locator } from "./page/protocol.ts";
import type { Tab } from "./tab.ts";

interface FileInput {
  node: { objectId: string } | { backendNodeId: number };
  takesSeveral: boolean;
}

/** The target is a file input, hidden or not, or whatever opens a file chooser when it is clicked. */
export async function upload(tab: Tab, locator: Locator, paths: readonly string[]): Promise<void> {
  const missing = paths.find((path) => kindOf(path) === undefined);
  if (missing !== undefined) throw webProblem("upload_path_invalid", `cannot upload ${missing}: no such file`);
  const files = paths.map((path) => Deno.realPathSync(path));
  await aim(tab, locator, { forPointer: false, hiddenToo: true });
  const { node, takesSeveral } = await aimedInput(tab) ?? await inputOpenedBy(tab, locator);
  // The browser would keep the first file and say nothing.
  if (files.length > 1 && !takesSeveral) {
    throw new Refused({ refused: "target_unsupported", reason: "takes only one file", locator });
  }
  await tab.send("DOM.setFileInputFiles", { files, ...node });
  await tab.settle();
}

async function aimedInput(tab: Tab): Promise<FileInput | undefined> {
  const input = await tab.frame.ask("fileInput");
  return input && { ...input, node: await tab.frame.aimed() };
}

async function inputOpenedBy(tab: Tab, locator: Locator): Promise<FileInput> {
  type Opened = { backendNodeId?: number; mode: "selectSingle" | "selectMultiple" };
  let input: FileInput | undefined;
  const stop = tab.on<Opened>("Page.fileChooserOpened", ({ backendNodeId, mode }) => {
    if (backendNodeId) input = { node: { backendNodeId }, takesSeveral: mode === "selectMultiple" };
  });
  try {
    await tab.send("Page.setInterceptFileChooserDialog", { enabled: true });
    await click(tab, locator);
    const opened = await poll(tab.host.patience, () => input);
    if (opened) return opened;
    throw new Refused({
      refused: "target_unsupported",
      reason: "is no file input, and opens no file chooser",
      locator,
    });
  } finally {
    stop();
    tab.tell("Page.setInterceptFileChooserDialog", { enabled: false });
  }
}

interface DownloadStart {
  guid: string;
  suggestedFilename: string;
}

/** Clicks the target and waits for its download. The file lies in the profile, and goes with it. */
export async function download(browser: Browser, locator: Locator): Promise<{ file: string; suggested: string }> {
  const { connection, tab, patience } = browser;
  const seen: { begun?: DownloadStart; state?: string } = {};
  const stops = [
    connection.on<DownloadStart>("Browser.downloadWillBegin", (event) => seen.begun ??= event),
    connection.on<{ guid: string; state: string }>("Browser.downloadProgress", (event) => {
      if (event.guid === seen.begun?.guid && event.state !== "inProgress") seen.state = event.state;
    }),
  ];
  try {
    await click(tab, locator);
    await poll(patience, () => seen.state ?? connection.lost);
  } finally {
    for (const stop of stops) stop();
  }
  const { begun, state } = seen;
  if (begun && state === "completed") {
    return { file: join(browser.profile, begun.guid), suggested: begun.suggestedFilename };
  }
  const reason = state
    ? "started a download that failed"
    : `${begun ? "finished" : "started"} no download within ${patience.timeoutMs} ms`;
  throw connection.lost ?? new Refused({ refused: "command_failed", reason, locator });
}
