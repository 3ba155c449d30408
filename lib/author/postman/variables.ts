/** Follows Postman's variables through a collection, so that each use knows where its value comes from. */
import { type Json, type JsonObject, own, typeOf } from "../../core/json.ts";
import { isSecretField, isSensitiveName, isSensitiveSetting } from "../../core/sensitive/names.ts";
import { isWebUrl } from "../../core/text.ts";
import { type Credentials, isCredential } from "../inline/credentials.ts";
import { member, Names } from "../inline/text.ts";
import { textIn, type Variable } from "./collection.ts";
import type { PostmanFiles } from "./files.ts";
import { ITERATION, type Scope } from "./script/api.ts";
import { computed, type Data, known, textOf } from "./script/terms.ts";

/** The narrowest first. */
const SCOPES: Scope[] = ["local", "data", "environment", "collection", "globals"];

/** A name such as `sortKey` may hold a plain word, and one such as `stripeKey` a credential. */
function isSecretVariable(name: string, text: string): boolean {
  const looksMadeUp = /\d/.test(text) || text.length >= 16;
  const holdsOne = [...text.matchAll(/"?([\w-]+)"?\s*[:=]\s*"?([^"&\s]+)/g)].some(([, key, value]) =>
    isSecretField(key, value)
  );
  return isSensitiveName(name) || (holdsOne && !isWebUrl(text)) ||
    isCredential({ place: looksMadeUp ? "header" : "text", name }, text);
}

/** The plan of one folder, while it is being written. */
export class FolderPlan {
  readonly steps: object[] = [];
  readonly vars = new Map<string, string>();
  /** By name, what the collection's plan passes to it. */
  readonly params = new Map<string, string>();
  readonly outputs = new Map<string, string>();
  readonly stepIds = new Names();
  #valueNames = new Names();
  #paramsByExpression = new Map<string, string>();

  /** A part is run by the collection's plan, and not by itself. */
  constructor(readonly id: string, readonly isPart: boolean) {}

  /** Takes a value that `expression` gives in the collection's plan, and gives the expression that reads it here. */
  receive(name: string, expression: string): string {
    const param = this.#paramsByExpression.get(expression) ?? this.#valueNames.claim(name, "value");
    this.#paramsByExpression.set(expression, param);
    this.params.set(param, `{{${expression}}}`);
    return member("params", param);
  }

  /** Makes a value an output, and gives the expression that reads it in the collection's plan. */
  give(name: string, expression: string): string {
    const output = [...this.outputs].find(([, one]) => one === expression)?.[0] ??
      this.#valueNames.claim(name, "value");
    this.outputs.set(output, expression);
    return member(this.id, output);
  }
}

/** A variable's value is found when it is first read, so that the project holds only those that are used. */
interface Binding {
  read(plan: FolderPlan): Data;
  /** Its text, if that is known before any run. */
  recorded?: string;
}

export class Variables {
  /** By their names in the project: the vars that are read, with their value in each environment. */
  readonly vars = new Map<string, string[]>();
  readonly varNames = new Names();
  /** The plans that give or take a value. */
  readonly linked = new Set<FolderPlan>();
  /** The names that requests use and nothing sets. */
  readonly unset = new Set<string>();
  /** The data rows, with a column for their number if a script reads that. */
  readonly rows?: JsonObject[];
  #standIns = new Map<string, Binding["read"]>();
  #scopes = new Map(SCOPES.map((scope) => [scope, new Map<string, Binding>()]));

