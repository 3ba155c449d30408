/** A run: its verdict, then its steps on a timeline beside the chosen one, which at first is the one that failed. */
import type { RunView, StepRow } from "../views/run.ts";
import { json } from "./code.ts";
import { type Child, el, h } from "./dom.ts";
import { bar, coverage, latency } from "./figures.ts";
import { filterBox, searchable } from "./filter.ts";
import { findings } from "./findings.ts";
import { flowPicture } from "./flow.ts";
import { status } from "./message.ts";
import {
  badge,
  empty,
  heading,
  mark,
  type Page,
  section,
  shelfActions,
  stateOf,
  tabs,
  toneOf,
  took,
  when,
} from "./parts.ts";
import { ask, go, here, href, isReport, link, segment, setAddress } from "./source.ts";
import { stepPane } from "./step.ts";

interface OpenRun {
  /** The address of its page. */
  base: string;
  run: RunView;
  timeline?: HTMLElement;
}

/** Moving between steps keeps the run and its timeline, so that it is as quick with a thousand steps as with five. */
let kept: OpenRun | undefined;

export function forgetRun(): void {
  kept = undefined;
}

/** Each step, and then the steps that it holds. */
function parentsFirst(steps: StepRow[]): StepRow[] {
  const ids = new Set(steps.map(({ stepId }) => stepId));
  const byParent = Map.groupBy(
    steps,
    ({ parent = "", phase }) => (ids.has(parent) && phase !== "cleanup" ? parent : undefined),
  );
  const under = (parent?: string): StepRow[] =>
    (byParent.get(parent) ?? []).flatMap((step) => [step, ...under(step.stepId)]);
  return under(undefined);
}

function timeline({ steps, metadata, result, cleanupSkipped = [] }: RunView, base: string): HTMLElement {
  const offset = (step: StepRow): number =>
    Math.max(0, Date.parse(step.startTime) - Date.parse(metadata.timestamp)) || 0;
  const length = steps.reduce(
    (end, step) => Math.max(end, offset(step) + step.durationMs),
    Math.max(1, result.durationMs),
  );
  const depths = new Map<string | undefined, number>([[undefined, -1]]);
  const ordered = steps.toSorted((a, b) =>
    Number(a.phase === "cleanup") - Number(b.phase === "cleanup") || offset(a) - offset(b)
  );
  const rows = parentsFirst(ordered).map((step, at, all) => {
    const { stepId, node, state, phase, notes } = step;
    const depth = (depths.get(step.parent) ?? 0) + 1;
    const tone = toneOf(state);
    depths.set(stepId, depth);
    const name = el(
      "span.name",
      { style: depth > 0 && `padding-left:${depth}em`, title: stepId },
      stepId,
      node !== stepId && h("span.dim", ` ${node}`),
    );
    const row = link(
      `a.row.step.${tone}`,
      `${base}/steps/${segment(stepId)}`,
      [mark(state), name, h("span.notes", notes.map((note) => badge(note))), status(step.status, step.grpcCode, tone)],
      [
        h("span.track", bar(offset(step) / length, step.durationMs / length, tone)),
        h("span.time", took(step.durationMs)),
      ],
    );
    row.dataset.step = stepId;
    row.dataset.focus = `step ${stepId}`;
    return [
      phase !== (all[at - 1]?.phase ?? "main") && h("h3", phase),
      searchable(row, stepId, node, state, step.status, notes),
    ];
  });
  const skips = cleanupSkipped.map(({ node, cleanupFor, releasedBy, when }) =>
    h(
      "div.row.dim",
      mark("skipped"),
      h("span.name", `${node} for ${cleanupFor}: ${releasedBy ? `released by ${releasedBy}` : `${when} is false`}`),
    )
  );
  return h(
    "div.timeline",
    filterBox("Filter steps"),
    el("div.rows", { "data-replace": true, "data-scroll": "steps" }, rows, skips),
  );
}

