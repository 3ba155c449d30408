/** One step: why it failed, if it did, and then a tab for each thing that is known of it. */
import type { Check, Iteration, Resolution } from "../../../run/record.ts";
import type { RunView } from "../views/run.ts";
import type { Shown, StepView } from "../views/step.ts";
import { folded, json, place, value } from "./code.ts";
import { type Child, h } from "./dom.ts";
import { evidence, request, response, status, visualizer } from "./message.ts";
import { badge, copyButton, mark, pairs, section, stepLink, table, tabs, toneOf, took } from "./parts.ts";
import { ask, href, segment } from "./source.ts";
import { messages, streamSteps } from "./stream.ts";

function check({ type, message, expected, actual, source }: Check): Child {
  // A message of several lines has both sides in it already.
  const sides = !message.includes("\n") && pairs([["expected", value(expected)], ["got", value(actual)]]);
  return [h("p", h("b", `${type}: `), message), sides, source && place(source)];
}

function checkMark({ skipped, passed }: Check): Child {
  if (skipped) return mark("skipped");
  return mark(passed ? "passed" : "failed");
}

function verdict(step: StepView, tone: string): Child {
  const { triage, knownIssue, warnings = [], skipped, fuzz } = step;
  const checks = step.validation?.results.filter(({ passed }) => !passed) ?? [];
  const reason = step.error ??
    (checks.every(({ type }) => type === "until") || step.responseBodyError ? step.failure : undefined);
  const where = step.source && !checks.some(({ source }) => source) && place(step.source);
  const notes = [
    knownIssue?.applied && `Known issue until ${knownIssue.until}: ${knownIssue.reason} ${knownIssue.url ?? ""}`,
    knownIssue?.resolved && "This step passes, so its knownIssue can be deleted.",
    skipped && `Skipped: ${skipped}`,
    step.whenError && `It ran because its "when" could not be evaluated: ${step.whenError}`,
    ...warnings,
  ].filter(Boolean);
  return [
    fuzz?.finding &&
    h(`div.callout.${fuzz.fails ? "bad" : "warn"}`, h("b", fuzz.finding), ` with ${fuzz.input} = `, value(fuzz.value)),
    !step.passed && !fuzz?.finding &&
    h(`div.callout.${tone}`, reason && h("p", h("b", reason)), checks.map(check), where),
    triage && h(
      "div.callout.busy",
      h("p", badge(triage.classification, "busy"), " ", h("b", triage.rootCause)),
      h("ul", triage.evidence.map((fact) => h("li", fact))),
      h("p", `Fix: ${triage.suggestedFix} `, h("span.dim", `(triage by ${triage.by})`)),
    ),
    notes.length > 0 && h("div.callout.warn", notes.map((note) => h("p", note))),
  ];
}

function origin(one: Resolution, base: string): Child {
  const { source, layer, fromStep, fromOutput, fromInput, expression, poolIndex, poolSize, constraint, error } = one;
  const pool = poolSize !== undefined && `pick ${(poolIndex ?? 0) + 1} of ${poolSize}`;
  const from = fromStep && stepLink(base, fromStep, `${fromStep}.${fromOutput ?? fromInput ?? ""}`);
  return [
    badge(source),
    ...[layer && `layer ${layer}`, from, expression && h("code", expression), pool, constraint, error].map((part) =>
      part && [" ", part]
    ),
  ];
}

/** Tries or polls, each of which opens to show its request and its response. */
function exchanges(list: Shown<Iteration>[]): Child {
  return list.map((exchange, at) => {
    const { status: code, grpcCode } = exchange.response ?? {};
    const { attempts, reason } = exchange;
    const summary = [
      `${at + 1}  `,
      status(code, grpcCode, code !== undefined && code < 400 && !reason ? "good" : "bad"),
      ` ${exchange.error ?? exchange.request?.url ?? ""} `,
      h("span.dim", took(exchange.durationMs)),
      attempts && [" ", badge(`${attempts.length} tries`, "warn")],
      reason && h("small.reason", `Tried again: ${reason}`),
    ];
    return folded(summary, () => (attempts ? exchanges(attempts) : [request(exchange), response(exchange)]));
  });
}

function firstTab({ evidence, response, via }: StepView): string {
  if (evidence?.length) return "Evidence";
  if (via) return "Messages";
  return response?.stream ? "Stream" : "Response";
}

