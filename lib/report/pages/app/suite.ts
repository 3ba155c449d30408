/** The pages of a SpecTest suite: its scenarios and coverage, the forms that run and update it, and a job. */
import type { PreviewView, SuiteJob, SuiteView } from "../views/suite.ts";
import { type Child, el, fill, h } from "./dom.ts";
import { badge, button, empty, heading, type Page, table, tabs, when } from "./parts.ts";
import { ask, go, link, segment } from "./source.ts";

function field(label: string, name: string, placeholder: string): HTMLElement {
  return h("p", h("label", `${label} `, el("input", { name, placeholder, size: 48 })));
}

function tick(label: string, name: string): HTMLElement {
  return h("p", h("label", el("input", { name, type: "checkbox" }), ` ${label}`));
}

function formOf(...fields: Child[]): HTMLFormElement {
  return el("form", { onsubmit: (event: Event) => event.preventDefault() }, fields) as HTMLFormElement;
}

function queryOf(form: HTMLFormElement): URLSearchParams {
  return new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

async function startJob(kind: "runs" | "updates", form: HTMLFormElement): Promise<void> {
  const { id } = await ask<SuiteJob>(`/suite/${kind}?${queryOf(form)}`, { method: "POST" });
  go(`/suite/jobs/${segment(id)}`);
}

function runForm(servers: readonly string[]): Child {
  const form = formOf(
    field("Targets", "targets", servers.map((alias) => `${alias}=URL`).join(", ")),
    tick("Only the scenarios of the latest update", "changed"),
    tick("Give each failure a cause", "triage"),
  );
  return [form, button("Start the run", () => startJob("runs", form))];
}

function previewOf(
  { diff: { requirements_changed: hasNewRequirements, ...diff }, planned_actions }: PreviewView,
): Child {
  const changes = Object.entries(diff).flatMap(([kind, keys]) => keys.map((key) => [kind, key]));
  if (hasNewRequirements) changes.push(["changed", "the requirements"]);
  if (changes.length + planned_actions.length === 0) return empty("The suite is up to date.");
  return [table(["Change", "Operation"], changes), table(["The update would"], planned_actions.map((one) => [one]))];
}

function updateForm(servers: readonly string[]): Child {
  const form = formOf(
    field("Descriptions", "apis", servers.map((alias) => `${alias}=openapi.yaml`).join(", ")),
    field("Requirements", "requirements", "a Markdown file, if the suite has one"),
  );
  const result = h("div");
  const preview = async () => fill(result, previewOf(await ask<PreviewView>(`/suite/preview?${queryOf(form)}`)));
  return [form, h("p", button("Preview", preview), " ", button("Apply", () => startJob("updates", form))), result];
}

export async function suitePage(): Promise<Page> {
  const { scenarios, coverage, servers } = await ask<SuiteView>("/suite");
  const scenarioRows = scenarios.map(({ id, name, steps, skip }) => [
    link("a", `/plans/${segment(id)}`, id),
    [name, skip && badge(`skipped: ${skip}`)],
    steps,
  ]);
  const coverageRows = coverage.map((
    { operation, callers },
  ) => [operation, callers.join(", ") || badge("not tested", "warn")]);
  const tested = coverage.filter(({ callers }) => callers.length > 0);
  const panels = await tabs("view", [
    { name: "Scenarios", note: scenarios.length, draw: () => table(["History of", "Name", "Steps#"], scenarioRows) },
    {
      name: "Coverage",
      note: `${tested.length}/${coverage.length}`,
      draw: () => table(["Operation", "Called by"], coverageRows),
    },
    { name: "Run", draw: () => runForm(servers) },
    { name: "Update", draw: () => updateForm(servers) },
  ]);
  return { title: "Suite", crumbs: [["Suite", "/suite"]], body: [h("h1", "Suite"), panels] };
}

const STATES = { queued: "waiting", running: "running", succeeded: "passed", failed: "failed", cancelled: "aborted" };

export async function jobPage(id: string): Promise<Page> {
  const path = `/suite/jobs/${segment(id)}`;
  const { kind, status, started_at: startedAt, finished_at: finishedAt, events, result, error } = await ask<SuiteJob>(
    path,
  );
  const { batch_id: batch }: { batch_id?: string } = result ?? {};
  const title = kind === "run" ? "Run of the suite" : "Update of the suite";
  const actions = h(
    "div.actions",
    batch && link("a.button", `/batches/${segment(batch)}`, "Steps and triage"),
    !finishedAt && button("Cancel", () => ask(path, { method: "DELETE" })),
  );
  const body = [
    heading(STATES[status], title, [when(startedAt)], actions),
    error && h("p.callout.bad", error.message),
    events.length > 0 && table(["", ""], events.map(({ at, message }) => [when(at), message])),
  ];
  return { title, crumbs: [["Suite", "/suite"], [id, path]], body, live: !finishedAt };
}