async function stepsPanel(open: OpenRun, wanted: string | undefined): Promise<Child> {
  const { base, run, run: { steps } } = open;
  if (steps.length === 0) return empty(run.live ? "Waiting for the first step…" : "No step ran.");
  const id = wanted ?? run.opensOn ?? steps[0].stepId;
  open.timeline ??= timeline(run, base);
  const list = open.timeline;
  const pane = await stepPane(run, base, id).catch((thrown) => empty(thrown.message));
  const tab = here().searchParams.get("tab");
  for (const row of list.querySelectorAll<HTMLElement>("a.step")) {
    row.ariaCurrent = row.dataset.step === id ? "true" : null;
    const to = row.dataset.to?.split("?")[0] + (tab ? `?tab=${segment(tab)}` : "");
    if (to === row.dataset.to) continue;
    row.dataset.to = to;
    row.setAttribute("href", href(to));
  }
  return h("div.split", list, h("article.card", pane));
}

function baseOf(ref: string, attempt: string | undefined): string {
  return `/runs/${segment(ref)}${attempt ? `/attempts/${attempt}` : ""}`;
}

export async function runPage(wanted: string, attempt: string | undefined, step: string | undefined): Promise<Page> {
  const asked = baseOf(wanted, attempt);
  if (kept?.base !== asked || kept.run.live) {
    const run = await ask<RunView>(asked);
    if (!run.steps) {
      // What began last is a batch that has no run to show.
      go(`/batches/${segment(run.ref ?? wanted)}`, true);
      return { title: "", body: "" };
    }
    kept = { base: baseOf(run.ref ?? wanted, attempt), run };
  }
  const open = kept;
  const { base } = open;
  const ref = open.run.ref ?? wanted;
  const home = baseOf(ref, undefined);
  // `latest`, and the id of a run that has been saved, give way to the run's own address.
  if (base !== asked) setAddress(base + (step ? `/steps/${segment(step)}` : "") + here().search);
  const { run, run: { metadata, summary, result, attempts = [] } } = open;
  const state = stateOf(run, result.outcome);
  const title = metadata.planName || metadata.runId;
  const facts = [
    `${summary.passedCount}/${run.unfinished ? metadata.plannedSteps ?? summary.stepCount : summary.stepCount} steps`,
    took(result.durationMs),
    when(metadata.timestamp),
    metadata.row && `row ${metadata.row}`,
    metadata.environment && `env ${metadata.environment}`,
    metadata.layers && `layers ${metadata.layers.join(", ")}`,
    result.seed && `seed ${result.seed}`,
    attempts.length > 0 &&
    ["attempts ", attempts.map((n) => [link("a", `${home}/attempts/${n}`, n), " "]), link("a", home, "last")],
  ];
  const { plan } = run;
  const views = await tabs("view", [
    { name: "Steps", note: run.steps.length, draw: () => stepsPanel(open, step) },
    (summary.fuzz || result.findings) &&
    { name: "Findings", note: result.findings?.length, draw: () => findings(run, base) },
    run.flow.length && { name: "Data flow", draw: () => flowPicture(run, base) },
    run.latency.length && { name: "Latency", draw: () => latency(run.latency) },
    { name: "Coverage", draw: () => coverage(base) },
    {
      name: "About",
      draw: () => [
        section("Inputs", result.inputs && json(result.inputs)),
        section("Outputs", result.outputs && json(result.outputs)),
        section("Plan", plan && json(plan)),
        section("Run", json(metadata)),
      ],
    },
  ], !step && result.findings?.length ? "Findings" : "Steps");
  const crumbs: Page["crumbs"] = run.batch ? [[run.batch, `/batches/${segment(run.batch)}`]] : [];
  const actions = h(
    "div.actions",
    !isReport && metadata.planName && link("a.button", `/plans/${segment(metadata.planName)}`, "History"),
    shelfActions("runs", run, Boolean(run.batch)),
  );
  const remarks = [
    result.skipReason && `Skipped: ${result.skipReason}`,
    result.outcome === "passed" && (metadata.attempt ?? 1) > 1 && `It passed only on attempt ${metadata.attempt}.`,
    ...run.cautions,
    ...(result.leftovers ?? []).map(({ reason }) => `May remain: ${reason}`),
  ].filter(Boolean);
  const body = [
    heading(state, title, facts, actions),
    !run.live && result.error && h(`p.callout.${toneOf(state)}`, result.error),
    remarks.length > 0 && h("div.callout.warn", remarks.map((remark) => h("p", remark))),
    views,
  ];
  return { title: `${state}: ${title}`, crumbs: [...crumbs, [ref, home]], body, live: run.live };
}
