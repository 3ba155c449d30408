/** The list of runs and batches, and the pages of `aat prompt` traces. */
import type { Listed } from "../views/batch.ts";
import { folded, json, value } from "./code.ts";
import { type Child, el, h } from "./dom.ts";
import { tile } from "./figures.ts";
import {
  badge,
  button,
  empty,
  filterBox,
  mark,
  type Page,
  pairs,
  searchable,
  section,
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
    const body = new FormData();
    body.set("file", picker.files![0]);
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

interface Call {
  purpose?: string;
  durationMs?: number;
  inputTokens?: number;
  outputTokens?: number;
  request?: unknown;
  response?: unknown;
}

export async function tracesPage(): Promise<Page> {
  const traces = await ask<(Call & { id: string; title: string; timestamp: string; error?: string })[]>("/traces");
  const rows = traces.map(({ id, title, timestamp, error, inputTokens, outputTokens, durationMs }) =>
    link(
      "a.row.tall",
      `/traces/${segment(id)}`,
      h("span.name", h("b", title), error && h("small.why", error)),
      h("span.dim", `${inputTokens} → ${outputTokens} tokens`),
      h("span.time", took(durationMs)),
      when(timestamp),
    )
  );
  const list = rows.length > 0
    ? h("div.rows.card", rows)
    : empty("No traces yet. ", h("code", "aat prompt --trace"), " writes them.");
  return { title: "Traces", crumbs: [["traces", "/traces"]], body: [h("div.heading", h("h1", "Traces")), list] };
}

/** Prompts are prose, so long text is shown as text and not as a JSON string. */
function readable(data: unknown, depth: number = 0): Child {
  if (typeof data === "string") return data.length > 80 || data.includes("\n") ? h("pre.code", data) : data;
  if (!data || typeof data !== "object" || "toJSON" in data) return value(data);
  return depth > 3 ? json(data) : pairs(Object.entries(data).map(([name, one]) => [name, readable(one, depth + 1)]));
}

export async function tracePage(id: string): Promise<Page> {
  const base = `/traces/${segment(id)}`;
  const { calls = [], ...rest } = await ask<{ calls?: Call[] }>(base);
  const sum = (key: "durationMs" | "inputTokens" | "outputTokens"): number =>
    calls.reduce((total, call) => total + (Number(call[key]) || 0), 0);
  const drawn = calls.map(({ purpose, durationMs, inputTokens = 0, outputTokens = 0, request, response }) =>
    folded(
      [h("b", purpose), h("span.dim", `  ${took(durationMs)} · ${inputTokens} → ${outputTokens} tokens`)],
      () => [section("Request", readable(request)), section("Response", readable(response))],
    )
  );
  const totals = h(
    "div.tiles",
    tile(calls.length, "calls"),
    tile(sum("inputTokens"), "tokens in"),
    tile(sum("outputTokens"), "tokens out"),
    tile(took(sum("durationMs")), "waiting"),
  );
  return {
    title: id,
    crumbs: [["traces", "/traces"], [id, base]],
    body: [
      h("div.heading", h("h1", id)),
      totals,
      h("article.card", section("Calls", ...drawn), section("Trace", readable(rest))),
    ],
  };
}
