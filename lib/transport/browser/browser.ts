/** A browser of our own, and its tabs. */
import type { Problem } from "../../core/diagnostic.ts";
import { type Patience, poll, within } from "../patience.ts";
import type { OwnedProcess } from "../process/owned.ts";
import type { Connection } from "./connection.ts";
import { webProblem } from "./failure.ts";
import { launch, type Launched, type LaunchOptions } from "./launch.ts";
import { Logs } from "./logs.ts";
import { type Admits, Routes } from "./routes.ts";
import { Tab } from "./tab.ts";

export interface BrowserOptions extends LaunchOptions {
  admits?: Admits;
  /** Each runs in every document, in the page's own world and before the page's scripts. */
  scripts?: readonly string[];
}

interface TargetInfo {
  targetId: string;
  browserContextId?: string;
  url: string;
  title: string;
}

export class Browser {
  readonly process: OwnedProcess;
  readonly connection: Connection;
  /** A private folder, which is removed with the browser. */
  readonly profile: string;
  readonly tabs: Tab[] = [];
  readonly logs: Logs;
  readonly routes: Routes;
  browserContextId = "";
  #active?: Tab;
  #opened = 0;
  #viewport = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };

  /** `patience` bounds every command, and its owner may replace it. */
  private constructor(launched: Launched, readonly options: BrowserOptions, public patience: Patience) {
    const { process, connection, profile } = launched;
    this.process = process;
    this.connection = connection;
    this.profile = profile;
    this.logs = new Logs(connection);
    this.routes = new Routes(this, options.admits);
    connection.on<{ sessionId: string; targetInfo: TargetInfo }>("Target.attachedToTarget", (event) => {
      if (event.targetInfo.browserContextId === this.browserContextId) {
        this.#adopt(event.targetInfo.targetId, event.sessionId);
      }
      connection.tell("Runtime.runIfWaitingForDebugger", {}, event.sessionId);
    });
    connection.on<{ sessionId: string }>("Target.detachedFromTarget", ({ sessionId }) => {
      const at = this.tabs.findIndex((tab) => tab.sessionId === sessionId);
      if (at >= 0) this.tabs.splice(at, 1)[0].noteClosed();
    });
  }

  /** If it fails, nothing is left behind. */
  static async open(options: BrowserOptions, patience: Patience): Promise<Browser> {
    const browser = new Browser(await launch(options, patience), options, patience);
    try {
      await browser.#prepare();
      return browser;
    } catch (thrown) {
      await browser.close();
      throw thrown;
    }
  }

  /** The tab that steps act in. When that closes, the newest one takes over. */
  get tab(): Tab {
    if (this.connection.lost) throw this.connection.lost;
    if (!this.#active || !this.tabs.includes(this.#active)) this.#active = this.tabs.at(-1);
    if (!this.#active) throw webProblem("command_failed", "no tab is open");
    return this.#active;
  }

  send<T = unknown>(method: string, params?: object): Promise<T> {
    const late = (): Problem =>
      webProblem("command_failed", `the browser did not answer within ${this.patience.timeoutMs} ms`);
    return within(this.patience, this.connection.send<T>(method, params), late);
  }

  async newTab(label?: string): Promise<Tab> {
    if (label && this.tabs.some((tab) => tab.label === label)) {
      throw webProblem("command_failed", `another tab has the label "${label}"`);
    }
    const { browserContextId } = this;
    const { targetId } = await this.send<TargetInfo>("Target.createTarget", { url: "about:blank", browserContextId });
    this.#active = await this.findTab(targetId);
    this.#active.label = label;
    await this.#emulate(this.#active);
    return this.#active;
  }

  /** By id or label. It waits, since a tab that a click opens comes a little later. */
  async findTab(name: string): Promise<Tab> {
    const isIt = (tab: Tab): boolean => [tab.id, tab.label, tab.targetId].includes(name);
    const found = await poll(this.patience, () => this.connection.lost ? this.tab : this.tabs.find(isIt));
    if (found) return found;
    const open = this.tabs.map(({ id, label }) => label ? `${id} (${label})` : id).join(", ");
    throw webProblem("command_failed", `there is no tab "${name}"; open tabs: ${open}`);
  }

  async switchTo(tab: Tab): Promise<void> {
    this.#active = tab;
    await this.send("Target.activateTarget", { targetId: tab.targetId });
    await tab.settle();
    await this.#emulate(tab);
  }

  async closeTab(tab: Tab): Promise<void> {
    if (this.tabs.length === 1) throw webProblem("command_failed", "the last tab cannot be closed");
    await this.send("Target.closeTarget", { targetId: tab.targetId });
    await poll(this.patience, () => tab.gone ?? this.connection.lost);
    await this.switchTo(this.tab);
  }

  listTabs(): Promise<{ id: string; label?: string; url: string; title: string; active: boolean }[]> {
    return Promise.all(this.tabs.map(async (tab) => {
      const { targetInfo } = await this.send<{ targetInfo: TargetInfo }>("Target.getTargetInfo", {
        targetId: tab.targetId,
      });
      return { id: tab.id, label: tab.label, url: targetInfo.url, title: targetInfo.title, active: tab === this.tab };
    }));
  }

  /** For this tab, and for each that is opened or switched to later. */
  async resize(width: number, height: number, deviceScaleFactor: number = 1): Promise<void> {
    const viewport = { width, height, deviceScaleFactor, mobile: false };
    await this.tab.send("Emulation.setDeviceMetricsOverride", viewport);
    this.#viewport = viewport;
    await this.tab.main.ask("idle", true);
  }

  /** Nothing of the profile is kept, so there is no reason to wait for an orderly exit. */
  async close(): Promise<void> {
    await this.process.stop(this.options.cleanupTimeoutMs).finally(() => this.connection.close());
  }

  async #prepare(): Promise<void> {
    const { browserContextId } = await this.send<{ browserContextId: string }>("Target.createBrowserContext");
    this.browserContextId = browserContextId;
    const attach = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: "page" }] };
    const downloads = { behavior: "allowAndName", downloadPath: Deno.realPathSync(this.profile), eventsEnabled: true };
    await Promise.all([
      this.send("Target.setAutoAttach", attach),
      this.send("Browser.setDownloadBehavior", { ...downloads, browserContextId }),
      this.options.admits && this.routes.intercept(),
    ]);
    await this.newTab();
  }

  #adopt(targetId: string, sessionId: string): void {
    const tab = new Tab(this, `t${++this.#opened}`, targetId, sessionId);
    this.tabs.push(tab);
    for (const domain of ["Page", "Runtime", "Network", "Log"]) tab.tell(`${domain}.enable`);
    for (const source of this.options.scripts ?? []) tab.tell("Page.addScriptToEvaluateOnNewDocument", { source });
  }

  /** Chromium's renderer can crash if a navigation overtakes these, so they are waited for. */
  async #emulate(tab: Tab): Promise<void> {
    if (tab.dialog) return;
    await Promise.all([
      tab.send("Emulation.setDeviceMetricsOverride", this.#viewport),
      tab.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
    ]);
  }
}
