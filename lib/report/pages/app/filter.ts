/** The filter box. What is typed is kept in the address, so that a link, Back and a refresh all keep it. */
import { all, el } from "./dom.ts";
import { go, here, setAddress, withParameter } from "./source.ts";

const TYPING_MS = 150;
let searchTimer: ReturnType<typeof setTimeout> | undefined;

export function filterText(): string {
  return here().searchParams.get("q") ?? "";
}

/** Fills the box from the address, and hides the `[data-search]` elements that lack a word of it. */
export function applyFilter(): void {
  const text = filterText();
  const box = document.querySelector<HTMLInputElement>("input.filter");
  if (box && box.value !== text) box.value = text;
  const words = text.toLowerCase().split(" ");
  for (const row of all("[data-search]")) row.hidden = !words.every((word) => row.dataset.search?.includes(word));
}

/** With `asksServer`, the page is drawn again once the typing pauses. */
export function filterBox(placeholder: string, asksServer: boolean = false): HTMLElement {
  const oninput = ({ target }: Event): void => {
    setAddress(withParameter("q", (target as HTMLInputElement).value || undefined));
    applyFilter();
    clearTimeout(searchTimer);
    if (asksServer) searchTimer = setTimeout(() => go(here().pathname + here().search, true), TYPING_MS);
  };
  return el("input.filter", { type: "search", placeholder: `${placeholder}  /`, "aria-label": placeholder, oninput });
}

export function searchable(row: HTMLElement, ...words: unknown[]): HTMLElement {
  row.dataset.search = words.flat().join(" ").toLowerCase();
  return row;
}

/** `path`, with the filter as it is now. A link within a page may have been drawn before the last key was typed. */
export function withFilter(path: string): string {
  const url = new URL(path, here());
  if (filterText()) url.searchParams.set("q", filterText());
  else url.searchParams.delete("q");
  return url.pathname + url.search;
}
