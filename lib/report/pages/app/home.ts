/** The list of runs and batches. */
import type { Listed } from "../views/batch.ts";
import { type Child, el, h } from "./dom.ts";
import {
  badge,
  button,
  empty,
  filterBox,
  mark,
  type Page,
  searchable,
  tabs,
  toast,
  toneOf,
  took,
  when,
} from "./parts.ts";
import { abilities, ask, go, here, link, segment, withParameter } from "./source.ts";

const PAGE_SIZE = 50;
const pathOf = ({ type, ref }: Pick<Listed, "type" | "ref">): string =>
  `/${type === "run" ? "runs" : "batches"}/${segment(ref)}`;

function row(listed: Listed): HTMLElement {
  const { type, ref, title, outcome, error, saved, badges, passed, total } = listed;
  const name = h(
    "span.name",
    h("b", title),
    type === "batch" && [" ", badge("batch", "busy")],
    saved && [" ", badge(`★ ${ref}`, "busy")],
    error && h("small.why", error),
  );
  const counts = total !== undefined && h("span.count", `${passed}/${total} ${type === "run" ? "steps" : "runs"}`);
  const line = link(
    `a.row.tall.${toneOf(outcome)}`,
    pathOf(listed),
    mark(outcome),
    name,
    badges.map((text) => badge(text)),
    counts,
    h("span.time", took(listed.durationMs)),
    when(listed.timestamp),
  );
  return searchable(line, title, ref, outcome, badges);
}

/** The input lives outside the page, which is drawn again while the user is choosing a file. */
const picker = el("input", {
  type: "file",
  accept: ".aar,.aab",
  hidden: true,
  async onchange() {
    const file = picker.files?.[0];
    if (!file) return;
    const body = new FormData();
    body.set("file", file);
    picker.value = "";
    await ask<Listed>("/import", { method: "POST", body }).then(
      (made) => go(pathOf(made)),
      (thrown) => toast(thrown.message),
    );
  },
}) as HTMLInputElement;
document.body.append(picker);

async function listing(isSaved: boolean): Promise<Child> {
  const limit = Number(here().searchParams.get("limit")) || PAGE_SIZE;
  const lists = await Promise.all(
    ["runs", "batches"].map((kind) => ask<Listed[]>(`/${kind}?limit=${limit + 1}&saved=${isSaved}`)),
  );
  const listed = lists.flat().sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp));
  if (listed.length === 0) {
    return isSaved
      ? empty("Nothing is saved. Open a run and choose Save.")
      : empty("No runs yet. Start one with ", h("code", "aat run plan NAME"), " and it will appear here.");
  }
  const more = listed.length > limit &&
    h("p", link("a.button", withParameter("limit", String(limit * 4)), "Show more"));
  return [h("div.tools", filterBox("Filter runs")), h("div.rows.card", listed.slice(0, limit).map(row)), more];
}

export async function homePage(): Promise<Page> {
  const actions = h(
    "div.actions",
    link("a.button", "/traces", "Traces"),
    abilities.writable && button("Import", () => picker.click()),
  );
  const lists = await tabs("view", [{ name: "All", draw: () => listing(false) }, {
    name: "Saved",
    draw: () => listing(true),
  }]);
  return { title: "Runs", body: [h("div.heading", h("h1", "Runs"), actions), lists], live: true };
}
