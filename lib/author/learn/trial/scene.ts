/** A scene is one run in which recipes are tried, with whatever they need made first. All of it is journalled and removed. */
import { pathShape } from "../../../contract/resources/mod.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { headerValue, type Response } from "../../../transport/message.ts";
import { type Flow, send, type StepScope, uniqueId, whileBusy, withRetries } from "../../../suites/graph/engine.ts";
import { asDeclaredText, type BoundNode, coerce } from "../../../suites/graph/project/mod.ts";
import type { Endpoint } from "../api/endpoint.ts";
import type { Knowledge } from "../api/knowledge.ts";
import { isBeneathOwn } from "../api/safety.ts";
import { endsInParameter, homeOf } from "../api/layout.ts";
import { filled, guessAt, type Guesses, type Recipe, Taken, takenIn } from "../api/recipe.ts";
import { valueIn } from "../api/sample.ts";
import { sourceOf, takenValue, type TrialCall, withSources } from "./call.ts";
import { undoingOf } from "./undo.ts";

const BUSY_RETRIES = 3;
/** A request that takes longer is no use in a suite, and is most likely one that waits for events. */
const TIMEOUT = "10s";

export type Attempt =
  | { outcome: "accepted" | "refused"; call: TrialCall }
  /** What it needs could not be had. */
  | { outcome: "unsent" }
  | { outcome: "unanswered"; code: string; reason: string };

/** The inputs of a node as a plan's step would resolve them. Text from a response is never expanded. */
function inputsFrom(values: Guesses, call: TrialCall, { inputs, template }: BoundNode, scope: StepScope): JsonObject {
  const fill = (leaf: string | Taken): Json =>
    leaf instanceof Taken ? takenValue(call, leaf) ?? null : scope.expand(leaf);
  const entries = inputs.filter(({ name }) => Object.hasOwn(values, name)).map(({ name, type }) => {
    const value = coerce(filled(values[name], fill), type);
    return [name, template.request.json === undefined ? value : asDeclaredText(value, type)];
  });
  return Object.fromEntries(entries);
}

function noteResponse(call: TrialCall, { status, body, headers }: Response, outputs: JsonObject): void {
  call.status = status;
  call.outputs = outputs;
  call.body = body?.isJson ? body.json : body?.isText ? body.text : undefined;
  call.location = headerValue(headers, "Location");
}

/** A cleanup that lacks a value can only fail, and is not needed for what lies beneath something that will be deleted. */
function goesWithParent({ undoing, endpoint, recipe }: TrialCall): boolean {
  if (!undoing || !homeOf(undoing.remover).includes("{}") || !isBeneathOwn(endpoint, recipe)) return false;
  return undoing.remover.fields.some(({ input, required }) => required && !Object.hasOwn(undoing.values, input));
}

/** Whether a DELETE removes what `source` made. Deleting `/teams/1/members/ann` does not delete the user `ann`. */
function removesResultOf(remover: Endpoint, source: TrialCall): boolean {
  const isInSameCollection = pathShape(remover.path).startsWith(`${homeOf(source.endpoint)}/`) &&
    remover.pathFields.length === source.endpoint.pathFields.length + 1;
  return source.undoing?.remover === remover || isInSameCollection;
}

export class Scene {
  /** The calls that were accepted, in order. */
  readonly calls: TrialCall[] = [];
  #ids = new Map<string, number>();
  /** The endpoints whose recipe did not work here. */
  #failed = new Set<Endpoint>();

  constructor(readonly flow: Flow, readonly knowledge: Knowledge) {}

  /** The latest call of an endpoint, unless what it made is gone. */
  standing(endpoint: Endpoint): TrialCall | undefined {
    return this.calls.findLast((call) => call.endpoint === endpoint && !call.isGone);
  }

  async attempt(endpoint: Endpoint, recipe: Recipe): Promise<Attempt> {
    const sources = new Map<Endpoint, TrialCall>();
    for (const other of recipe.after) {
      const call = await this.#provide(other, !other.onlyAsks && !this.knowledge.layout.removerOf(other));
      if (!call) return { outcome: "unsent" };
      sources.set(other, call);
    }
    for (const { from, spot } of takenIn(recipe.values)) {
      const call = sources.get(from) ?? await this.#provide(from, false);
      if (!call || valueIn(call, spot) === undefined) return { outcome: "unsent" };
      sources.set(from, call);
    }
    const attempt = await this.#send(endpoint, recipe, sources);
    if (attempt.outcome === "accepted") this.calls.push(attempt.call);
    if (attempt.outcome === "accepted" && endpoint.method === "DELETE") await this.#noteRemoval(attempt.call);
    return attempt;
  }

