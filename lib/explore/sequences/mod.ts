/** The way in to exploring: one run that walks a project's graph, and ends with the faults that it confirmed. */
import { claim } from "../../contract/resources/mod.ts";
import { problem } from "../../core/diagnostic.ts";
import { suggestion } from "../../core/suggest.ts";
import { counted, listedUpTo, shorten } from "../../core/text.ts";
import type { ExploreSummary } from "../../report/terminal/explore.ts";
import type { Finding, Verdict } from "../../run/outcome.ts";
import type { Run, RunOptions, RunReport } from "../../run/run.ts";
import { registerSecrets } from "../../suites/graph/engine.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { writeSealed } from "../fuzz/save.ts";
import { Explorer, MOST_UNANSWERED } from "./explorer.ts";
import type { Case } from "./findings/casebook.ts";
import { planOf } from "./findings/plan.ts";
import { type ApiMap, mapApi, oncePerNode, type Selection } from "./map/mod.ts";
import { Lessons } from "./model/lessons.ts";
import { ANONYMOUS, type Played } from "./model/move.ts";
import { censusFor } from "./play/strays.ts";
import { type Budget, Traffic } from "./play/traffic.ts";
import type { Callers } from "./walk/attempt.ts";

export interface ExploreOptions extends Selection, Budget {
  stranger?: string;
  /** How long a read may trail a write. */
  settleMs: number;
  /** The folder for the findings' plans. */
  save?: string;
}

/** The map of what may be called. Throws, before anything is sent, if that is nothing or an option is wrong. */
export async function prepareExploring(workspace: Workspace, options: ExploreOptions): Promise<ApiMap> {
  const { stranger } = options;
  const identities = Object.keys(workspace.target.environment.identities ?? {});
  if (stranger !== undefined && !identities.includes(stranger)) {
    const hint = suggestion(stranger, identities, "identities");
    const advice = "add it under identities in the environment file";
    throw problem("unknown-identity", `--stranger: the environment has no identity "${stranger}"${hint}`, { advice });
  }
  const map = await mapApi(workspace, options);
  if (map.chosen.length === 0) {
    const reasons = listedUpTo(map.leftOut.map(({ operation, reason }) => `${operation} (${reason})`), 5);
    throw problem("nothing-to-explore", `no operation can be called${reasons && `: ${reasons}`}`);
  }
  await workspace.contracts.prepare([...map.usable].map(({ node }) => node), []);
  return map;
}

function lineOf({ move, reply }: Played): string {
  const as = move.as === ANONYMOUS ? " with no credential" : move.as ? ` as ${move.as}` : "";
  const statuses = [reply, ...reply.others ?? []].map(({ status }) => status ?? "no answer").join(", ");
  const pages = reply.pages.length > 1 ? ` (${reply.pages.length} pages)` : "";
  return `${move.endpoint.name}: ${shorten(reply.requestLine, 120)}${as} -> ${statuses}${pages}`;
}

/** `taken` has the ids of the earlier findings, which also name their plans' files. */
function findingOf({ ground }: Explorer, found: Case, save: string | undefined, taken: Set<string>): Finding {
  const { sighting, firstLength, like } = found;
  const { violation: { check, target, sentence, got }, played } = sighting;
  const pace = { lagMs: ground.lessons.lagMs, wasThrottled: ground.traffic.wasThrottled };
  const calls = [...new Set(played.map(({ move }) => move.endpoint.name))].filter((name) => name !== target.name);
  const oddInputs = played.flatMap(({ move }) => move.odd?.input ?? []);
  const caseId = claim(taken, [check, target.name, ...calls.slice(-1), ...oddInputs].join("--"));
  return {
    finding: check,
    fails: true,
    target: target.name,
    stepId: played[played.length - 1].reply.stepId,
    caseId,
    sent: played.map(({ move }) => move.endpoint.name).join(", "),
    got,
    cases: [...like].sort(),
    shrunk: firstLength > played.length ? `from ${firstLength} steps to ${played.length}` : undefined,
    explanation: sentence,
    sequence: played.map(lineOf),
    savedPlan: save && writeSealed(save, caseId, planOf(sighting, pace), "aat explore --save"),
  };
}

