/** The search for a recipe that an endpoint accepts. It goes on where it left off when more has been learnt. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { isReference, withoutRealHosts } from "../../../contract/resources/mod.ts";
import { problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { shorten } from "../../../core/text.ts";
import type { Endpoint } from "../api/endpoint.ts";
import type { Knowledge } from "../api/knowledge.ts";
import { filled, fingerprint, type Recipe, Taken, takenIn, withGuess } from "../api/recipe.ts";
import { isHarmless } from "../api/safety.ts";
import { seenIn, tokensIn } from "../api/sample.ts";
import { Options } from "../guess/options.ts";
import { demandsIn, gistOf, refusalOf, textOf } from "../guess/refusal.ts";
import { firstRecipe, type Refused, repairsOf } from "../guess/repairs.ts";
import { needs } from "../guess/sources.ts";
import { type TrialCall, withSources } from "./call.ts";
import type { Scene } from "./scene.ts";

/** Takes an account of a refused request, and gives other values for its fields, by name. */
export type Adviser = (account: JsonObject) => Promise<JsonObject | undefined>;

export interface SearchTools {
  knowledge: Knowledge;
  random: Random;
  adviser?: Adviser;
  mayGoOn(): boolean;
}

const TRIES_AT_A_TIME = 14;
const MOST_TRIES = 30;
const MOST_PER_REFUSAL = 12;
const LONGEST_REASON = 200;

/** With these, no other request would fare better. */
export const FATAL = ["connection-refused", "dns", "tls", "auth-failed"];

export class Search {
  /** Why it has not succeeded. */
  reason = "it was not tried, for want of requests or of what it needs first";
  /** The first call that got a 5xx. */
  crash?: TrialCall;
  #options: Options;
  #tried = new Set<string>();
  #sent = 0;
  /** By gist, the first recipe that got each refusal. */
  #refusals = new Map<string, Refused>();
  /** The inputs that the server has called for. No recipe without them is worth sending. */
  #demanded = new Set<string>();
  #wasAdvised = false;
  #knownLastTime = new Set<Endpoint>();
  /** Its tries ran out just after a refusal that was new. */
  #wasCutShort = false;

  /** With `isAllowed`, the user has asked for it, so it may act on what no test made. */
  constructor(
    readonly endpoint: Endpoint,
    readonly siblings: readonly Endpoint[],
    readonly tools: SearchTools,
    readonly isAllowed: boolean,
  ) {
    this.#options = new Options(endpoint, tools.knowledge);
  }

  /** A scene is costly, so a search goes on only to try a value from an endpoint that has been learnt since. */
  get hasMoreToTry(): boolean {
    const { lessons } = this.tools.knowledge;
    if (lessons.has(this.endpoint) || this.#sent >= MOST_TRIES) return false;
    const isNew = ({ from }: Taken) => !this.#knownLastTime.has(from);
    return this.#candidates().some(({ values }) =>
      this.#tried.size === 0 || this.#wasCutShort || takenIn(values).some(isNew)
    );
  }

