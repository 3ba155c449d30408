/** What each action does in a browser. */
import { counted } from "../../../core/text.ts";
import { Refused, webProblem } from "../../../transport/browser/failure.ts";
import { download, upload } from "../../../transport/browser/files.ts";
import { enterText, insertText, press } from "../../../transport/browser/keyboard.ts";
import { aim, click, drag, hover, setChecked, wheel } from "../../../transport/browser/pointer.ts";
import type { Locator } from "../../../transport/browser/page/protocol.ts";
import { type Tab, unlessDialog } from "../../../transport/browser/tab.ts";
import { poll } from "../../../transport/patience.ts";
import type { Action, Of, Target } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { compactTarget } from "../suite/write.ts";
import { type Output, output } from "../surface/surface.ts";
import { locatorOf } from "./expectations.ts";
import { waitFor } from "./waits.ts";
import { EVIDENCE_ACTIONS } from "./evidence.ts";
import type { Stage, WebActions } from "./stage.ts";

function pointing(verb: string, act: (tab: Tab, locator: Locator) => Promise<unknown>) {
  return async ({ target }: { target: Target }, { browser }: Stage): Promise<Output> => {
    await act(browser.tab, locatorOf(target));
    return output(`${verb} ${targetText(target)}`, { target });
  };
}

async function typing(
  { type, target, value }: Of<Action, "fill" | "type">,
  { browser, artifacts }: Stage,
): Promise<Output> {
  const { tab } = browser;
  const locator = locatorOf(target);
  await aim(tab, locator, { forPointer: false });
  if (await tab.frame.ask("isPassword")) artifacts.redactor.secrets.add(value);
  await enterText(tab, value, type === "type");
  return output(`${type === "type" ? "typed into" : "filled"} ${targetText(target)}`, { target });
}

export const WEB_ACTIONS: WebActions = {
  async navigate({ url }, { browser }) {
    await browser.tab.navigate(url);
    return output(`opened ${url}`, { url });
  },
  click: pointing("clicked", click),
  double_click: pointing("double-clicked", (tab, locator) => click(tab, locator, { count: 2 })),
  context_click: pointing("right-clicked", (tab, locator) => click(tab, locator, { button: "right" })),
  hover: pointing("hovered over", async (tab, locator) => hover(tab, await aim(tab, locator, { disabledToo: true }))),
  focus: pointing("focused", async (tab, locator) => {
    await aim(tab, locator, { forPointer: false });
    await unlessDialog(tab.frame.ask("focus"));
  }),
  check: pointing("checked", (tab, locator) => setChecked(tab, locator, true)),
  uncheck: pointing("unchecked", (tab, locator) => setChecked(tab, locator, false)),
  fill: typing,
  type: typing,
  async insert_text({ value }, { browser: { tab }, artifacts }) {
    if (!await tab.frame.ask("hasCaret")) throw webProblem("command_failed", "no text field has the focus");
    if (await tab.frame.ask("isPassword")) artifacts.redactor.secrets.add(value);
    await insertText(tab, value);
    return output("inserted text");
  },
  async select({ target, values }, { browser: { tab } }) {
    await aim(tab, locatorOf(target), { forPointer: false });
    const selected = await unlessDialog(tab.frame.ask("select", values));
    await tab.settle();
    return output(`selected in ${targetText(target)}`, { target, values: selected ?? values });
  },
  async drag({ source, target }, { browser }) {
    await drag(browser.tab, locatorOf(source), locatorOf(target));
    return output(`dragged ${targetText(source)} to ${targetText(target)}`, { source, target });
  },
  async press({ key }, { browser }) {
    await press(browser.tab, key);
    return output(`pressed ${key}`, { key });
  },
  async wheel({ target, delta_x, delta_y, modifiers = [] }, { browser: { tab } }) {
    await wheel(tab, target && locatorOf(target), { x: delta_x, y: delta_y }, modifiers);
    return output("turned the wheel", { delta_x, delta_y, modifiers });
  },
  async viewport({ width, height, scale }, { browser }) {
    await browser.resize(width, height, scale);
    return output(`set the viewport to ${width}×${height}`, { width, height, scale });
  },
  wait: ({ condition }, { browser }) => waitFor(condition, browser),
  async tab({ operation }, { browser }) {
    if (operation.type === "new") {
      const tab = await browser.newTab(operation.label);
      if (operation.url !== undefined) await tab.navigate(operation.url);
    } else if (operation.type !== "list") {
      const tab = operation.tab === undefined ? browser.tab : await browser.findTab(operation.tab);
      await (operation.type === "switch" ? browser.switchTo(tab) : browser.closeTab(tab));
    }
    return output(`tab ${browser.tab.id} of ${browser.tabs.length} is active`, { tabs: await browser.listTabs() });
  },
  async frame({ target }, { browser: { tab } }) {
    if (target.type === "main") tab.frame = tab.main;
    else {
      const locator = locatorOf(target.type === "selector" ? compactTarget(target.value) : target.value);
      await aim(tab, locator, { forPointer: false, disabledToo: true });
      const inner = await tab.frame.inner();
      if (!inner) throw new Refused({ refused: "target_unsupported", reason: "is not a frame", locator });
      tab.frame = inner;
      await tab.settle();
    }
    return output("switched frames", { target });
  },
  async dialog({ operation }, { browser }) {
    const dialog = operation.type === "status"
      ? browser.tab.dialog
      : await poll(browser.patience, () => browser.tab.dialog);
    if (operation.type === "status") {
      return output(dialog ? "a dialog is open" : "no dialog is open", { open: !!dialog, ...dialog });
    }
    if (!dialog) throw webProblem("command_failed", `no dialog opened within ${browser.patience.timeoutMs} ms`);
    await browser.tab.answerDialog(
      operation.type === "accept",
      operation.type === "accept" ? operation.text : undefined,
    );
    await browser.tab.settle();
    return output(`${operation.type}ed the ${dialog.type} dialog`, dialog);
  },
  async upload({ target, paths }, { browser }) {
    await upload(browser.tab, locatorOf(target), paths);
    return output(`uploaded ${counted(paths.length, "file")}`, { target, paths });
  },
  async download({ target, path }, { browser, artifacts }) {
    artifacts.place(path);
    const { file, suggested } = await download(browser, locatorOf(target));
    const saved = artifacts.write(path, "application/octet-stream", Deno.readFileSync(file));
    return output(`downloaded ${suggested}`, { suggested_filename: suggested }, saved);
  },
  async network_route({ pattern, route }, { browser }) {
    await browser.routes.add(pattern, route.type === "body" ? route.value : undefined);
    return output(`routed ${pattern}`, { pattern });
  },
  network_unroute({ pattern }, { browser }) {
    const removed = browser.routes.remove(pattern);
    // The route that was meant would go on answering in place of the server.
    if (pattern !== undefined && removed === 0) {
      throw webProblem("command_failed", `no route has the pattern ${JSON.stringify(pattern)}`);
    }
    return Promise.resolve(output(`removed ${counted(removed, "route")}`, { pattern }));
  },
  ...EVIDENCE_ACTIONS,
};