function contract({ operationId, skipReason, ...sides }: NonNullable<StepView["oasValidation"]>): Child {
  const rows = (["request", "response"] as const).flatMap((side): Child[][] => {
    const { errors = [], skipped, skipReason: why } = sides[side] ?? { skipped: true };
    if (errors.length === 0) {
      return [[mark(skipped ? "skipped" : "passed"), side, "", skipped ? why ?? "not validated" : "valid"]];
    }
    return errors.map(({ path, message }) => [mark("failed"), side, h("code", path), message]);
  });
  return [h("p.line", operationId, " ", skipReason), table(["", "Side", "Path", "Finding"], rows)];
}

export async function stepPane(run: RunView, base: string, id: string): Promise<Child> {
  const address = `${base}/steps/${segment(id)}`;
  const step = await ask<StepView>(address);
  const row = run.steps.find(({ stepId }) => stepId === id);
  const { outputs, inputs, resolutions, selections, validation, attempts, iterations, oasValidation: oas, fuzz } = step;
  const { curl } = step;
  const state = row?.state ?? "passed";
  const checks = validation?.results ?? [];
  const readers = (name: string) =>
    [...new Set(run.flow.filter(({ from, output }) => from === id && output === name).map(({ to }) => to))].map((
      to,
    ) => [stepLink(base, to), " "]);
  const errors = {
    error: step.error,
    code: step.errorCode,
    classification: step.errorClassification,
    inBody: step.responseBodyError,
    expectFailure: step.expectFailure,
  };
  const list = (data: object): Child => pairs(Object.entries(data).map(([name, one]) => [name, value(one)]));
  const about = [
    step.node !== id && step.node,
    step.description,
    took(step.durationMs),
    step.cleanupFor && ["for ", stepLink(base, step.cleanupFor)],
  ];
  const title = h(
    "div.heading",
    h(
      "div",
      h("h2", mark(state), h("span", id), status(step.response?.status, step.response?.grpcCode, toneOf(state))),
      h("p.facts", about.filter(Boolean).map((fact) => h("span", fact))),
    ),
    h(
      "div.actions",
      curl && copyButton(step.request?.protocol ? "Copy as grpcurl" : "Copy as cURL", () => curl, "c"),
      copyButton("Copy link", () => new URL(href(address), location.href).href, "y"),
    ),
  );
  return [
    title,
    verdict(step, toneOf(state)),
    await tabs("tab", [
      step.request && { name: "Request", draw: () => request(step, address) },
      step.response && { name: "Response", draw: () => response(step, address) },
      step.response?.stream && { name: "Stream", draw: () => streamSteps(run, step, base) },
      (step.via || step.messages) && { name: "Messages", note: step.messageCount, draw: () => messages(step, base) },
      step.evidence?.length &&
      { name: "Evidence", note: step.evidence.length, draw: () => step.evidence?.map((one) => evidence(one, base)) },
      outputs && Object.keys(outputs).length && {
        name: "Outputs",
        draw: () =>
          table(
            ["Output", "Value", "Read by"],
            Object.entries(outputs).map(([name, one]) => [name, value(one), readers(name)]),
          ),
      },
      step.transformScript &&
      { name: "Lua", draw: () => [json(outputs), section("Script", h("pre.code", step.transformScript))] },
      checks.length && {
        name: "Checks",
        note: `${checks.filter(({ passed }) => passed).length}/${checks.length}`,
        draw: () =>
          table(
            [],
            checks.map((one) => [checkMark(one), one.type, h("span.lines", one.message)]),
          ),
      },
      resolutions?.length
        ? {
          name: "Inputs",
          draw: () =>
            table(
              ["Input", "Value", "From"],
              resolutions.map((one) => [one.inputName, value(one.finalValue), origin(one, base)]),
            ),
        }
        : inputs && Object.keys(inputs).length && { name: "Inputs", draw: () => list(inputs) },
      selections?.length &&
      { name: "Selections", draw: () => selections.map(({ inputName, ...rest }) => section(inputName, list(rest))) },
      attempts?.length && { name: "Tries", note: attempts.length, draw: () => exchanges(attempts) },
      iterations?.length &&
      {
        name: "Requests",
        note: iterations.length,
        draw: () => [exchanges(iterations), h("p.dim", `Stopped by: ${step.repeatStop}`)],
      },
      oas && { name: "OpenAPI", draw: () => contract(oas) },
      fuzz && { name: "Fuzz", draw: () => list(fuzz) },
      Object.values(errors).some(Boolean) && { name: "Errors", draw: () => list(errors) },
      step.details && { name: "Details", draw: () => json(step.details) },
      step.planStep && { name: "Plan", draw: () => [step.source && place(step.source), json(step.planStep)] },
      step.instantiatedStep && { name: "As run", draw: () => json(step.instantiatedStep) },
      ...step.visualizers.map(({ id, name }) => ({ name, draw: () => visualizer(id, step, address) })),
    ], firstTab(step)),
  ];
}