  /** Calls the endpoint in a scene, by its recipe if that is known. */
  async carryOut(scene: Scene): Promise<void> {
    const { endpoint, tools } = this;
    const lesson = tools.knowledge.lessons.get(endpoint);
    if (lesson) {
      if (!scene.standing(endpoint) || endpoint.onlyAsks) await scene.attempt(endpoint, lesson.recipe);
      return;
    }
    const last = Math.min(this.#sent + TRIES_AT_A_TIME, MOST_TRIES);
    const queue = this.#candidates();
    this.#knownLastTime = new Set(tools.knowledge.lessons.keys());
    this.#wasCutShort = false;
    while (this.#sent < last && tools.mayGoOn()) {
      const recipe = (this.#sent === last - 1 && await this.#advice()) || queue.shift() || await this.#advice();
      if (!recipe) return;
      if (!this.#isWorthTrying(recipe)) continue;
      this.#tried.add(fingerprint(recipe));
      const attempt = await scene.attempt(endpoint, recipe);
      if (attempt.outcome === "unsent") {
        if (this.#sent === 0) this.reason = "what it needs first could not be made, or was an empty list";
        continue;
      }
      this.#sent++;
      if (attempt.outcome === "unanswered") {
        if (FATAL.includes(attempt.code)) throw problem(attempt.code, attempt.reason);
        this.reason = attempt.reason;
        this.#sent = MOST_TRIES;
      } else if (attempt.outcome === "accepted") return this.#learnFrom(attempt.call, scene);
      else queue.unshift(...this.#afterRefusal(attempt.call));
    }
  }

  #isWorthTrying(recipe: Recipe): boolean {
    const { endpoint, tools: { knowledge } } = this;
    const isFree = this.isAllowed && endpoint.pathFields.length === 0;
    if (this.#demanded.values().some((input) => !Object.hasOwn(recipe.values, input))) return false;
    return !this.#tried.has(fingerprint(recipe)) && (isFree || isHarmless(endpoint, recipe, knowledge.layout));
  }

  #repairs(refused: Refused): Recipe[] {
    const all = repairsOf({ ...refused, options: this.#options, siblings: this.siblings, random: this.tools.random });
    return all.filter((recipe) => this.#isWorthTrying(recipe)).slice(0, MOST_PER_REFUSAL);
  }

  #candidates(): Recipe[] {
    const first = firstRecipe(this.#options);
    if ("input" in first) {
      this.reason = `nothing supplies its {${first.name}}`;
      return [];
    }
    // If the first is never sent, the same repairs look for one that may be.
    const unsent = this.#sent > 0
      ? []
      : [404, 400].map((status) => ({ recipe: first, refusal: { status, remarks: [] } }));
    const isFirstDue = this.#isWorthTrying(first);
    if (this.#tried.size === 0 && !isFirstDue) this.reason = "it could only act on something that no test made";
    const refusals = [
      ...[...this.#refusals.values()].reverse(),
      ...unsent.slice(0, this.endpoint.pathFields.length > 0 ? 1 : 2),
    ];
    return [...isFirstDue ? [first] : [], ...refusals.flatMap((refused) => this.#repairs(refused))];
  }

  /** A refusal that is new shows progress, so its repairs come before those that are waiting. */
  #afterRefusal(call: TrialCall): Recipe[] {
    const refusal = refusalOf(call.status, call.body ?? "");
    if (call.status >= 500 && call.status !== 501) this.crash ??= call;
    if (this.#refusals.has(gistOf(refusal))) return [];
    const demands = demandsIn(refusal, this.endpoint, call.recipe);
    for (const input of demands) this.#demanded.add(input);
    // Leaving out what an earlier try had sent was a step back.
    const wasSent = (input: string) =>
      this.#refusals.values().some(({ recipe }) => Object.hasOwn(recipe.values, input));
    if (demands.some(wasSent)) return [];
    const refused = { recipe: call.recipe, refusal };
    if (this.#refusals.size === 0 || call.status !== 404) {
      this.reason = shorten(`the server answered ${call.status} ${textOf(refusal)}`.trim(), LONGEST_REASON);
    }
    this.#refusals.set(gistOf(refusal), refused);
    this.#wasCutShort = this.#sent % TRIES_AT_A_TIME > TRIES_AT_A_TIME - 4 || this.#sent === TRIES_AT_A_TIME;
    // A 503 that has outlasted its retries would make every further try slow.
    const isDown = call.status === 503 && this.endpoint.method !== "POST";
    if ([401, 405, 501].includes(call.status) || isDown) this.#sent = MOST_TRIES;
    return this.#repairs(refused);
  }

  /** A model's guess, asked for once. It fills no path and no id, and passes the same guards as any other. */
  async #advice(): Promise<Recipe | undefined> {
    const { endpoint, tools: { adviser } } = this;
    const refused = [...this.#refusals.values()].findLast(({ refusal }) => [400, 422].includes(refusal.status));
    if (!adviser || !refused || this.#wasAdvised) return undefined;
    this.#wasAdvised = true;
    const open = endpoint.fields.filter((field) => field.in !== "path" && !isReference(field.name));
    const advice = await adviser({
      operation: `${endpoint.operation.route}: ${endpoint.operation.summary ?? ""}`,
      fields: open.map(({ input, schema, description }) => ({
        name: input,
        type: factsOf(schema).type ?? "any",
        description,
      })),
      sent: filled(refused.recipe.values, (leaf) => leaf instanceof Taken ? "(an id)" : leaf),
      refusal: textOf(refused.refusal),
    });
    const isPlain = (input: string) => !/\{\{(?!random \d+\}\})/.test(JSON.stringify(advice?.[input]));
    const given = open.filter(({ input }) => advice && Object.hasOwn(advice, input) && isPlain(input));
    const recipe = given.reduce(
      (all, field) => withGuess(all, field, withoutRealHosts(advice?.[field.input] ?? null)),
      refused.recipe,
    );
    return this.#isWorthTrying(recipe) ? recipe : undefined;
  }

  #learnFrom(call: TrialCall, scene: Scene): void {
    const { endpoint, tools: { knowledge } } = this;
    // A read that shows what an earlier write sent has those values only after that write.
    const shown = endpoint.onlyAsks ? tokensIn(call.body) : [];
    const known = withSources(call).flatMap(({ inputs }) => tokensIn(inputs));
    const writer = scene.calls.find((other) =>
      !other.isGone && this.siblings.includes(other.endpoint) && !needs(other.endpoint, endpoint, knowledge) &&
      tokensIn(other.inputs).some((token) => shown.includes(token) && !known.includes(token))
    );
    const recipe = writer ? { ...call.recipe, after: [...call.recipe.after, writer.endpoint] } : call.recipe;
    if (writer) call.sources.set(writer.endpoint, writer);
    const seen = seenIn(endpoint, call).filter(({ value }) =>
      tokensIn(value).length > 0 || !scene.flow.run.secrets.occurIn(String(value))
    );
    knowledge.lessons.set(endpoint, { recipe, seen, wasRepaired: this.#sent > 1 });
    this.#noteMissingOutputs(call);
  }

  #noteMissingOutputs({ endpoint, outputs, undoing }: TrialCall): void {
    const rules = Object.entries(endpoint.node.template.response?.extract ?? {});
    const isOptional = (output: string) =>
      endpoint.node.outputs.some(({ name, optional }) => name === output && optional);
    const missing = rules.filter(([name, rule]) =>
      !Object.hasOwn(outputs, name) && !rule.optional && !isOptional(name)
    );
    const places = missing.map(([name]) => {
      const key = undoing?.values[name];
      return [
        name,
        key instanceof Taken && key.from === endpoint && key.spot.in === "body" ? key.spot.keys : null,
      ] as const;
    });
    if (places.length > 0) this.tools.knowledge.misplacedOutputs.set(endpoint, new Map(places));
  }
}
