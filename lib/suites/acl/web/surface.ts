/** The web surface: a browser that takes actions and explains its failures. */
import { shorten } from "../../../core/text.ts";
import { Browser, type BrowserOptions } from "../../../transport/browser/browser.ts";
import { screenshot } from "../../../transport/browser/capture.ts";
import { Refused, webProblem } from "../../../transport/browser/failure.ts";
import type { Patience } from "../../../transport/patience.ts";
import { ContextObserver, type Inspection } from "../context/observer.ts";
import type { Kit } from "../kit/script.ts";
import { type Action, awaitedBy, type Expectation, type Target, targetsOf } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { withPlainTargets } from "../suite/write.ts";
import type { Artifact, Artifacts } from "../surface/artifacts.ts";
import { Mismatch, type Output, output, type Surface } from "../surface/surface.ts";
import { WEB_ACTIONS } from "./actions.ts";
import { locatorOf, look, named } from "./expectations.ts";
import type { Stage } from "./stage.ts";
import { waitFor } from "./waits.ts";

export interface WebSurfaceOptions extends BrowserOptions {
  /** Our own kit is put into each page that has no Test Kit. */
  kit?: Kit;
}

/** The scenario's own time may be up, so explaining has its own. */
const EXPLAIN_MS = 3000;

/** What a failed step was looking for, if not finding it may be why it failed. */
function soughtBy(action: Action, thrown: unknown): Target[] {
  if (thrown instanceof Refused) return /not_found|ambiguous/.test(thrown.code) ? [thrown.refusal.locator] : [];
  const awaited = awaitedBy(action);
  if (awaited?.type === "text" || awaited?.type === "text_visible") {
    return [{ type: "text", value: awaited.value, exact: false }];
  }
  const wasFound = thrown instanceof Mismatch && thrown.code !== "test.assert.visible" && thrown.data.actual !== 0;
  return wasFound ? [] : targetsOf(action);
}

export class WebSurface implements Surface, Stage {
  readonly recordings: Stage["recordings"] = new Map();
  readonly context: ContextObserver;

  private constructor(readonly browser: Browser, readonly artifacts: Artifacts, public timeoutMs: number) {
    this.context = new ContextObserver(artifacts.redactor);
  }

  static async open(given: WebSurfaceOptions, artifacts: Artifacts, patience: Patience): Promise<WebSurface> {
    const kit = given.kit ? [(await import("../kit/script.ts")).kitScript(given.kit)] : [];
    const options = { ...given, scripts: [...given.scripts ?? [], ...kit] };
    // A short limit is meant for commands, and a busy machine needs longer to start a browser.
    const browser = await Browser.open(options, { ...patience, timeoutMs: Math.max(patience.timeoutMs, 30_000) });
    return new WebSurface(browser, artifacts, patience.timeoutMs);
  }

  perform(action: Action, signal: AbortSignal): Promise<Output> {
    if (action.type === "assert" && action.expectation.type !== "text_visible") {
      return this.observe(action.expectation, signal);
    }
    return this.during(signal, async () => {
      await this.#holdContextRefs(targetsOf(withPlainTargets(action)));
      if (action.type === "assert") {
        return waitFor({ type: "text", value: action.expectation.value as string }, this.browser);
      }
      const act = WEB_ACTIONS[action.type];
      if (!act) throw webProblem("action_unsupported", `${action.type} is for the terminal surface, not the web`);
      return act(action as never, this);
    });
  }

  observe(expectation: Expectation, signal: AbortSignal): Promise<Output> {
    return this.during(signal, async () => {
      await this.#holdContextRefs(targetsOf({ type: "assert", expectation }));
      return await look(expectation, this.browser.tab);
    });
  }

  /** Reads the page through its kit. Refs of earlier snapshots are void after it. */
  inspect(inspection: Inspection, signal: AbortSignal): Promise<Output> {
    return this.during(signal, async () => {
      const { tab } = this.browser;
      const page_context = await this.context.inspect(tab, inspection);
      tab.frame.refs = new Map();
      return { ...output("inspected the page"), page_context };
    });
  }

  /** The address of the current tab, which is known even while a dialog blocks the page. */
  url(signal: AbortSignal): Promise<string> {
    return this.during(signal, async () => (await this.browser.listTabs()).find((tab) => tab.active)?.url ?? "");
  }

  /** A target for the same element that another run can find too. */
  stable(target: Target, signal: AbortSignal): Promise<Target> {
    return this.during(signal, async () => {
      await this.#holdContextRefs([target]);
      return await this.browser.tab.frame.ask("stable", locatorOf(target));
    });
  }

  async explain(action: Action, thrown: unknown, name: string): Promise<{ hints: string[]; evidence: Artifact[] }> {
    const { browser } = this;
    const hints: string[] = [];
    const evidence: Artifact[] = [];
    const signal = AbortSignal.timeout(EXPLAIN_MS);
    const attempt = (work: () => Promise<unknown>): Promise<unknown> => this.during(signal, work).catch(() => {});
    await attempt(async () =>
      evidence.push(this.artifacts.write(`${name}.png`, "image/png", await screenshot(browser.tab)))
    );
    for (const target of soughtBy(action, thrown)) {
      await attempt(async () => {
        const { frame } = browser.tab;
        const found = await frame.ask("candidates", locatorOf(target));
        const names = found.map(({ locator, note }) => targetText(locator) + (note ? ` (${note})` : ""));
        if (names.length > 0) {
          hints.push(`${await frame.ask("count", locatorOf(target)) ? "matches" : "nearest"}: ${names.join(", ")}`);
        }
      });
    }
    await attempt(async () => hints.push(`page: ${await this.url(signal)}`));
    const error = browser.logs.errors.at(-1);
    if (error) hints.push(`last page error: ${shorten(this.artifacts.redactor.text(error.text).split("\n")[0], 200)}`);
    return { hints, evidence };
  }

  close(): Promise<void> {
    return this.browser.close();
  }

  async #holdContextRefs(targets: readonly Target[]): Promise<void> {
    for (const target of targets) {
      if (target.type === "ref" && target.value.startsWith("@c")) {
        await this.context.hold(this.browser.tab, target.value);
      }
    }
  }

  /** Any use of the browser goes through this, which bounds it by `signal` and the command timeout. */
  async during<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    this.browser.patience = { signal, timeoutMs: this.timeoutMs };
    try {
      return await work();
    } catch (thrown) {
      throw named(thrown);
    }
  }
}
