/** The web actions that keep evidence. */
import { extname } from "../../../core/path.ts";
import { counted } from "../../../core/text.ts";
import { recordTrace, recordVideo, screenshot } from "../../../transport/browser/capture.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import { recordHar } from "../../../transport/browser/har.ts";
import type { LogEntry } from "../../../transport/browser/logs.ts";
import { snapshot } from "../../../transport/browser/snapshot.ts";
import type { Action, Of } from "../suite/action.ts";
import { type Output, output } from "../surface/surface.ts";
import type { Recorder, Recording, Stage, WebActions } from "./stage.ts";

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

function started(type: Recording, { recordings }: Stage, recorder: Recorder): Output {
  recordings.set(type, recorder);
  return output(`started the ${type} recording`);
}

function refuseIfUnderWay(type: Recording, { recordings }: Stage): void {
  if (recordings.has(type)) throw webProblem(`${type}_already_active`, `a ${type} recording is already under way`);
}

async function stopped(type: Recording, { recordings, artifacts }: Stage, name?: string): Promise<Output> {
  const recording = recordings.get(type);
  const path = name ?? recording?.path;
  if (name !== undefined) artifacts.place(name);
  if (!recording || path === undefined) throw webProblem(`${type}_not_active`, `no ${type} recording was started`);
  recordings.delete(type);
  return output(`saved the ${type} recording`, null, await recording.save(path));
}

const IMAGES: Record<string, "jpeg" | "webp"> = { ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };

export const EVIDENCE_ACTIONS: WebActions = {
  async snapshot({ interactive }, { browser: { tab }, context }) {
    const { value: data, context: page_context } = await context.around(tab, () => snapshot(tab, interactive));
    return { ...output("took a snapshot", { success: true, data }), page_context };
  },
  async screenshot({ path }, { browser, artifacts }) {
    const format = IMAGES[extname(artifacts.place(path))] ?? "png";
    return output(
      "took a screenshot",
      null,
      artifacts.write(path, `image/${format}`, await screenshot(browser.tab, format)),
    );
  },
  async har({ operation }, stage) {
    if (operation.type === "stop") return await stopped("har", stage, operation.path);
    refuseIfUnderWay("har", stage);
    const stop = recordHar(stage.browser.connection);
    return started("har", stage, { save: (path) => stage.artifacts.writeJson(path, stop()) });
  },
  async trace({ operation }, stage) {
    if (operation.type === "stop") return await stopped("trace", stage, operation.path);
    refuseIfUnderWay("trace", stage);
    const { artifacts } = stage;
    const stop = await recordTrace(stage.browser);
    return started("trace", stage, {
      save: async (path) => artifacts.write(path, "application/json", artifacts.redactor.secrets.hide(await stop())),
    });
  },
  async video({ operation }, stage) {
    if (operation.type === "stop") return await stopped("video", stage);
    const { artifacts, browser } = stage;
    artifacts.place(operation.path);
    refuseIfUnderWay("video", stage);
    const stop = await recordVideo(browser);
    if (operation.url !== undefined) await browser.tab.navigate(operation.url);
    const save = async (path: string) => artifacts.write(path, "video/webm", await stop());
    return started("video", stage, { path: operation.path, save });
  },
  async accessibility({ path, interactive }, { browser, artifacts }) {
    const file = artifacts.writeJson(path, await snapshot(browser.tab, interactive));
    return output("saved the accessibility tree", null, file);
  },
  console: (action, stage) => saveLog(stage.browser.logs.messages, "messages", action, stage),
  page_errors: (action, stage) => saveLog(stage.browser.logs.errors, "errors", action, stage),
};
