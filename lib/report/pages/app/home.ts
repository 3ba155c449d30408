/** The list of runs and batches. */
import type { Listed } from "../views/list.ts";
import { type Child, el, h } from "./dom.ts";
import { filterBox, filterText } from "./filter.ts";
import { planList } from "./history.ts";
import { pathOf, rowLimit, rows } from "./list.ts";
import { button, empty, type Page, tabs, toast } from "./parts.ts";
import { abilities, ask, go, link, segment } from "./source.ts";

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

function nothingFound(isSaved: boolean): Child {
  if (filterText()) return empty("No run has all of those words.");
  if (isSaved) return empty("Nothing is saved. Open a run and choose Save.");
  return empty("No runs yet. Start one with ", h("code", "aat run plan NAME"), " and it will appear here.");
}

async function listing(isSaved: boolean): Promise<Child> {
  const listed = await ask<Listed[]>(`/search?limit=${rowLimit() + 1}&saved=${isSaved}&q=${segment(filterText())}`);
  return [h("div.tools", filterBox("Search runs", true)), listed.length > 0 ? rows(listed) : nothingFound(isSaved)];
}

function whereRunsGo(): HTMLElement {
  return h(
    "p.dim.footnote",
    ["A run outside a project is kept only if it is given ", h("code", "--output DIR"), ". To see that folder, run "],
    [h("code", "aat web --output DIR"), "."],
  );
}

export async function homePage(): Promise<Page> {
  const actions = h(
    "div.actions",
    abilities.suite && link("a.button", "/suite", "Suite"),
    link("a.button", "/traces", "Traces"),
    abilities.writable && button("Import", () => picker.click()),
  );
  const lists = await tabs("view", [{ name: "All", draw: () => listing(false) }, {
    name: "Saved",
    draw: () => listing(true),
  }, { name: "Plans", draw: planList }]);
  return { title: "Runs", body: [h("div.heading", h("h1", "Runs"), actions), lists, whereRunsGo()], live: true };
}
