/** Writes what was learnt into the graph and the templates, and leaves what a person has written there as it is. */
import type { Departure } from "../../../contract/openapi/departures.ts";
import { readSource, writeAtomically } from "../../../core/files.ts";
import { isObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import { displayPath } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { updatedYaml } from "../../../core/yaml/update.ts";
import type { Project } from "../../../suites/graph/project/mod.ts";
import { gjsonPath, literal, type ProjectDraft } from "../../draft/model.ts";
import type { Endpoint } from "../api/endpoint.ts";
import type { Knowledge, Lesson } from "../api/knowledge.ts";
import { filled, sameGuess, takenIn } from "../api/recipe.ts";

function mapAt(holder: JsonObject, key: string): JsonObject {
  const found = own(holder, key);
  const map = isObject(found) ? found : {};
  holder[key] = map;
  return map;
}

function listAt(holder: JsonObject, key: string): Json[] {
  const found = own(holder, key);
  const list = Array.isArray(found) ? found : [];
  holder[key] = list;
  return list;
}

function named(list: Json | undefined, name: string): JsonObject | undefined {
  return Array.isArray(list) ? list.filter(isObject).find((item) => item.name === name) : undefined;
}

export class ProjectEditor {
  /** The files that have been changed. */
  readonly changed = new Set<string>();
  /** The nodes that now send or read something else. */
  readonly mended = new Set<string>();
  /** What could not be written. */
  readonly failures: string[] = [];

  /** `generated` is what `aat generate` would write. Whatever differs from it is a person's. */
  constructor(readonly project: Project, readonly generated: ProjectDraft) {}

  /** Only the `uncovered` get new defaults, since those change what every plan on the node sends. */
  writeLessons({ lessons, misplacedOutputs }: Knowledge, uncovered: ReadonlySet<Endpoint>): void {
    this.#edit(this.project.graph.path, (graph) => {
      for (const [endpoint, lesson] of lessons) {
        const node = mapAt(mapAt(graph, "nodes"), endpoint.name);
        const before = JSON.stringify(node);
        this.#addFields(endpoint, lesson, node);
        if (lesson.wasRepaired && uncovered.has(endpoint)) this.#setDefaults(endpoint, lesson, node);
        for (const [output, keys] of misplacedOutputs.get(endpoint) ?? []) {
          this.#mendOutput(endpoint, output, keys, node);
        }
        if (JSON.stringify(node) !== before || misplacedOutputs.has(endpoint)) this.mended.add(endpoint.name);
      }
    });
  }

  /** By node. */
  pin(departures: ReadonlyMap<string, readonly Departure[]>): void {
    this.#edit(this.project.graph.path, (graph) => {
      for (const [name, found] of departures) {
        const pins = listAt(mapAt(mapAt(mapAt(graph, "nodes"), name), "oas"), "departures");
        for (const one of found) {
          pins.push(Object.fromEntries(Object.entries(one).filter(([, value]) => value !== undefined)));
        }
      }
    });
  }

  #edit(path: string | undefined, change: (value: JsonObject) => void): void {
    if (path === undefined) return;
    const source = readSource(path);
    const text = updatedYaml(source, change);
    if (text === undefined) {
      this.failures.push(`${displayPath(path)} could not be changed without writing all of it anew`);
    }
    if (text === undefined || text === source.text) return;
    writeAtomically(path, text);
    this.changed.add(path);
  }

  #editTemplate({ node }: Endpoint, change: (template: JsonObject) => void): void {
    this.#edit(spanOf(this.project.templates.get(node.adapter))?.source.path, change);
  }

  #addFields(endpoint: Endpoint, { recipe }: Lesson, node: JsonObject): void {
    for (const { input, name } of endpoint.undeclared.filter(({ input }) => Object.hasOwn(recipe.values, input))) {
      const description = "The server asks for it, though the description does not say so";
      listAt(node, "inputs").push({ name: input, type: "any", description, optional: true });
      this.#editTemplate(endpoint, (template) => {
        mapAt(mapAt(template, "request"), "json")[name] = `{{${input}}}`;
      });
    }
  }

  #setDefaults(endpoint: Endpoint, { recipe }: Lesson, node: JsonObject): void {
    const drafted = this.generated.nodes.find(({ name }) => name === endpoint.name)?.inputs ?? [];
    // As in a generated graph, nothing is picked or reset unasked.
    const fields = endpoint.method === "POST" ? endpoint.fields.filter((field) => field.in !== "path") : [];
    for (const { input: name } of fields) {
      const input = named(node.inputs, name);
      const guess = own(recipe.values, name);
      if (!input || guess === undefined || takenIn(guess).length > 0) continue;
      const value = filled(guess, String);
      const isAsGenerated = sameGuess(input.default, drafted.find((one) => one.name === name)?.default);
      if (isAsGenerated) {
        input.default = typeof value === "object" && value !== null ? literal(value) ?? { value } : value;
      }
    }
  }

  /** `keys` lead to where the response has the output. With none, the output becomes optional. */
  #mendOutput(endpoint: Endpoint, output: string, keys: (string | number)[] | null, node: JsonObject): void {
    const drafted = this.generated.nodes.find(({ name }) => name === endpoint.name)?.extract.get(output);
    const declared = named(node.outputs, output);
    if (!declared || drafted !== endpoint.node.template.response?.extract?.[output].path) return;
    if (!keys) {
      declared.optional = true;
      return;
    }
    this.#editTemplate(endpoint, (template) => {
      mapAt(mapAt(template, "response"), "extract")[output] = gjsonPath(keys.map(String));
    });
  }
}
