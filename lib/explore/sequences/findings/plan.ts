/** Writes a finding as an ordinary plan, which fails until the API is mended. */
import { accessor } from "../../../author/draft/model.ts";
import { camelCase, claim } from "../../../contract/resources/mod.ts";
import { formatDuration } from "../../../core/duration.ts";
import { isObject } from "../../../core/json.ts";
import { toYaml } from "../../../core/yaml/write.ts";
import type { BoundSource } from "../../../suites/graph/engine.ts";
import { isRead, splitReference } from "../../../suites/graph/project/mod.ts";
import { ANY_BUT_5XX, type Expectation } from "../checks/violation.ts";
import type { Endpoint } from "../map/endpoint.ts";
import { pagingOf } from "../map/paging.ts";
import { isAbsent, isAccepted, type Move, type Played, type Recalled, sourcesOf } from "../model/move.ts";
import { isQueued, QUEUED_MS } from "../model/move.ts";
import type { Sighting } from "../play/sequence.ts";

/** What the run saw of the server's pace. */
export interface Pace {
  lagMs: number;
  wasThrottled: boolean;
}

interface StepDraft {
  id?: string;
  node?: string;
  values?: Record<string, unknown>;
  save?: Record<string, string>;
  check?: string[];
  [key: string]: unknown;
}

function statusCheck(statuses: readonly number[]): string {
  return statuses.length === 1 ? `status == ${statuses[0]}` : `status in [${statuses.join(", ")}]`;
}

/** A step before the last only sets the scene, and may go another way on a mended server. */
function sceneChecks({ move, reply }: Played, { causes }: Sighting["violation"], check: string): string[] {
  const isAccused = causes.includes(move) && /stranger|parent/.test(check) && move.endpoint.role !== "create";
  if ((reply.status ?? 0) >= 500) return [statusCheck([...ANY_BUT_5XX, reply.status ?? 500])];
  if (isAccepted(reply)) return move.as !== undefined || move.odd || isAccused ? [statusCheck(ANY_BUT_5XX)] : [];
  return [statusCheck(isAbsent(reply) ? [404, 410] : [reply.status ?? 400])];
}

function writtenValues(move: Move, before: readonly Played[], ids: ReadonlyMap<string, string>): StepDraft["values"] {
  const renamed = (reference: string): string => reference.replace(/^[^.]+/, (id) => ids.get(id) ?? id);
  const sources = sourcesOf(move);
  const values: Record<string, unknown> = {};
  for (const { name, default: usual } of move.endpoint.inputs) {
    const source: BoundSource | undefined = sources[name];
    const nearest = before.findLast((one) => one.move.endpoint.name === splitReference(usual?.from ?? "")[0]);
    const isUsualKey = usual?.from && source?.from === `${nearest?.move.id}.${splitReference(usual.from)[1]}`;
    if (source?.inherited || isUsualKey || (!source && !usual)) continue;
    if (!source) values[name] = {};
    else if (source.from) values[name] = { from: renamed(source.from), select: source.select };
    else if (source.fromInput) values[name] = { fromInput: renamed(source.fromInput) };
    else values[name] = source.raw || isObject(source.value) ? source : source.value;
  }
  return values;
}

function undoValues(move: Move, undo: Endpoint, ids: ReadonlyMap<string, string>): StepDraft["values"] {
  return writtenValues({ ...move, endpoint: undo, values: {} }, [], ids);
}

/** Makes a step read every page, and gather what it saves. `counted` is the one that has an entry for each item. */
function readAllPages(step: StepDraft, { move, reply }: Played, saves: Record<string, string>, counted: string): void {
  const paging = pagingOf(move.endpoint);
  step.save = { ...step.save, ...saves };
  if (!paging) return;
  const { style, position: { name }, first, size } = paging;
  const asked = size && reply.inputs[size.name];
  const stride = style === "page" ? 1 : asked ?? `size(${counted})`;
  const byNumber = `size(${counted}) >= ${asked ?? 1} ? ${accessor("inputs", [name])} + ${stride} : null`;
  const position = style === "cursor" ? reply.nextCursor : byNumber;
  const next = position && reply.hasMore ? `status == 200 && ${reply.hasMore} ? (${position}) : null` : position;
  if (style !== "cursor") step.values = { ...step.values, [name]: first };
  if (next) step.repeat = { next: { [name]: next }, collect: Object.keys(saves), max: 200 };
}

