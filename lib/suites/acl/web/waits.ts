/** Waits for a page to reach a condition. */
import type { Browser } from "../../../transport/browser/browser.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import { matchesUrl } from "../../../transport/browser/routes.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import { poll } from "../../../transport/patience.ts";
import type { Condition } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { type Output, output } from "../surface/surface.ts";
import { locatorOf } from "./expectations.ts";

async function isMet({ type, value }: Condition, tab: Tab): Promise<boolean> {
  if (type === "text") return await tab.frame.ask("hasText", value);
  if (type === "url") return matchesUrl(value, await tab.main.ask("url"));
  if (type === "visible") return await tab.frame.ask("count", locatorOf(value)) > 0;
  if (type === "regex") throw webProblem("wait_unsupported", "a regex wait is for the terminal; use text on the web");
  const state = await tab.frame.ask("readyState");
  return value === "domcontentloaded" ? state !== "loading" : state === "complete" && tab.isNetworkIdle;
}

/** Such as `the text "Saved"`. */
function conditionText({ type, value }: Condition): string {
  if (type === "visible") return `${targetText(value)} to be visible`;
  return type === "load" ? value : `the ${type === "url" ? "URL" : type} ${JSON.stringify(value)}`;
}

export async function waitFor(condition: Condition, browser: Browser): Promise<Output> {
  if (await poll(browser.patience, () => isMet(condition, browser.tab))) {
    // A page has its URL before it has its content.
    if (condition.type === "url") await browser.tab.settle();
    return output(`waited for ${conditionText(condition)}`, { condition });
  }
  throw webProblem("command_failed", `waited ${browser.patience.timeoutMs} ms in vain for ${conditionText(condition)}`);
}