  constructor(readonly files: PostmanFiles, readonly credentials: Credentials) {
    const { globals, collection, environments, data } = files;
    for (const variable of globals) this.#declare("globals", variable);
    for (const variable of collection.variables) this.#declare("collection", variable);
    for (const variable of environments.toReversed().flatMap(({ variables }) => variables)) {
      this.#declare("environment", variable);
    }
    this.rows = data?.rows.map((row) => ({ ...row }));
    for (const column of new Set(this.rows?.flatMap(Object.keys))) {
      this.#bind("data", column, (plan) => this.#cell(column, plan));
    }
    this.#bind("data", ITERATION, (plan) => {
      for (const [index, row] of this.rows?.entries() ?? []) row.iteration = index;
      return this.rows && this.rows.length > 1 ? this.#cell("iteration", plan) : known(0);
    });
  }

  get(scope: Scope | undefined, name: string, plan: FolderPlan): Data {
    return this.#find(scope, name)?.read(plan) ?? known(undefined);
  }

  /** Whether a file marks the variable as a secret. */
  isMarkedSecret(name: string): boolean {
    const { globals, collection, environments } = this.files;
    const all = [globals, collection.variables, ...environments.map(({ variables }) => variables)].flat();
    return all.some((variable) => variable.name === name && variable.isSecret);
  }

  has(name: string): boolean {
    return this.#find(undefined, name) !== undefined;
  }

  /** A variable's text, if that is known before any run. It does not count as read. */
  peek(name: string): string | undefined {
    return this.#find(undefined, name)?.recorded;
  }

  /** `value` must be readable by any later step of `owner`. */
  set(scope: Scope, name: string, value: Data, owner: FolderPlan): void {
    if (value.kind === "known" && value.value === undefined) this.#scopes.get(scope)?.delete(name);
    else if (
      value.kind === "known" && typeof value.value === "string" && isCredential({ place: "field", name }, value.value)
    ) {
      this.#declare(scope, { name, value: value.value, isSecret: true });
    } else {
      const read = (plan: FolderPlan): Data => {
        if (plan === owner || value.kind === "known" || value.recorded !== undefined || /^env\.\w+$/.test(value.text)) {
          return value;
        }
        this.linked.add(owner).add(plan);
        return computed(plan.receive(name, owner.give(name, value.text)), value.type);
      };
      this.#bind(scope, name, read, value.kind === "known" ? textIn(value.value) : value.recorded);
    }
  }

  /** Postman sends the braces themselves for a variable that nothing sets. It gets a var, so that `--var` can set it. */
  unsetVariable(name: string, plan: FolderPlan): Data {
    const isSecret = isSensitiveSetting(name);
    if (!isSecret) this.unset.add(name);
    const read = this.#standIns.get(name) ??
      this.#declared({ name, value: isSecret ? "" : `{{${name}}}`, isSecret }, "globals");
    this.#standIns.set(name, read);
    return computed(textOf(read(plan)), "string");
  }

  /** A variable's value in each environment. */
  valuesOf({ name, value }: Pick<Variable, "name" | "value">, scope: Scope): string[] {
    const { environments } = this.files;
    const own = (
      variables: Variable[],
    ) => (scope === "environment" ? variables.findLast((one) => one.name === name)?.value : undefined);
    return environments.length > 0
      ? environments.map(({ variables }) => textIn(own(variables) ?? value))
      : [textIn(value)];
  }

  #find(scope: Scope | undefined, name: string): Binding | undefined {
    return (scope ? [scope] : SCOPES).map((one) => this.#scopes.get(one)?.get(name)).find(Boolean);
  }

  #bind(scope: Scope, name: string, read: Binding["read"], recorded?: string): void {
    this.#scopes.get(scope)?.set(name, { read, recorded });
  }

  #declare(scope: Scope, variable: Variable): void {
    this.#bind(scope, variable.name, this.#declared(variable, scope), textIn(variable.value));
  }

  #declared(variable: Variable, scope: Scope): Binding["read"] {
    const { name, value } = variable;
    let found: Data | undefined;
    const text = textIn(value);
    const isSecret = (variable.isSecret || isSecretVariable(name, text)) &&
      !text.includes("{{");
    return () => {
      if (found) return found;
      if (isSecret || this.credentials.knownAs(text)) {
        found = computed(`env.${this.credentials.variableFor(name, text, `the Postman variable ${name}`)}`, "string");
      } else if (typeof value !== "string" || /\$\{|\/\/[^/]*@|\?.*=/.test(value)) found = known(value);
      else {
        const varName = this.varNames.claim(name, "value");
        const values = this.valuesOf(variable, scope);
        found = { ...computed(member("vars", varName), "string"), recorded: value };
        this.vars.set(varName, values);
      }
      return found;
    };
  }

  #cell(column: string, plan: FolderPlan): Data {
    const cells = this.rows?.map((row): Json | undefined => own(row, column)) ?? [];
    const types = new Set(cells.map((cell) => (cell === undefined ? undefined : typeOf(cell))));
    const expression = member("row", column);
    return computed(
      plan.isPart ? plan.receive(column, expression) : expression,
      types.size === 1 ? [...types][0] : undefined,
    );
  }
}
