/** The actions that record a desktop application: snapshots and screenshots. */
import { extname } from "../../../core/path.ts";
import { counted } from "../../../core/text.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import type { Element } from "../../../transport/desktop/tree.ts";
import type { View } from "../../../transport/desktop/view.ts";
import { type Output, output } from "../surface/surface.ts";
import { areaOf, listedIn, snapshotJson, visualJson } from "./observation.ts";
import type { Stage } from "./stage.ts";

/** Saves a screenshot, as a new observation. `pathFor` gets its generation. */
async function pictured(view: View, elements: Element[], pathFor: (generation: number) => string, stage: Stage) {
  const covered = areaOf(view);
  const picture = await stage.desktop.screen.capture(covered);
  const observation = stage.record({ elements, image: { area: picture.area, covered } });
  const file = stage.artifacts.write(pathFor(observation.generation), "image/png", picture.png);
  return { observation, file, visual: visualJson(observation.generation, picture) };
}

export async function snapshot(interactive: boolean, stage: Stage): Promise<Output> {
  const { desktop } = stage;
  const view = await desktop.view();
  const elements = listedIn(view, interactive);
  const summary = `took a snapshot of ${counted(elements.length, "element")}`;
  if (desktop.parts.options.profile === "semantic") {
    return output(summary, snapshotJson(desktop, view, stage.record({ elements })));
  }
  const { observation, file, visual } = await pictured(view, elements, (count) => `gui/window-${count}.png`, stage);
  return output(summary, { ...snapshotJson(desktop, view, observation), visual }, file);
}

export async function screenshot(path: string, stage: Stage): Promise<Output> {
  if (/^\.(?:jpe?g|webp)$/i.test(extname(stage.artifacts.place(path)))) {
    throw guiProblem("artifact_path_invalid", `a screenshot of a desktop is a PNG, so it cannot be called ${path}`);
  }
  const { file, visual } = await pictured(await stage.desktop.view(), [], () => path, stage);
  return output("took a screenshot", { surface: "gui", visual }, file);
}

export async function saveTree(path: string, interactive: boolean, stage: Stage): Promise<Output> {
  const { desktop, artifacts } = stage;
  const view = await desktop.view();
  const tree = snapshotJson(desktop, view, stage.record({ elements: listedIn(view, interactive) }));
  return output("saved the accessibility tree", null, artifacts.writeJson(path, tree));
}
