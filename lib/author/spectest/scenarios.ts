/** Scenarios from the resources and the plain reads of a description. The same description gives the same scenarios. */
import type { Operation } from "../../contract/openapi/operation.ts";
import type { Resource } from "../../contract/resources/infer.ts";
import { inferLifecycles, type Lifecycle } from "../../contract/resources/lifecycle.ts";
import { inferReads } from "../../contract/resources/reads.ts";
import { riskOf } from "../../contract/resources/risk.ts";
import type { Field, OperationCall } from "../../contract/resources/values.ts";
import { claim, wordsOf } from "../../contract/resources/words.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { asText, percentEncode } from "../../core/text.ts";
import type { Scenario, StepFile } from "../../suites/spectest/format.ts";
import type { Api } from "./catalog.ts";

/** Each scenario that creates something uses this setup, which gives it names that nothing has yet. */
export const FRESH_NAMES = {
  name: "fresh_names",
  setup: { vars: { fresh: "{{random}}", fresh_again: "{{random}}" }, steps: [] },
};

/** How many characters `{{random}}` has. */
const RANDOM_LENGTH = 8;

/** Says why a test cannot be written in SpecTest's language. */
class Unwritable extends Error {}

export interface Drafted {
  scenarios: Scenario[];
  /** The seed variables that hold credentials. */
  credentials: string[];
  gaps: string[];
}

function snakeCase(...parts: string[]): string {
  return parts.flatMap(wordsOf).join("_").replace(/\W/g, "") || "value";
}

/** SpecTest expects one status. */
function statusOf({ responses, method }: Operation): number {
  const codes = responses.map(({ status }) => Number(status)).filter((code) => code >= 200 && code < 300);
  const usual = { POST: 201, DELETE: 204 }[method] ?? 200;
  return codes.includes(usual) ? usual : codes.at(0) ?? 200;
}

class Drafter {
  readonly credentials = new Set<string>();

  constructor(readonly api: Api, readonly prefix: string) {}

  lifecycle(lifecycle: Lifecycle): StepFile[] {
    const { parents, create, read, update, remove } = lifecycle;
    const creates = new Map<Resource, { step: StepFile; owner: Lifecycle }>();
    const saved = (resource: Resource, name: string, source: string): string => {
      const { step } = creates.get(resource) ?? {};
      if (!step) throw new Unwritable(`nothing creates its ${resource.name}`);
      step.save = { ...step.save, [name]: source };
      return `{{${name}}}`;
    };
    const sent = (resource: Resource, place: string, name: string): Json => {
      const { owner } = creates.get(resource) ?? {};
      const field = owner?.create.fields.find((one) => one.in === place && one.name === name);
      if (!owner || !field) throw new Unwritable(`its create does not send ${name}`);
      return valueOf(field, owner, "fresh");
    };
    const valueOf = ({ value }: Field, owner: Lifecycle, variable: string): Json => {
      if (value.kind === "literal") return value.fresh ? freshLiteral(value.fresh, variable) : value.value;
      if (value.kind === "sent") return sent(owner.resource, "body", value.name);
      if (value.kind === "returned") {
        return saved(owner.resource, snakeCase(owner.resource.name, ...value.path), bodySource(value.path));
      }
      if (value.kind === "unique") {
        if (value.length < RANDOM_LENGTH) throw new Unwritable("a name is too short to be made unique with {{random}}");
        return `${value.prefix}{{${variable}}}${value.suffix}`;
      }
      const { name, resource, origin } = value.key;
      if (origin.from === "request") return sent(resource, origin.in, origin.name);
      if (origin.from === "location") throw new Unwritable("its id is only in the Location header");
      return saved(
        resource,
        snakeCase(name),
        origin.from === "body" ? bodySource(origin.path) : `header.${origin.name}`,
      );
    };
    const stepFor = (call: OperationCall, owner: Lifecycle, variable = "fresh"): StepFile =>
      this.step(call, (field) => valueOf(field, owner, variable));
    const steps: StepFile[] = [];
    for (const owner of [...parents, lifecycle]) {
      const step = stepFor(owner === lifecycle ? create : owner.create, owner);
      creates.set(owner.resource, { step, owner });
      steps.push(step);
    }
    if (read) steps.push(stepFor(read, lifecycle));
    if (update) steps.push(stepFor(update, lifecycle, "fresh_again"));
    if (remove) steps.push(stepFor(remove, lifecycle));
    if (remove && read?.operation.responseFor(404)?.status === "404") {
      steps.push({ ...stepFor(read, lifecycle), expect: 404 });
    }
    for (const parent of parents.toReversed()) if (parent.remove) steps.push(stepFor(parent.remove, parent));
    return steps;
  }

