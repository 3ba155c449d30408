/** The small pieces that every page is made of. */
import { formatDuration } from "../../../core/duration.ts";
import type { Shelving } from "../views/run.ts";
import { type Child, el, h } from "./dom.ts";
import { abilities, ask, fetchAnswer, go, here, isReport, link, segment, withParameter } from "./source.ts";

export interface Page {
  title: string;
  crumbs?: [label: string, path: string][];
  body: Child;
  /** The page is drawn again every second while this is set. */
  live?: boolean;
}

const TONES: Record<string, [tone: string, mark: string]> = {
  passed: ["good", "✓"],
  failed: ["bad", "✕"],
  error: ["bad", "!"],
  damaged: ["bad", "?"],
  forgiven: ["warn", "✕"],
  quarantined: ["warn", "✕"],
  stopped: ["warn", "‖"],
  aborted: ["warn", "■"],
  unfinished: ["warn", "■"],
  running: ["busy", "●"],
  waiting: ["quiet", "○"],
  tried: ["warn", "~"],
};

function looks(state: string): [string, string] {
  return Object.hasOwn(TONES, state) ? TONES[state] : ["quiet", "–"];
}

export const toneOf = (state: string): string => looks(state)[0];
export const mark = (state: string): HTMLElement =>
  el(`span.mark.${toneOf(state)}`, { role: "img", "aria-label": state }, looks(state)[1]);
const pill = (state: string): HTMLElement => h(`span.pill.${toneOf(state)}`, `${looks(state)[1]} ${state}`);
export const badge = (text: Child, tone = "quiet"): HTMLElement => h(`span.badge.${tone}`, text);
export const took = (ms: number | undefined): string => (ms === undefined ? "" : formatDuration(ms));
export const empty = (...text: Child[]): HTMLElement => h("p.empty", text);

export function stepLink(base: string, id: string, label: Child = id): HTMLElement {
  return link("a", `${base}/steps/${segment(id)}`, label);
}

export function when(timestamp: string): HTMLElement {
  const time = new Date(timestamp);
  const text = Number.isNaN(+time) ? "" : time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return el("time", { datetime: timestamp }, text);
}

/** A heading that ends in `#` is of a column of numbers. */
export function table(headings: string[], rows: Child[][]): HTMLElement {
  const cell = (tag: string, content: Child, at: number) =>
    h(headings[at]?.endsWith("#") ? `${tag}.number` : tag, content);
  const head = headings.some(Boolean) &&
    h("thead", h("tr", headings.map((text, at) => cell("th", text.replace(/#$/, ""), at))));
  return h(
    "div.scroll",
    h("table", head, h("tbody", rows.map((row) => h("tr", row.map((one, at) => cell("td", one, at)))))),
  );
}

export function pairs(entries: [string, Child][]): Child {
  const given = entries.filter(([, value]) => value !== undefined && value !== false);
  return given.length > 0 && h("dl", given.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

export function section(title: string, ...content: Child[]): Child {
  return content.some(Boolean) && [h("h3", title), content];
}

export function toast(text: string): void {
  const note = document.body.appendChild(el("div.toast", { role: "status" }, text));
  setTimeout(() => note.remove(), Math.max(2500, text.length * 70));
}

/** A button whose failure is told to the user. */
export function button(label: string, action: () => unknown, key?: string): HTMLElement {
  const onclick = () => Promise.resolve().then(action).catch((thrown) => toast(thrown.message));
  return el("button", { type: "button", onclick, "data-key": key, title: key && `Key: ${key}` }, label);
}

export function copyButton(label: string, text: () => string, key?: string): HTMLElement {
  return button(label, async () => {
    // The clipboard is only there for pages on https, on loopback or in a file.
    if (!navigator.clipboard) return prompt("Copy this:", text());
    await navigator.clipboard.writeText(text());
    toast("Copied");
  }, key);
}

export interface Tab {
  name: string;
  note?: Child;
  draw(): Child | Promise<Child>;
}

/** The chosen tab is kept in the address, under `parameter`, so that a link leads to it. */
export async function tabs(
  parameter: string,
  offered: (Tab | false | undefined | 0 | "")[],
  first?: string,
): Promise<Child> {
  const shown = offered.filter((tab) => !!tab);
  const named = (name?: string | null) => shown.find((tab) => tab.name.toLowerCase() === name?.toLowerCase());
  const chosen = named(here().searchParams.get(parameter)) ?? named(first) ?? shown[0];
  const links = shown.map((tab) => {
    const anchor = link(
      "a",
      withParameter(parameter, tab.name.toLowerCase()),
      tab.name,
      tab.note && h("span.note", tab.note),
    );
    anchor.dataset.focus = `${parameter} ${tab.name}`;
    if (tab === chosen) anchor.setAttribute("aria-current", "true");
    return anchor;
  });
  return [
    el(`nav.tabs.${parameter}`, { "data-replace": true }, links),
    h(`div.panel.${parameter}`, await chosen?.draw()),
  ];
}

export function saveFile(content: Blob, name: string): void {
  const address = URL.createObjectURL(content);
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** Save, rename and export, for a run or a batch at `/kind/ref`. */
export function shelfActions(kind: string, { ref, saved, live }: Shelving, isNested: boolean = false): Child {
  if (isReport || !ref || live) return undefined;
  const rename = async (method: string, name?: string): Promise<void> => {
    const init = { method, headers: { "Content-Type": "application/json" }, body: name && JSON.stringify({ name }) };
    go(`/${kind}/${segment((await ask<{ ref: string }>(`/${kind}/${segment(ref)}/name`, init)).ref)}`, true);
  };
  const save = (): unknown => {
    const name = prompt("Save under this name. aat run clean keeps what is saved.", saved ? ref.replace(/^!/, "") : "");
    return name && rename("PUT", name);
  };
  const exportFile = async (): Promise<void> => {
    const file = await (await fetchAnswer(`/${kind}/${segment(ref)}/export`)).blob();
    saveFile(file, `${ref.replace(/^!/, "")}.${kind === "runs" ? "aar" : "aab"}`);
  };
  return h(
    "div.actions",
    abilities.writable && !isNested &&
      [button(saved ? "Rename" : "Save", save, "s"), saved && button("Unsave", () => rename("DELETE"))],
    button("Export", exportFile),
  );
}

export function heading(state: string, title: string, facts: Child[], actions?: Child): HTMLElement {
  const line = h("p.facts", facts.filter(Boolean).map((fact) => h("span", fact)));
  return h("div.heading", h("div", h("h1", pill(state), h("span", title)), line), actions);
}

/** What a run or a batch is said to be: its outcome, unless it has not ended. */
export function stateOf({ live, unfinished }: { live?: boolean; unfinished?: boolean }, outcome: string): string {
  if (live) return "running";
  return unfinished ? "unfinished" : outcome;
}