/** Every copy gets the same made-up values, from the plan's `vars`. */
function sendAtOnce(step: StepDraft, { values, copies = 1 }: Move, vars: Record<string, unknown>): void {
  for (const [name, { value }] of Object.entries(values)) {
    if (!JSON.stringify(value ?? null).includes("{{")) continue;
    vars[camelCase(name)] = value;
    step.values = { ...step.values, [name]: `{{vars.${camelCase(name)}}}` };
  }
  step.each = Array.from({ length: copies }, (_, index) => index + 1);
  step.parallel = true;
}

function expecting(step: StepDraft, last: Played, { statuses, check = [], fitsSchema, gathers }: Expectation): void {
  const { pages } = last.reply;
  const items = accessor("body", pages.at(0)?.keys ?? []);
  // A step's own check sees only the last page.
  const isOfEachPage = !gathers && check.length > 0 && pages.length > 1;
  const checks = isOfEachPage ? ["outputs.pageIsRight.all(isRight, isRight)"] : check;
  step.check = [statuses ? statusCheck(statuses) : "status < 300", ...checks];
  if (fitsSchema) step.assertions = [{ type: "schema" }];
  if (gathers) readAllPages(step, last, { keys: `${items}.map(item, ${gathers})` }, "keys");
  if (isOfEachPage) {
    const pageIsRight = `[${check.map((one) => `(${one})`).join(" && ")}]`;
    readAllPages(step, last, { listed: `status == 200 ? ${items} : []`, pageIsRight }, "listed");
  }
}

export function planOf({ violation, played }: Sighting, { lagMs, wasThrottled }: Pace): string {
  const taken = new Set<string>();
  const ids = new Map(played.map(({ move }) => [move.id, claim(taken, move.endpoint.name.replace(/\W/g, "_"))]));
  const vars: Record<string, unknown> = {};
  const steps = played.map((one, index): StepDraft => {
    const { id, endpoint, as } = one.move;
    const step: StepDraft = {
      id: ids.get(id) === endpoint.name ? undefined : ids.get(id),
      node: endpoint.name,
      as,
      values: writtenValues(one.move, played.slice(0, index), ids),
      retry: wasThrottled ? { max: 5, on: ["429"] } : undefined,
      check: sceneChecks(one, violation, violation.check),
    };
    if (endpoint.undo) step.cleanup = { node: endpoint.undo.name, values: undoValues(one.move, endpoint.undo, ids) };
    if (one.move.copies) sendAtOnce(step, one.move, vars);
    return step;
  });
  const recall = ({ move, name, expression }: Recalled): string => {
    const isOutput = expression === `outputs.${name}`;
    const output = isOutput ? name : camelCase(name);
    const step = steps[played.findIndex((one) => one.move.id === move)];
    if (!isOutput) step.save = { ...step.save, [output]: expression };
    return `${ids.get(move)}.${output}`;
  };
  const last = played[played.length - 1];
  const lastStep = steps[steps.length - 1];
  const expectation = violation.expect(recall);
  expecting(lastStep, last, expectation);
  const { afterwards } = expectation;
  if (afterwards) {
    lastStep.save = afterwards.save;
    steps.push({ id: "count", wait: "1ms", check: [afterwards.check(ids.get(last.move.id) ?? "")] });
  }
  const written = steps.flatMap(({ id, node, as, values = {}, check = [], ...rest }, index) => {
    const step = {
      ...{ id, node, as },
      values: Object.keys(values).length > 0 ? values : undefined,
      ...rest,
      check: check.length > 1 ? check : check.at(0),
    };
    const previous = index > 0 ? played.at(index - 1) : undefined;
    const behindMs = previous && isQueued(previous) ? Math.max(lagMs, QUEUED_MS) : lagMs;
    const isBehind = behindMs > 0 && previous && !isRead(previous.move.endpoint.method);
    return isBehind ? [{ wait: formatDuration(2 * behindMs) }, step] : [step];
  });
  return toYaml({
    intent: { description: violation.sentence },
    tags: ["explore", violation.check],
    vars: Object.keys(vars).length > 0 ? vars : undefined,
    steps: written,
  });
}
