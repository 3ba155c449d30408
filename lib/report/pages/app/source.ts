/** Where the pages get their data and keep their address: a server and the path, or in a report the file and its hash. */
import { parseExactly } from "../../../core/exact.ts";
import { all, type Child, el } from "./dom.ts";

/** A report's answers, as JSON text, by API path. */
const embedded = new Map<string, string>();
for (const { dataset: { path }, textContent } of all("script[data-path]")) {
  if (path && textContent) embedded.set(decodeURI(path), textContent);
}
export const isReport = embedded.size > 0;
export const abilities = { writable: false, suite: false };

export function segment(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

export function embeddedAnswer<T>(path: string): T | undefined {
  const text = embedded.get(path);
  return text === undefined ? undefined : parseExactly(text) as T;
}

/** The server's answer, or an error in the server's own words. */
export async function fetchAnswer(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`/api${path}`, init).catch(() => {
    throw new Error("The server does not answer. Is aat web still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export async function ask<T>(path: string, init?: RequestInit): Promise<T> {
  if (isReport) {
    const answer = embeddedAnswer<T>(path);
    if (answer === undefined) throw new Error("This report does not hold that page.");
    return answer;
  }
  return parseExactly(await (await fetchAnswer(path, init)).text()) as T;
}

export function here(): URL {
  return new URL(
    isReport ? location.hash.slice(1) || embeddedAnswer<string>("home") || "/" : location.href,
    "http://report",
  );
}

export function href(path: string): string {
  return isReport ? `#${path}` : path;
}

/** Shows another page. With `replace`, Back does not stop at the one that is left. */
export function go(path: string, replace: boolean = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", href(path));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the address, and leaves the page as it is. */
export function setAddress(path: string): void {
  history.replaceState(null, "", href(path));
}

/** This page, with one query parameter changed. */
export function withParameter(name: string, value: string | undefined): string {
  const url = here();
  if (value === undefined) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  return url.pathname + url.search;
}

export function link(tag: string, path: string, ...children: Child[]): HTMLElement {
  return el(tag, { href: href(path), "data-to": path }, children);
}
