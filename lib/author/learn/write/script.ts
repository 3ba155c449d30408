/** Writes the calls of a scene as a plan: short where the graph's defaults serve, and with checks on what was read back. */
import { camelCase, claim } from "../../../contract/resources/mod.ts";
import { isObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import type { BoundNode, Project } from "../../../suites/graph/project/mod.ts";
import { accessor, gjsonPath } from "../../draft/model.ts";
import { filled, type Guess, type Guesses, isFresh, sameGuess, type Spot, Taken } from "../api/recipe.ts";
import { isBeneathOwn } from "../api/safety.ts";
import { seenIn, tokensIn } from "../api/sample.ts";
import { sourceOf, takenValue, type TrialCall } from "../trial/call.ts";

const LAST_OF_LOCATION = 'capture(headers.location, "([^/?]+)/?(?:[?].*)?$")';
const MOST_ECHOES = 3;

export class Script {
  #ids = new Map<TrialCall, string>();
  #saves = new Map<TrialCall, Map<string, string>>();

  /** `project` has the graph as it is once what was learnt has been written into it. */
  constructor(readonly calls: readonly TrialCall[], readonly project: Project) {
    const taken = new Set<string>();
    for (const call of calls) {
      const name = call.status === 404 || call.status === 410 ? "confirmGone" : call.endpoint.name.replace(/\W/g, "_");
      this.#ids.set(call, claim(taken, name));
    }
  }

  callOf(stepId: string | undefined): TrialCall | undefined {
    return this.calls.find((call) => this.#ids.get(call) === stepId);
  }

  plan(description: string): object {
    const steps = this.calls.map((call) => this.#step(call));
    // A step's `save` is known only once the later steps have said what they read.
    const withSaves = steps.map(({ cleanup, ...step }, index) => {
      const saves = this.#saves.get(this.calls[index]);
      return { ...step, save: saves && Object.fromEntries(saves), cleanup };
    });
    return { intent: { description }, steps: withSaves };
  }

  #nodeOf({ endpoint }: Pick<TrialCall, "endpoint">): BoundNode {
    return this.project.node(endpoint.name) ?? endpoint.node;
  }

  #step(call: TrialCall) {
    const node = this.#nodeOf(call);
    const id = this.#ids.get(call);
    const values: JsonObject = {};
    for (const { name, default: usual } of node.inputs) {
      const guess = own(call.recipe.values, name);
      if (guess === undefined && usual) values[name] = {};
      if (guess !== undefined && !this.#isDefault(call, guess, usual)) values[name] = this.#value(call, guess);
    }
    const checks = call.status >= 500
      ? ["status in [200, 201, 202, 204, 400, 403, 404, 405, 409, 410, 412, 415, 422]"]
      : [`status == ${call.status}`, ...this.#echoes(call)];
    return {
      id: id === node.name ? undefined : id,
      node: node.name,
      values: Object.keys(values).length > 0 ? values : undefined,
      check: checks.length > 1 ? checks : checks[0],
      cleanup: this.#cleanup(call),
    };
  }

  #isDefault(call: TrialCall, guess: Guess, usual: BoundNode["inputs"][number]["default"]): boolean {
    if (!(guess instanceof Taken)) return usual?.value !== undefined && sameGuess(usual.value, guess);
    const source = sourceOf(call, guess);
    const nearest = this.calls.slice(0, this.calls.indexOf(call)).findLast(({ endpoint }) => endpoint === guess.from);
    return source === nearest && usual?.from === `${guess.from.name}.${this.#declaredOutput(source, guess.spot)}`;
  }

  /** The node's own output for a spot, if it has one. */
  #declaredOutput(call: TrialCall, { in: place, keys }: Spot): string | undefined {
    const { outputs, template } = this.#nodeOf(call);
    if (place === "output") return String(keys[0]);
    if (place === "input") {
      return keys.length === 1 ? outputs.find(({ fromInput }) => fromInput === keys[0])?.name : undefined;
    }
    const rules = Object.entries(template.response?.extract ?? {});
    const matching = rules.filter(([, { path, fields }]) =>
      place === "body" && !fields && path === gjsonPath(keys.map(String))
    );
    return (matching.find(([, { optional }]) => !optional) ?? matching.at(0))?.[0];
  }

  /** Such as `createPet.petId`. The step gets a `save` for it if its node has no such output. */
  #reference(call: TrialCall, spot: Spot): string {
    const declared = this.#declaredOutput(call, spot);
    if (declared !== undefined && /^\w+$/.test(declared)) return `${this.#ids.get(call)}.${declared}`;
    const root = { input: "inputs", output: "outputs", body: "body", location: LAST_OF_LOCATION }[spot.in];
    const expression = accessor(root, spot.keys);
    const saves = this.#saves.get(call) ?? new Map<string, string>();
    this.#saves.set(call, saves);
    const used = new Set(
      [...saves.keys(), ...this.#nodeOf(call).outputs.map(({ name }) => name)].map((name) => name.toLowerCase()),
    );
    const words = spot.keys.filter((key) => typeof key === "string").slice(-2);
    const lead = spot.in === "input" ? "sent" : spot.keys.includes(0) ? "first" : "its";
    const name = [...saves].find(([, saved]) => saved === expression)?.[0] ??
      claim(used, camelCase(lead, ...words.length > 0 ? words : ["id"]).replace(/\W/g, "_"));
    saves.set(name, expression);
    return `${this.#ids.get(call)}.${name}`;
  }

  #value(call: TrialCall, guess: Guess): Json {
    const referenceTo = (taken: Taken) => this.#reference(sourceOf(call, taken), taken.spot);
    const value = filled(guess, (leaf) => leaf instanceof Taken ? `{{${referenceTo(leaf)}}}` : leaf);
    return isObject(value) ? { value } : value;
  }

  /** Nothing if the graph's pairing sends the same. */
  #cleanup(call: TrialCall): { node: string; values: Guesses } | undefined {
    if (!call.undoing) return undefined;
    const { remover, values } = call.undoing;
    const node = this.#nodeOf(call);
    const isPaired = ([input, guess]: [string, Guess]) =>
      guess instanceof Taken && sourceOf(call, guess) === call && this.#declaredOutput(call, guess.spot) === input ||
      guess instanceof Taken && sameGuess(takenValue(call, guess), call.outputs[input] ?? call.inputs[input]);
    if (node.pairing?.node.name === remover.name && Object.entries(values).every(isPaired)) return undefined;
    const written = Object.entries(values).map(([input, guess]) => [input, this.#value(call, guess)]);
    return { node: remover.name, values: Object.fromEntries(written) };
  }

  /** Checks that the response holds the fresh texts that this step or an earlier one sent. */
  #echoes(call: TrialCall): string[] {
    if (call.status >= 300) return [];
    const writers = this.calls.slice(0, this.calls.indexOf(call) + 1).reverse();
    const sent = writers.flatMap((writer) =>
      Object.keys(writer.recipe.values).filter((input) => isFresh(writer.recipe.values[input])).map((input) => ({
        writer,
        input,
      }))
    );
    const expected = ({ writer, input }: typeof sent[number]) =>
      writer === call ? accessor("inputs", [input]) : this.#reference(writer, { in: "input", keys: [input] });
    const returned = seenIn(call.endpoint, call).filter(({ spot, holder, value }) =>
      spot.in === "body" && !holder && tokensIn(value).length > 0
    );
    const checks = new Map<object, () => string>();
    for (const { spot: { keys }, value } of returned) {
      const origin = sent.find(({ writer, input }) => writer.inputs[input] === value);
      const at = keys.indexOf(0);
      // A list that holds more than what the test made may be paged, so its item need not be on the first page.
      if (
        !origin || checks.has(origin) ||
        (at >= 0 && (keys.lastIndexOf(0) > at || !isBeneathOwn(call.endpoint, call.recipe)))
      ) continue;
      checks.set(
        origin,
        () =>
          at < 0
            ? `${accessor("body", keys)} == ${expected(origin)}`
            : `${accessor("body", keys.slice(0, at))}.exists(one, ${accessor("one", keys.slice(at + 1))} == ${
              expected(origin)
            })`,
      );
    }
    return [...checks.values()].slice(0, MOST_ECHOES).map((write) => write());
  }
}
