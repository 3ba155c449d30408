/** The web actions that keep evidence. */
import { extname } from "../../../core/path.ts";
import { counted } from "../../../core/text.ts";
import { recordTrace, recordVideo, screenshot } from "../../../transport/browser/capture.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import { recordHar } from "../../../transport/browser/har.ts";
import type { LogEntry } from "../../../transport/browser/logs.ts";
import { snapshot } from "../../../transport/browser/snapshot.ts";
import type { Action, Of } from "../suite/action.ts";
import type { Artifact } from "../surface/artifacts.ts";
import { type Output, output } from "../surface/surface.ts";
import type { Recording, Stage, WebActions } from "./stage.ts";

async function saveLog(
  entries: LogEntry[],
  key: string,
  action: Of<Action, "console" | "page_errors">,
  stage: Stage,
): Promise<Output> {
  await stage.browser.tab.settle();
  const file = stage.artifacts.writeJson(action.path, { [key]: entries });
  const count = entries.length;
  if (action.clear) entries.length = 0;
  return output(`saved ${counted(count, "entry", "entries")}`, { count }, file);
}

async function record(
  { type, operation }: Of<Action, Recording>,
  { recordings, artifacts }: Stage,
  start: () => Promise<(path: string) => Promise<Artifact>>,
): Promise<Output> {
  const stop = recordings.get(type);
  const path = "path" in operation ? operation.path : undefined;
  if (path !== undefined) artifacts.place(path);
  if (operation.type === "start") {
    if (stop) throw webProblem(`${type}_already_active`, `a ${type} recording is already under way`);
    recordings.set(type, await start());
    return output(`started the ${type} recording`);
  }
  if (!stop) throw webProblem(`${type}_not_active`, `no ${type} recording was started`);
  recordings.delete(type);
  return output(`saved the ${type} recording`, null, await stop(path!));
}

const IMAGES: Record<string, "jpeg" | "webp"> = { ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };

export const EVIDENCE_ACTIONS: WebActions = {
  snapshot: async ({ interactive }, { browser }) =>
    output("took a snapshot", { success: true, data: await snapshot(browser.tab.frame, interactive) }),
  async screenshot({ path }, { browser, artifacts }) {
    const format = IMAGES[extname(artifacts.place(path))] ?? "png";
    return output(
      "took a screenshot",
      null,
      artifacts.write(path, `image/${format}`, await screenshot(browser.tab, format)),
    );
  },
  har: (action, stage) =>
    record(action, stage, () => {
      const stop = recordHar(stage.browser.connection);
      return Promise.resolve((path) => Promise.resolve(stage.artifacts.writeJson(path, stop())));
    }),
  trace: (action, stage) =>
    record(action, stage, async () => {
      const stop = await recordTrace(stage.browser);
      const { artifacts } = stage;
      return async (path) => artifacts.write(path, "application/json", artifacts.redactor.secrets.hide(await stop()));
    }),
  video: (action, stage) =>
    record(action, stage, async () => {
      const { path, url } = action.operation as Of<typeof action.operation, "start">;
      const stop = await recordVideo(stage.browser);
      if (url !== undefined) await stage.browser.tab.navigate(url);
      return async () => stage.artifacts.write(path, "video/webm", await stop());
    }),
  async accessibility({ path, interactive }, { browser, artifacts }) {
    const file = artifacts.writeJson(path, await snapshot(browser.tab.frame, interactive));
    return output("saved the accessibility tree", null, file);
  },
  console: (action, stage) => saveLog(stage.browser.logs.messages, "messages", action, stage),
  page_errors: (action, stage) => saveLog(stage.browser.logs.errors, "errors", action, stage),
};
