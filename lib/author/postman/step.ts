/** Writes one request of a collection as a step, with its scripts as `check` and `save`. */
import { camelCase } from "../../contract/resources/words.ts";
import { jsonEquals } from "../../core/decimal.ts";
import type { Json, JsonType } from "../../core/json.ts";
import { REDACTED } from "../../core/secrets.ts";
import { isSensitiveSetting } from "../../core/sensitive/names.ts";
import { shorten } from "../../core/text.ts";
import { oneOrMore, unlessEmpty } from "../inline/project.ts";
import { joinedExpression, literalOf, member, Names, planText } from "../inline/text.ts";
import type { Item } from "./collection.ts";
import { RequestWriter, type Shared } from "./request.ts";
import type { Host, Scope } from "./script/api.ts";
import { asString } from "./script/operators.ts";
import { translateScript, type Translation } from "./script/statements.ts";
import { compound, computed, type Data, known } from "./script/terms.ts";
import type { FolderPlan } from "./variables.ts";

const LONGEST_GAP = 2000;

/** A text that a script gives to a name such as `password`. */
const ASSIGNED_TEXT = /([\w-]+)(["']?\s*[:=,]\s*)(["'`])((?:(?!\3).)+)\3/g;

/** What the steps of a collection add to, beside their plans. */
export interface Findings {
  /** By their path in the project. */
  schemas: Map<string, Json>;
  gaps: string[];
  tests: Translation["tests"];
}

/** `status >= 400 && status <= 499` names no status, so such a step would fail on the refusal that it wants. */
function statusClasses(checks: readonly string[]): object[] | undefined {
  const low = checks.map((check) => /^status >=? ?([45]00|[34]99)\b(?!.*\|\|)/.exec(check)?.[1]).find(Boolean);
  return low ? [{ type: "status", expect: Number(low) < 499 ? "4xx" : "5xx" }] : undefined;
}

export class StepWriter {
  readonly request: RequestWriter;
  #checks: string[] = [];
  #gaps: string[] = [];
  /** What the test scripts have set, which later steps read from this one's outputs. */
  #pending = new Map<string, { scope: Scope; name: string; value: Data }>();

  constructor(readonly shared: Shared, readonly plan: FolderPlan, readonly findings: Findings) {
    this.request = new RequestWriter(shared, plan);
  }

  write(item: Item): object {
    const id = this.plan.stepIds.claim(camelCase(item.name) || item.method.toLowerCase(), "step");
    for (const script of item.scripts.prerequest) this.#translate(script, false);
    const { as, request } = this.request.write(item);
    for (const script of item.scripts.test) this.#translate(script, true);
    const save = this.#save(id);
    const todo = [...this.request.gaps, ...this.#gaps];
    this.findings.gaps.push(...todo.map((gap) => `${this.plan.id}, ${id}: ${shorten(gap.replace(/\s+/g, " "), 160)}`));
    const checks = [...new Set(this.#checks)];
    return {
      id,
      as,
      request,
      check: oneOrMore(checks),
      assertions: statusClasses(checks),
      save,
      todo: oneOrMore(todo),
    };
  }

  #translate(script: string, hasResponse: boolean): void {
    const { checks, gaps, tests } = translateScript(script, this.#host(hasResponse));
    this.#checks.push(...checks);
    this.#gaps.push(
      ...gaps.map(({ source, why }) => `${why}: ${shorten(this.#withoutCredentials(source), LONGEST_GAP)}`),
    );
    this.findings.tests.translated += tests.translated;
    this.findings.tests.lost += tests.lost;
  }

  #withoutCredentials(source: string): string {
    const hidden = source.replace(/\b(Bearer|Basic) [\w.~+/=-]{8,}|eyJ[\w-]+\.[\w.-]+/g, REDACTED).replace(
      ASSIGNED_TEXT,
      (whole, name, between, quote) =>
        isSensitiveSetting(name) && name !== "key" ? `${name}${between}${quote}${REDACTED}${quote}` : whole,
    );
    return this.shared.credentials.withoutKnown([hidden]).map((part) => (typeof part === "string" ? part : REDACTED))
      .join("");
  }

  #save(id: string): Record<string, string> | undefined {
    const names = new Names();
    const saved = new Map<string, string>();
    for (const { scope, name, value } of this.#pending.values()) {
      if (value.kind === "known" || value.recorded !== undefined) continue;
      const output = names.claim(name, "value");
      saved.set(output, value.text);
      this.shared.variables.set(scope, name, computed(member(id, output), value.type), this.plan);
    }
    return unlessEmpty(saved);
  }

  #generated(name: string, placeholder: string, type?: JsonType): Data {
    const varName = this.shared.variables.varNames.claim(name, "value");
    this.plan.vars.set(varName, placeholder);
    return computed(member("vars", varName), type);
  }

  #host(hasResponse: boolean): Host {
    const { shared: { variables, credentials }, plan, findings } = this;
    return {
      get: (scope, name) => variables.get(scope, name, plan),
      set: (scope, name, written) => {
        let value = written;
        // Dynamic variables that a script stores are filled in once, so that later requests agree.
        if (value.kind === "known" && typeof value.value === "string" && value.value.includes("{{$")) {
          value = this.#generated(name, planText(this.request.fill(value.value)));
        }
        variables.set(scope, name, value, plan);
        if (hasResponse) this.#pending.set(`${scope} ${name}`, { scope, name, value });
      },
      fill: (written) => {
        const text = this.request.fill(written);
        const fixed = literalOf(text);
        if (fixed !== undefined) return known(fixed);
        if (!written.includes("{{$")) return compound(joinedExpression(text), "string");
        return asString(this.#generated(written.replace(/\$|random/g, ""), planText(text)));
      },
      generated: (name, placeholder, type) => this.#generated(name, `{{${placeholder}}}`, type),
      literal(text) {
        const variable = /^[a-z]+$/i.test(text) ? undefined : credentials.knownAs(text);
        return variable ? computed(`env.${variable}`, "string") : known(text);
      },
      schemaFile(schema) {
        const same = [...findings.schemas].find(([, other]) => jsonEquals(other, schema))?.[0];
        const path = same ?? `schemas/${plan.id}-${findings.schemas.size + 1}.yaml`;
        findings.schemas.set(path, schema);
        return `../${path}`;
      },
    };
  }
}