  /** With `isState`, a call counts only if no write has come since, which may have undone it. */
  async #provide(endpoint: Endpoint, isState: boolean): Promise<TrialCall | undefined> {
    const standing = this.standing(endpoint);
    if (standing && (!isState || standing === this.calls.findLast((call) => !call.endpoint.onlyAsks))) return standing;
    const lesson = this.knowledge.lessons.get(endpoint);
    if (!lesson || this.#failed.has(endpoint) || this.knowledge.barred.has(endpoint)) return standing;
    const attempt = await this.attempt(endpoint, lesson.recipe);
    if (attempt.outcome === "accepted") return attempt.call;
    this.#failed.add(endpoint);
    return standing;
  }

  /** Looks for what was deleted, if it has been read before, and forgets the calls that made it. */
  async #noteRemoval(removal: TrialCall): Promise<void> {
    const { endpoint, recipe } = removal;
    const pathOf = (call: TrialCall) => JSON.stringify(call.endpoint.pathFields.map(({ input }) => call.inputs[input]));
    const samePath = this.calls.filter((call) =>
      call.endpoint.path === endpoint.path && pathOf(call) === pathOf(removal)
    );
    const read = samePath.findLast((call) => call.endpoint.method === "GET" && !call.isGone);
    const again = read && await this.#send(read.endpoint, read.recipe, new Map([...read.sources, [endpoint, removal]]));
    if (again?.outcome === "refused" && [404, 410].includes(again.call.status)) this.calls.push(again.call);
    const key = endsInParameter(endpoint)
      ? endpoint.pathFields.slice(-1).map((field) => guessAt(recipe, field))[0]
      : undefined;
    const keySource = key instanceof Taken ? sourceOf(removal, key) : undefined;
    const gone = [...samePath, ...keySource && removesResultOf(endpoint, keySource) ? [keySource] : []];
    for (const call of this.calls) call.isGone ||= withSources(call).some((one) => gone.includes(one));
  }

  /** A write to a thing that the scene has made is an update, and owes no second cleanup. */
  #removerFor({ endpoint, recipe, sources }: TrialCall): Endpoint | undefined {
    const { layout, goWithParent } = this.knowledge;
    const remover = goWithParent.has(endpoint) ? undefined : layout.removerOf(endpoint);
    const keys = endsInParameter(endpoint) ? takenIn(guessAt(recipe, endpoint.pathFields.slice(-1)[0])) : [];
    return keys.some(({ from }) => sources.get(from)?.undoing?.remover === remover) ? undefined : remover;
  }

  async #send(endpoint: Endpoint, recipe: Recipe, sources: TrialCall["sources"]): Promise<Attempt> {
    const { flow, knowledge } = this;
    flow.run.signal.throwIfAborted();
    const id = uniqueId(endpoint.name, this.#ids);
    const call: TrialCall = { id, endpoint, recipe, sources, status: 0, inputs: {}, outputs: {} };
    const remover = this.#removerFor(call);
    const values = dictionary(Object.fromEntries(remover?.fields.map(({ input }) => [input, {}]) ?? []));
    const { template } = endpoint.node;
    const node: BoundNode = {
      ...endpoint.node,
      template: { ...template, request: { timeout: TIMEOUT, ...template.request } },
      pairing: remover && { node: remover.node, written: { node: remover.name, values } },
    };
    const scope = flow.open({ id, node, action: { kind: "call" } }, { phase: "main" }, undefined);
    const { step } = scope;
    try {
      call.inputs = { ...inputsFrom(recipe.values, call, node, scope), ...flow.target.route(node.name).values };
      step.record.inputs = call.inputs;
      const cleanupInputsFrom = (response: Response, outputs: JsonObject): JsonObject => {
        noteResponse(call, response, outputs);
        call.undoing = remover && undoingOf(call, remover, knowledge);
        if (goesWithParent(call)) {
          call.undoing = undefined;
          node.pairing = undefined;
        }
        return call.undoing ? inputsFrom(call.undoing.values, call, call.undoing.remover.node, scope) : {};
      };
      const sending = { node, inputs: call.inputs, caller: flow.callerOf({}, scope), cleanupInputsFrom };
      const answer = await withRetries(step, whileBusy(BUSY_RETRIES, node), () => send(flow, scope, sending));
      const { response, status = 0, problem, outputs = {}, isOwn } = answer;
      if (!response) return { outcome: "unanswered", code: problem?.code ?? "", reason: problem?.message ?? "" };
      noteResponse(call, { ...response, status }, outputs);
      if (status < 300 && isOwn) return { outcome: "accepted", call };
      // A refusal's text is shown, written into files and given to a model.
      const said = isObject(call.body) || Array.isArray(call.body)
        ? flow.run.redactor.data(call.body)
        : flow.run.redactor.text(String(call.body ?? ""));
      return {
        outcome: "refused",
        call: { ...call, body: said, status: status < 300 ? response.redirects?.[0]?.status ?? status : status },
      };
    } finally {
      step.end();
    }
  }
}
