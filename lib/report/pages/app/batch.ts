/** A batch: its totals, its failures, and its runs as a list or as a matrix of plans by layers. */
import type { BatchRow } from "../../../run/archive/batch.ts";
import type { BatchView } from "../views/batch.ts";
import type { LatencyRow } from "../views/latency.ts";
import { type Child, el, h } from "./dom.ts";
import { coverage, latency, tile } from "./figures.ts";
import {
  badge,
  filterBox,
  heading,
  mark,
  type Page,
  searchable,
  shelfActions,
  stateOf,
  table,
  tabs,
  toneOf,
  took,
  when,
} from "./parts.ts";
import { ask, go, here, link, segment, withParameter } from "./source.ts";

const BASE = "(base)";
const isBad = ({ outcome }: BatchRow): boolean => toneOf(outcome) === "bad";

function toRun(classes: string, { runId }: BatchRow, ...content: Child[]): HTMLElement {
  return runId ? link(`a.${classes}`, `/runs/${segment(runId)}`, content) : h(`div.${classes}`, content);
}

function list(rows: BatchRow[]): HTMLElement {
  return h(
    "div.rows.card",
    rows.toSorted((a, b) => Number(isBad(b)) - Number(isBad(a))).map((row) => {
      const { planName, permutation, outcome, error, duplicateOf, knownIssues, cleanupFailures, issues, attempts } =
        row;
      const notes = [
        knownIssues && "known issue",
        cleanupFailures && "cleanup failed",
        issues?.oas && `OAS ${issues.oas}`,
        attempts && `${attempts} attempts`,
      ];
      const detail = error ? h("small.why", error) : duplicateOf && h("small.dim", `duplicate of ${duplicateOf}`);
      const name = h("span.name", h("b", planName), permutation && [" ", badge(permutation)], detail);
      const figures = row.runId &&
        [h("span.dim", `${row.passedCount}/${row.stepCount} steps`), h("span.time", took(row.durationMs))];
      const line = toRun(
        `row.tall.${toneOf(outcome)}`,
        row,
        mark(outcome),
        name,
        notes.map((note) => !!note && badge(note, "warn")),
        figures,
      );
      return searchable(line, planName, permutation, outcome);
    }),
  );
}

function matrix(rows: BatchRow[]): Child {
  const columns = [...new Set(rows.map(({ permutation = BASE }) => permutation))];
  const cell = (row: BatchRow | undefined): Child =>
    row &&
    el(
      "div",
      { title: row.error ?? row.duplicateOf },
      toRun(
        `cell.${toneOf(row.outcome)}`,
        row,
        mark(row.outcome),
        row.duplicateOf ? "duplicate" : took(row.durationMs),
      ),
    );
  const plans = [...Map.groupBy(rows, ({ planName }) => planName)];
  const drawn = table(
    ["Plan", ...columns],
    plans.map(([name, runs]) => [
      h("b", name),
      ...columns.map((column) => cell(runs.find(({ permutation = BASE }) => permutation === column))),
    ]),
  );
  drawn.querySelectorAll<HTMLElement>("tbody tr").forEach((row, at) => searchable(row, plans[at][0]));
  return drawn;
}

/** The rows that the filters in the address leave, and the controls that set them. */
function filtered({ runs, metadata: { layerGroups = [] } }: BatchView): { rows: BatchRow[]; controls: HTMLElement } {
  const { searchParams: chosen } = here();
  const has = (row: BatchRow, layer: string): boolean => row.permutation?.split(", ").includes(layer) ?? false;
  const rows = runs.filter((row) => !(chosen.has("hide") && row.outcome === "skipped")).filter((row) =>
    layerGroups.every((group, at) => {
      const layer = chosen.get(`group${at}`);
      return !layer || (layer === BASE ? !group.some((one) => has(row, one)) : has(row, layer));
    })
  );
  const set = (name: string) => ({ target }: Event) => {
    const { type, checked, value } = target as HTMLInputElement;
    go(withParameter(name, (type === "checkbox" && !checked) || !value ? undefined : value), true);
  };
  const menus = layerGroups.map((group, at) => {
    const options = ["", BASE, ...group].map((layer) =>
      el("option", { value: layer, selected: chosen.get(`group${at}`) === layer }, layer || group.join(" / "))
    );
    return el("select", { "aria-label": `Layer group ${at + 1}`, onchange: set(`group${at}`) }, options);
  });
  const hide = runs.some(({ outcome }) => outcome === "skipped") &&
    h("label", el("input", { type: "checkbox", checked: chosen.has("hide"), onchange: set("hide") }), " Hide skipped");
  return { rows, controls: h("div.tools", filterBox("Filter plans"), menus, hide) };
}

export async function batchPage(ref: string): Promise<Page> {
  const base = `/batches/${segment(ref)}`;
  const batch = await ask<BatchView>(base);
  const { metadata: { source, timestamp, shard, layers, seed }, result, runs } = batch;
  const state = stateOf(batch, result.outcome);
  const { rows, controls } = filtered(batch);
  const isMatrix = runs.some(({ permutation }) => permutation);
  const counts = {
    passed: result.passedRuns,
    failed: result.failedRuns,
    error: result.errorRuns,
    aborted: result.abortedRuns,
    skipped: result.skippedRuns,
  };
  const facts = [
    `${result.totalRuns} runs`,
    took(result.totalDurationMs),
    when(timestamp),
    shard && `shard ${shard.index}/${shard.count}`,
    layers && `layers ${layers.join(", ")}`,
    seed && `seed ${seed}`,
  ];
  const byLayers = () =>
    [...Map.groupBy(rows, ({ permutation = BASE }) => permutation)].map(([name, some]) => [h("h3", name), list(some)]);
  const hasRuns = runs.some(({ runId }) => runId);
  const body = [
    heading(state, source === "all" ? "All plans" : source, facts, shelfActions("batches", batch)),
    h(
      "div.tiles",
      Object.entries(counts).map(([name, count]) =>
        !!count && tile(count, batch.live && name === "aborted" ? "running" : name, toneOf(name))
      ),
    ),
    await tabs("view", [
      !isMatrix && { name: "Runs", draw: () => [controls, list(rows)] },
      isMatrix &&
      {
        name: "By test",
        draw: () => [controls, matrix(rows), rows.some(isBad) && [h("h3", "Failures"), list(rows.filter(isBad))]],
      },
      isMatrix && { name: "By layers", draw: () => [controls, byLayers()] },
      hasRuns && { name: "Latency", draw: async () => latency(await ask<LatencyRow[]>(`${base}/latency`)) },
      hasRuns && { name: "Coverage", draw: () => coverage(base) },
    ]),
  ];
  return { title: `${state}: ${source}`, crumbs: [[ref, base]], body, live: batch.live };
}