/** Why finding nothing would prove nothing, if that is so. */
function whyInconclusive({ ground: { map, lessons, traffic }, callers }: Explorer): string | undefined {
  if (traffic.unanswered >= MOST_UNANSWERED) return "the server stopped answering, or refused every request with a 429";
  const writes = map.chosen.filter(({ role }) => role === "create" || role === "update" || role === "delete");
  const telling = writes.length > 0 ? writes : map.chosen;
  const reached = telling.filter((one) => lessons.of(one).accepted > 0);
  if (reached.length === 0) {
    const called = [...map.usable].filter((one) => lessons.of(one).calls > 0);
    const answers = called.map((one) => `${one.name} got ${lessons.of(one).lastStatus ?? "no answer"}`);
    const what = writes.length > 0 ? "nothing could be created" : "no call succeeded";
    return `${what}: ${listedUpTo(answers, 5) || "the budget allows no request"}`;
  }
  const { calls, unauthorized } = lessons.stranger;
  if (callers.stranger && calls === 0) return `the run ended before any call as ${callers.stranger}`;
  return calls > 0 && calls === unauthorized ? `every call as ${callers.stranger} got a 401` : undefined;
}

function summaryOf(explorer: Explorer): ExploreSummary {
  const { ground: { map, lessons, traffic }, casebook, held, sequences } = explorer;
  const chosen = oncePerNode(map.chosen);
  const unreached = chosen.filter((one) => lessons.of(one).accepted === 0).map((one) => {
    const { calls, lastStatus } = lessons.of(one);
    return { operation: one.name, reason: calls > 0 ? `it got ${lastStatus ?? "no answer"}` : "it was never called" };
  });
  const barred = oncePerNode(map.chosen.filter((one) => lessons.of(one).barred)).map(({ name }) => name);
  const note = (
    items: string[],
    what: string,
  ): string[] => (items.length > 0 ? [`${what}: ${listedUpTo(items.sort(), 6)}`] : []);
  const unconfirmed = [...casebook.unconfirmed].filter(([, { mayBeLag }]) => !mayBeLag || lessons.lagMs === 0);
  const notes = [
    ...note(
      [...lessons.unlistedRefusals],
      `the description does not list ${counted(lessons.unlistedRefusals.size, "refusal")}`,
    ),
    ...note([...new Set([...held.values()].map(({ violation }) => violation.target.name))], "taken to be public"),
    ...note(unconfirmed.map(([key]) => key), "seen, but not confirmed"),
    ...note(barred, "no longer called, since they left something that no cleanup removed"),
  ];
  return { requests: traffic.count, sequences, operations: chosen.length, unreached, leftOut: map.leftOut, notes };
}

export async function explore(
  workspace: Workspace,
  map: ApiMap,
  options: ExploreOptions,
  newRun: (options: Pick<RunOptions, "send">) => Run,
): Promise<{ report: RunReport; summary: ExploreSummary; faults: unknown[] }> {
  const { target, contracts, settings } = workspace;
  const traffic = new Traffic(options);
  const run = newRun({ send: traffic.send });
  const auths = map.chosen.map(({ name }) => target.authFor(target.route(name), undefined));
  const hasCredential = auths.some((auth) => auth && auth.type !== "none") ||
    map.chosen.some(({ operation }) => operation?.securityRequirements.length);
  const callers: Callers = { hasCredential, stranger: options.stranger };
  const ground = { workspace, run, map, lessons: new Lessons(), traffic, census: await censusFor(workspace, map) };
  const explorer = new Explorer(ground, callers, options.settleMs);
  registerSecrets(run.secrets, target, map.outline);
  const description = {
    language: "aat",
    planName: "explore",
    environment: target.environment.name || undefined,
    oasValidation: contracts.mode,
    invocation: settings,
  } as const;
  const report = await run.perform(description, async (): Promise<Verdict> => {
    // After an interrupt it still reports what it has confirmed.
    await explorer.explore().catch((thrown) => {
      if (!run.signal.aborted) throw thrown;
    });
    const taken = new Set<string>();
    const findings = explorer.casebook.grouped().map((one) => findingOf(explorer, one, options.save, taken));
    if (findings.length > 0) return { outcome: "failed", error: counted(findings.length, "finding"), findings };
    const reason = whyInconclusive(explorer);
    return reason ? { outcome: "error", error: reason, errorCode: "inconclusive" } : { outcome: "passed" };
  });
  return { report, summary: summaryOf(explorer), faults: report.faults };
}
