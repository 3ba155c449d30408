/** The entry point: picks the page for the address, draws it, and keeps a live one fresh. */
import { batchPage } from "./batch.ts";
import { all, el, fill, h } from "./dom.ts";
import { homePage } from "./home.ts";
import { showKeys, toggleTheme } from "./keys.ts";
import { button, type Page } from "./parts.ts";
import { forgetRun, runPage } from "./run.ts";
import { abilities, ask, go, here, isReport, link } from "./source.ts";
import { tracePage, tracesPage } from "./traces.ts";

const REFRESH_MS = 1000;

const ROUTES: [RegExp, (...parts: string[]) => Promise<Page>][] = [
  [/^\/$/, homePage],
  [/^\/runs\/([^/]+)(?:\/attempts\/(\d+))?(?:\/steps\/([^/]+))?\/?$/, runPage],
  [/^\/batches\/([^/]+)\/?$/, batchPage],
  [/^\/traces\/?$/, tracesPage],
  [/^\/traces\/([^/]+)\/?$/, tracePage],
];

async function pageFor(path: string): Promise<Page> {
  if (!path.startsWith("/runs/")) forgetRun();
  try {
    for (const [pattern, draw] of ROUTES) {
      const match = pattern.exec(path);
      if (match) return await draw(...match.slice(1).map((part) => part && decodeURIComponent(part)));
    }
    throw new Error("There is no such page.");
  } catch (thrown) {
    return { title: "Error", crumbs: [["", path]], body: h("p.callout.bad", (thrown as Error).message) };
  }
}

const crumbs = h("nav");
const main = h("main");
document.body.prepend(
  h("header", crumbs, h("div.actions", button("Theme", toggleTheme), button("Keys", showKeys))),
  main,
);
/** Counts the drawings, so that one whose data came late gives way to a newer one. */
let latestDrawing = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let shownText: string | null = null;

/** Drawing again would take away what the user is typing, pressing or selecting. */
function isBusy(): boolean {
  return document.hidden || all("main input:focus, main select:focus, main :active, main details[open]").length > 0 ||
    !getSelection()?.isCollapsed;
}

async function show(isRefresh: boolean = false): Promise<void> {
  const drawing = ++latestDrawing;
  clearTimeout(timer);
  const again = (): void => {
    timer = setTimeout(() => show(true), REFRESH_MS);
  };
  if (isRefresh && isBusy()) return again();
  const filter = (all("input.filter")[0] as HTMLInputElement)?.value;
  const scrolled = all("[data-scroll]")[0]?.scrollTop;
  const focused = (document.activeElement as HTMLElement)?.dataset?.to;
  const top = scrollY;
  const page = await pageFor(here().pathname);
  if (drawing !== latestDrawing) return;
  if (page.live) again();
  const content = h("div", page.body);
  if (isRefresh && content.textContent === shownText) return;
  shownText = content.textContent;
  document.title = `${page.title} · aat`;
  fill(
    crumbs,
    isReport ? el("span.brand", {}, "aat") : link("a.brand", "/", "aat"),
    page.crumbs?.map(([label, path]) => link("a", path, label)),
  );
  fill(main, content);
  const box = all("input.filter")[0] as HTMLInputElement | undefined;
  if (isRefresh && box && filter) {
    box.value = filter;
    box.dispatchEvent(new Event("input"));
  }
  const [list] = all("[data-scroll]");
  if (list) list.scrollTop = scrolled ?? 0;
  if (!isRefresh) all("a.step[aria-current]")[0]?.scrollIntoView({ block: "nearest" });
  if (list || isRefresh) scrollTo(0, top);
  if (focused) all("main a").find(({ dataset }) => dataset.to === focused)?.focus({ preventScroll: true });
}

addEventListener("click", (event) => {
  const anchor = (event.target as Element).closest<HTMLElement>("a[data-to]");
  const to = anchor?.dataset.to;
  if (!anchor || !to || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isWithin = anchor.closest("[data-replace]") !== null;
  if (!isWithin) scrollTo(0, 0);
  go(to, isWithin);
});
addEventListener("popstate", () => show());

if (!isReport) Object.assign(abilities, await ask("/abilities").catch(() => ({})));
await show();
