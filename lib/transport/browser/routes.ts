/** Intercepts the requests of every tab and worker: to block what a policy refuses, and to answer for the server. */
import { tryParseJson } from "../../core/json.ts";
import { fitsPieces, utf8 } from "../../core/text.ts";
import type { Connection } from "./connection.ts";
import type { Tab } from "./tab.ts";

/** A request that it refuses is blocked. A navigation is a request for what a tab would show. */
export type Admits = (url: URL, isNavigation: boolean) => boolean;

/** What the routes need of their browser. */
interface Host {
  readonly connection: Connection;
  readonly tabs: readonly Tab[];
  send(method: string): Promise<unknown>;
}

interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string> };
}

/** `*` and `**` stand for any text. Without one, the pattern is any part of the URL. */
export function matchesUrl(pattern: string, url: string): boolean {
  return pattern.includes("*") ? fitsPieces(pattern.split(/\*+/), url) : url.includes(pattern);
}

export class Routes {
  /** Each with the body to answer with, or with none to fail the request. The newest match wins. */
  #routes: { pattern: string; body?: string }[] = [];

  constructor(readonly browser: Host, readonly admits: Admits | undefined) {
    browser.connection.on<Paused>("Fetch.requestPaused", (paused) => {
      const [method, params] = this.#answer(paused);
      browser.connection.tell(method, { requestId: paused.requestId, ...params });
    });
  }

  async intercept(): Promise<void> {
    await this.browser.send("Fetch.enable");
  }

  async add(pattern: string, body?: string): Promise<void> {
    this.#routes.push({ pattern, body });
    await this.intercept();
    for (const tab of this.browser.tabs.filter(({ dialog, gone }) => !dialog && !gone)) {
      // A page that is already open is intercepted only once its own settings change, and its cache is never.
      await tab.send("Fetch.enable", { patterns: [{ urlPattern: "about:nothing" }] });
      await tab.send("Network.setCacheDisabled", { cacheDisabled: true });
    }
  }

  /** With no pattern, all of them. Gives how many there were. */
  remove(pattern?: string): number {
    const before = this.#routes.length;
    this.#routes = this.#routes.filter((route) => pattern !== undefined && route.pattern !== pattern);
    return before - this.#routes.length;
  }

  #answer({ request: { url, method, headers }, resourceType, frameId }: Paused): [string, object?] {
    const isNavigation = resourceType === "Document" && this.browser.tabs.some((tab) => tab.targetId === frameId);
    if (this.admits?.(new URL(url), isNavigation) === false) {
      return ["Fetch.failRequest", { errorReason: "BlockedByClient" }];
    }
    const route = this.#routes.findLast(({ pattern }) => matchesUrl(pattern, url));
    if (!route) return ["Fetch.continueRequest"];
    if (route.body === undefined) return ["Fetch.failRequest", { errorReason: "Failed" }];
    const byUse = { Document: "text/html", Script: "text/javascript", Stylesheet: "text/css" }[resourceType];
    const type = byUse ?? (tryParseJson(route.body) === undefined ? "text/plain" : "application/json");
    const responseHeaders = Object.entries({
      "Content-Type": `${type}; charset=utf-8`,
      "Cache-Control": "no-store",
      "Access-Control-Allow-Origin": headers.Origin ?? "*",
      "Access-Control-Allow-Credentials": "true",
      "Access-Control-Allow-Methods": headers["Access-Control-Request-Method"] ?? method,
      "Access-Control-Allow-Headers": headers["Access-Control-Request-Headers"] ?? "*",
    }).map(([name, value]) => ({ name, value }));
    return ["Fetch.fulfillRequest", { responseCode: 200, responseHeaders, body: utf8(route.body).toBase64() }];
  }
}
