/** The entry point: picks the page for the address, draws it, and keeps a live one fresh. */
import { batchPage } from "./batch.ts";
import { all, el, fill, h } from "./dom.ts";
import { applyFilter, withFilter } from "./filter.ts";
import { focusedControl, restoreFocus } from "./focus.ts";
import { historyPage } from "./history.ts";
import { homePage } from "./home.ts";
import { showKeys, toggleTheme } from "./keys.ts";
import { button, type Page } from "./parts.ts";
import { forgetRun, runPage } from "./run.ts";
import { abilities, ask, go, here, isReport, link } from "./source.ts";
import { jobPage, suitePage } from "./suite.ts";
import { tracePage, tracesPage } from "./traces.ts";

const REFRESH_MS = 1000;

const ROUTES: [RegExp, (...parts: string[]) => Promise<Page>][] = [
  [/^\/$/, homePage],
  [/^\/runs\/([^/]+)(?:\/attempts\/(\d+))?(?:\/steps\/([^/]+))?\/?$/, runPage],
  [/^\/batches\/([^/]+)\/?$/, batchPage],
  [/^\/plans\/([^/]+)\/?$/, historyPage],
  [/^\/traces\/?$/, tracesPage],
  [/^\/traces\/([^/]+)\/?$/, tracePage],
  [/^\/suite\/?$/, suitePage],
  [/^\/suite\/jobs\/([^/]+)\/?$/, jobPage],
];

async function pageFor(path: string): Promise<Page> {
  if (!path.startsWith("/runs/")) forgetRun();
  for (const [pattern, draw] of ROUTES) {
    const match = pattern.exec(path);
    if (match) return await draw(...match.slice(1).map((part) => part && decodeURIComponent(part)));
  }
  throw new Error("There is no such page.");
}

/** It is live, so that the page comes back by itself once the server does. */
function errorPage({ message }: Error): Page {
  return { title: "Error", crumbs: [["", here().pathname]], body: h("p.callout.bad", message), live: !isReport };
}

const crumbs = h("nav");
const trouble = el("p.callout.warn.trouble", { role: "status", hidden: true });
const main = h("main");
document.body.prepend(
  h("header", crumbs, h("div.actions", button("Theme", toggleTheme), button("Keys", showKeys))),
  trouble,
  main,
);
/** Counts the drawings, so that one whose data came late gives way to a newer one. */
let latestDrawing = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let shownText: string | null = null;
let isComposing = false;
addEventListener("compositionstart", () => (isComposing = true));
addEventListener("compositionend", () => (isComposing = false));

/** Drawing again would take away what the user is pressing, selecting or reading. The filter survives it. */
function isBusy(): boolean {
  const held = "main input:not(.filter, [type=checkbox]):focus, main select:open, main :active, main details[open]";
  const isSelecting = !getSelection()?.isCollapsed && !focusedControl()?.matches("input");
  return document.hidden || document.querySelector(`:is(${held})`) !== null || isSelecting;
}

/** `before` is what had the focus and how far the timeline was scrolled, as the drawing began. */
function draw(page: Page, content: HTMLElement, before: { focused?: HTMLElement; scrolled?: number }): void {
  const focused = focusedControl() ?? before.focused;
  const top = scrollY;
  document.title = `${page.title} · aat`;
  fill(
    crumbs,
    isReport ? el("span.brand", {}, "aat") : link("a.brand", "/", "aat"),
    page.crumbs?.map(([label, path]) => link("a", path, label)),
  );
  fill(main, content);
  applyFilter();
  const [list] = all("[data-scroll]");
  if (list) list.scrollTop = before.scrolled ?? 0;
  restoreFocus(focused);
  scrollTo(0, top);
}

/** Scrolls only the timeline, so that the page stays where it is. */
function revealOpenStep(): void {
  const row = all("a.step[aria-current]")[0]?.getBoundingClientRect();
  const [list] = all("[data-scroll]");
  if (!row || !list) return;
  const { top, bottom } = list.getBoundingClientRect();
  list.scrollTop += Math.max(0, row.bottom - bottom) + Math.min(0, row.top - top);
}

async function show(isRefresh: boolean = false): Promise<void> {
  const drawing = ++latestDrawing;
  clearTimeout(timer);
  const again = (): void => {
    timer = setTimeout(() => show(true), REFRESH_MS);
  };
  if (isComposing || (isRefresh && isBusy())) return again();
  const before = { focused: focusedControl(), scrolled: all("[data-scroll]")[0]?.scrollTop };
  const answer = await pageFor(here().pathname).catch((thrown: Error) => thrown);
  if (drawing !== latestDrawing) return;
  // A refresh that fails leaves the page as it was, and is tried again.
  const hasLapsed = isRefresh && answer instanceof Error;
  trouble.hidden = !hasLapsed || answer.message === shownText;
  if (hasLapsed) {
    fill(trouble, `This page is not up to date. ${answer.message}`);
    return again();
  }
  const page = answer instanceof Error ? errorPage(answer) : answer;
  if (page.live) again();
  const content = h("div", page.body);
  if (isRefresh && page.live && content.textContent === shownText) return;
  shownText = content.textContent;
  draw(page, content, before);
  if (!isRefresh) revealOpenStep();
}

addEventListener("click", (event) => {
  const anchor = (event.target as Element).closest<HTMLElement>("a[data-to]");
  const to = anchor?.dataset.to;
  if (!anchor || !to || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isWithin = anchor.closest("[data-replace]") !== null;
  if (!isWithin) scrollTo(0, 0);
  go(isWithin ? withFilter(to) : to, isWithin);
});
addEventListener("popstate", () => show());

if (!isReport) Object.assign(abilities, await ask("/abilities").catch(() => ({})));
await show();
