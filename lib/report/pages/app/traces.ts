/** The pages of `aat prompt` traces. */
import { folded, json, value } from "./code.ts";
import { type Child, h } from "./dom.ts";
import { tile } from "./figures.ts";
import { empty, type Page, pairs, section, took, when } from "./parts.ts";
import { ask, link, segment } from "./source.ts";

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
