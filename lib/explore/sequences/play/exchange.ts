/** Sends a move through the engine, and reads its answer. A list is read over as many pages as it takes. */
import { pageOf } from "../../../contract/resources/mod.ts";
import { jsonEquals } from "../../../core/decimal.ts";
import type { JsonObject } from "../../../core/json.ts";
import { checkContract, type Flow, type PlannedStep, rawInputs, send } from "../../../suites/graph/engine.ts";
import type { StepScope } from "../../../suites/graph/engine.ts";
import type { Response } from "../../../transport/message.ts";
import { breachesOf } from "../../fuzz/judge.ts";
import { pagingOf } from "../map/paging.ts";
import { isAccepted, isRefused, type Move, type Reply } from "../model/move.ts";
import { moreFlag, nextCursor } from "./cursor.ts";

const MOST_PAGES = 12;
const NEVER_SENT = ["unsendable", "auth-failed", "response-too-large"];

export interface Exchange {
  flow: Flow;
  scope: StepScope;
  planned: PlannedStep;
  move: Move;
  /** The API should not take it, so it is not trusted to have removed anything. */
  isIntrusion: boolean;
  /** Whether another page should be read. */
  wantsMore(reply: Reply): boolean;
}

async function sendOnce(exchange: Exchange, inputs: JsonObject): Promise<{ reply: Reply; response?: Response }> {
  const { flow, scope, scope: { step }, planned, planned: { node }, isIntrusion } = exchange;
  const caller = flow.callerOf(planned, scope);
  const answer = await send(flow, scope, { node, inputs, caller, raw: rawInputs(planned), isRefusal: isIntrusion });
  const { response, problem, outputs, bodyError } = answer;
  await checkContract(flow, step, node, answer, { isLenient: true });
  const { stepId, request, oasValidation } = step.record;
  const breaches = breachesOf(step.record).filter(({ side, key }) =>
    side === "response" && key !== "response unchecked"
  );
  // Many requests break the description on purpose.
  if (oasValidation) oasValidation.request = undefined;
  step.record.outputs = outputs;
  const url = URL.parse(request?.url ?? "");
  // A redirect, as to a login page, does not say that the request itself was accepted.
  const status = response && answer.isOwn === false ? 303 : answer.status;
  const page = response && pageOf(response.body?.json);
  const reply: Reply = {
    stepId,
    status: bodyError && (status ?? 0) < 400 ? 400 : status,
    failure: problem?.message,
    isUnsent: !response && (!request || NEVER_SENT.includes(problem?.code ?? "")),
    requestLine: `${request?.method} ${url?.pathname}${url?.search}`,
    body: response?.body?.json,
    text: response?.body?.isText ? response.body.text : "",
    inputs,
    outputs,
    breaches: answer.isOwn ? breaches : [],
    pages: page ? [page] : [],
  };
  return { reply, response };
}

/** Whether the last page stops at a round number, and so may have been cut there. */
export function isFullPage({ pages }: Reply): boolean {
  const length = pages.at(-1)?.items.length ?? 0;
  return length >= 10 && length % 5 === 0;
}

async function readPages(exchange: Exchange, reply: Reply, first: Response): Promise<void> {
  const paging = pagingOf(exchange.move.endpoint);
  reply.isWhole = !paging && !isFullPage(reply);
  if (!paging) return;
  const { style, position, size } = paging;
  const asked = size && Number(reply.inputs[size.name]);
  let response = first;
  let at = paging.first ?? 0;
  for (let page = reply.pages[0]; reply.pages.length < MOST_PAGES;) {
    const cursor = style === "cursor" ? nextCursor(response, page, position.keys[0]) : undefined;
    reply.nextCursor ??= cursor?.expression;
    const more = moreFlag(response);
    reply.hasMore ??= more?.expression;
    if (more?.value === false) {
      reply.isWhole = true;
      return;
    }
    if (page.items.length === 0 || (style === "cursor" && !cursor)) {
      reply.isWhole = style !== "cursor" || reply.nextCursor !== undefined || page.items.length < (asked || 10);
      return;
    }
    if (!exchange.wantsMore(reply)) return;
    const isOneOver = asked !== undefined && page.items.length === asked + 1;
    at += style === "page" ? 1 : page.items.length - Number(isOneOver);
    exchange.scope.step.closeIteration();
    const next = await sendOnce(exchange, { ...reply.inputs, [position.name]: cursor?.value ?? at });
    const following = isAccepted(next.reply) ? next.reply.pages.at(0) : undefined;
    if (!following || !next.response) {
      // Some servers refuse a page past the end.
      reply.isWhole = isRefused(next.reply) || next.reply.body === null;
      if ((next.reply.status ?? 0) >= 500) reply.status = next.reply.status;
      return;
    }
    const isRepeat = jsonEquals(following.items, page.items);
    // Others give the last page again. That is no end if the first page was all that paging ever gave.
    const isPastEnd = isRepeat && (reply.pages.length > 1 || !asked || page.items.length < asked);
    if (!isPastEnd) reply.pages.push(following);
    reply.text += next.reply.text;
    reply.isWhole = isRepeat;
    if (isRepeat) return;
    page = following;
    response = next.response;
  }
}

export async function sendMove(exchange: Exchange): Promise<Reply> {
  const { move, scope } = exchange;
  const { reply, response } = await sendOnce(exchange, scope.inputs);
  const isList = move.endpoint.role === "list" && isAccepted(reply) && reply.pages.length > 0;
  if (isList && response && !move.odd) await readPages(exchange, reply, response);
  return reply;
}
