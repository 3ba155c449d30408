/** A batch: its totals, its failures, and its runs as a list or as a matrix of plans by layers. */
import type { BatchRowView, BatchView } from "../views/batch.ts";
import type { LatencyRow } from "../views/latency.ts";
import { type Child, el, h } from "./dom.ts";
import { coverage, latency, tile } from "./figures.ts";
import { filterBox, searchable } from "./filter.ts";
import { badge, heading, mark, type Page, shelfActions, stateOf, table, tabs, toneOf, took, when } from "./parts.ts";
import { ask, go, here, link, segment, setAddress, withParameter } from "./source.ts";

const BASE = "(base)";
const isBad = ({ outcome }: BatchRowView): boolean => toneOf(outcome) === "bad";
const isSkipped = ({ skipReason }: BatchRowView): boolean => skipReason !== undefined;

function toRun(classes: string, { runId }: BatchRowView, ...content: Child[]): HTMLElement {
  return runId ? link(`a.${classes}`, `/runs/${segment(runId)}`, content) : h(`div.${classes}`, content);
}

function quarantined(rows: BatchRowView[]): Child {
  const listed = rows.filter((row) => row.quarantine);
  return listed.length > 0 && [h("h3", "In quarantine"), list(listed)];
}

function list(rows: BatchRowView[]): HTMLElement {
  return h(
    "div.rows.card",
    rows.toSorted((a, b) => Number(isBad(b)) - Number(isBad(a))).map((row) => {
      const { planName, permutation, outcome, error, skipReason, knownIssues, cleanupFailures, issues, attempts } = row;
      const notes = [
        knownIssues && "known issue",
        cleanupFailures && "cleanup failed",
        issues?.oas && `OpenAPI violations: ${issues.oas}`,
        attempts && `${attempts} attempts`,
        row.quarantine && "quarantined",
        row.flaky && "flaky",
      ];
      const detail = error ? h("small.why", error) : skipReason && h("small.dim", `Skipped: ${skipReason}`);
      const standing = row.standing?.map((note) => h("small.dim", note));
      const name = h("span.name", h("b", planName), permutation && [" ", badge(permutation)], detail, standing);
      const figures = row.runId && !row.duplicateOf &&
        [h("span.dim", `${row.passedCount}/${row.stepCount} steps`), h("span.time", took(row.durationMs))];
      const line = toRun(
        `row.tall.${toneOf(outcome)}`,
        row,
        mark(outcome),
        name,
        notes.map((note) => !!note && badge(note, "warn")),
        figures,
      );
      return searchable(line, planName, permutation, outcome, error);
    }),
  );
}

function cellText({ duplicateOf, outcome, durationMs }: BatchRowView): string {
  if (duplicateOf) return "duplicate";
  return ["skipped", "waiting", "running"].includes(outcome) ? outcome : took(durationMs);
}

function matrix(rows: BatchRowView[]): Child {
  const columns = [...new Set(rows.map(({ permutation = BASE }) => permutation))];
  const cell = (row: BatchRowView | undefined): Child =>
    row &&
    el(
      "div",
      { title: row.error ?? row.skipReason },
      toRun(
        `cell.${toneOf(row.outcome)}`,
        row,
        mark(row.outcome),
        cellText(row),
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
function filtered(
  { runs, metadata: { layerGroups = [] } }: BatchView,
): { rows: BatchRowView[]; controls: HTMLElement } {
  const { searchParams: chosen } = here();
  const has = (row: BatchRowView, layer: string): boolean => row.permutation?.split(", ").includes(layer) ?? false;
  const rows = runs.filter((row) => !(chosen.has("hide") && isSkipped(row))).filter((row) =>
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
  const hide = runs.some(isSkipped) &&
    h(
      "label",
      el("input", {
        type: "checkbox",
        "aria-label": "Hide skipped",
        checked: chosen.has("hide"),
        onchange: set("hide"),
      }),
      " Hide skipped",
    );
  return { rows, controls: h("div.tools", filterBox("Filter plans"), menus, hide) };
}

export async function batchPage(wanted: string): Promise<Page> {
  const batch = await ask<BatchView>(`/batches/${segment(wanted)}`);
  const ref = batch.ref ?? wanted;
  const base = `/batches/${segment(ref)}`;
  if (ref !== wanted) setAddress(base + here().search);
  const { metadata: { source, timestamp, shard, layers, layerGroups = [], seed }, result, runs } = batch;
  const state = stateOf(batch, result.outcome);
  const { rows, controls } = filtered(batch);
  // Data rows alone make a list: each plan has rows of its own.
  const isMatrix = layerGroups.length > 0 && runs.some(({ permutation }) => permutation);
  const countOf = (outcome: string): number => runs.filter((row) => row.outcome === outcome && !row.duplicateOf).length;
  const running = countOf("running");
  const waiting = countOf("waiting");
  const ended = result.totalRuns - running - waiting;
  const counts = {
    passed: result.passedRuns,
    failed: result.failedRuns,
    error: result.errorRuns,
    aborted: batch.live ? 0 : result.abortedRuns,
    skipped: result.skippedRuns,
    quarantined: result.quarantinedRuns,
    running,
    waiting,
  };
  const facts = [
    batch.live ? `${ended} of ${result.totalRuns} runs have ended` : `${result.totalRuns} runs`,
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
      Object.entries(counts).map(([name, count]) => !!count && tile(count, name, toneOf(name))),
    ),
    await tabs("view", [
      !isMatrix && { name: "Runs", draw: () => [controls, list(rows)] },
      isMatrix &&
      {
        name: "By test",
        draw: () => [
          controls,
          matrix(rows),
          quarantined(rows),
          rows.some(isBad) && [h("h3", "Failures"), list(rows.filter(isBad))],
        ],
      },
      isMatrix && { name: "By layers", draw: () => [controls, byLayers()] },
      hasRuns && { name: "Latency", draw: async () => latency(await ask<LatencyRow[]>(`${base}/latency`)) },
      hasRuns && { name: "Coverage", draw: () => coverage(base) },
    ]),
  ];
  return { title: `${state}: ${source}`, crumbs: [[ref, base]], body, live: batch.live };
}