  step({ operation, fields }: OperationCall, valueOf: (field: Field) => Json): StepFile {
    const risk = riskOf(operation);
    if (risk) throw new Unwritable(`${operation.route} is left out, since ${risk}`);
    const at = (place: Field["in"]) =>
      fields.filter((field) => field.in === place).map((field) => ({ name: field.name, value: valueOf(field) }));
    const encoded = (value: Json): string =>
      asText(value).split(/(\{\{[\w-]+\}\})/).map((piece, index) => (index % 2 === 0 ? percentEncode(piece) : piece))
        .join("");
    const credential = this.#credential(operation);
    const inPath = new Map(at("path").map(({ name, value }) => [name, encoded(value)]));
    const path = operation.path.replace(/\{([^{}]+)\}/g, (whole, name) => inPath.get(name) ?? whole);
    const query = [...at("query"), ...credential?.in === "query" ? [credential] : []]
      .flatMap(({ name, value }) => [value].flat().map((one) => `${percentEncode(name)}=${encoded(one)}`));
    const headers = [...at("header"), ...credential?.in === "header" ? [credential] : []];
    return {
      call: `${operation.method} {${this.api.alias}}${path}${query.length > 0 ? `?${query.join("&")}` : ""}`,
      headers: headers.length > 0
        ? Object.fromEntries(headers.map(({ name, value }) => [name, asText(value)]))
        : undefined,
      body: bodyOf(operation, at("body")),
      expect: statusOf(operation),
    };
  }

  /** With several servers, each has variables of its own. */
  #credential(operation: Operation): { in: string; name: string; value: Json } | undefined {
    const schemes = operation.security.flat().flatMap((name) =>
      this.api.spec.securitySchemes.find((one) => one.name === name) ?? []
    );
    const scheme = schemes.find(({ kind }) => kind !== "other");
    if (!scheme) return undefined;
    const variable = snakeCase(this.prefix, scheme.kind === "basic" ? "basic_auth" : scheme.key ? "api_key" : "token");
    this.credentials.add(variable);
    const { key } = scheme;
    if (key?.in === "cookie") return { in: "header", name: "Cookie", value: `${key.name}={{${variable}}}` };
    if (key) return { ...key, value: `{{${variable}}}` };
    return {
      in: "header",
      name: "Authorization",
      value: `${scheme.kind === "basic" ? "Basic" : "Bearer"} {{${variable}}}`,
    };
  }
}

function freshLiteral(kind: "uuid" | "integer", variable: string): string {
  if (kind === "integer") throw new Unwritable("it is named by a number, and SpecTest cannot make up a fresh one");
  return `{{${variable}}}-0000-4000-8000-0000{{${variable}}}`;
}

function bodySource(path: readonly string[]): string {
  if (path.some((key) => key.includes("."))) throw new Unwritable("save cannot read a key that holds a dot");
  return ["body", ...path].join(".");
}

function bodyOf({ body }: Operation, fields: readonly { name: string; value: Json }[]): Json | undefined {
  if (fields.length === 0 && !body?.required) return undefined;
  if (!body?.content.some(({ type }) => /json|\*/.test(type))) throw new Unwritable("SpecTest sends only JSON bodies");
  const properties: JsonObject = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  return properties[""] ?? properties;
}

export function draftScenarios(apis: readonly Api[]): Drafted {
  const drafted: Drafted = { scenarios: [], credentials: [], gaps: [] };
  const ids = new Set<string>();
  for (const api of apis) {
    const prefix = apis.length > 1 ? api.alias : "";
    const drafter = new Drafter(api, prefix);
    const add = (subject: string, name: string, setup: string[] | undefined, steps: () => StepFile[]): void => {
      const id = claim(ids, snakeCase(prefix, subject).replaceAll("_", "-"));
      try {
        drafted.scenarios.push({ id, name: prefix ? `${name} (${prefix})` : name, setup, steps: steps() });
      } catch (thrown) {
        if (!(thrown instanceof Unwritable)) throw thrown;
        drafted.gaps.push(`${id}: ${thrown.message}`);
      }
    };
    const { operations } = api.spec;
    const { lifecycles, gaps } = inferLifecycles(operations);
    for (const lifecycle of lifecycles.filter(({ leak }) => !leak)) {
      const words = wordsOf(lifecycle.resource.name).join(" ");
      add(`${words} lifecycle`, `The life of one ${words}`, [FRESH_NAMES.name], () => drafter.lifecycle(lifecycle));
    }
    const { reads, gaps: unread } = inferReads(operations);
    for (const read of reads) {
      const literal = ({ value }: Field): Json => (value.kind === "literal" ? value.value : "{{random}}");
      add(
        `read ${read.operation.path}`,
        `${read.operation.route} answers`,
        undefined,
        () => [drafter.step(read, literal)],
      );
    }
    drafted.credentials.push(...drafter.credentials);
    drafted.gaps.push(...[...gaps, ...unread].map(({ subject, reason }) => `${subject}: ${reason}`));
  }
  return drafted;
}
