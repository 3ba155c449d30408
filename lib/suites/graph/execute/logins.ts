/** Credentials that a plan fetches. Each such plan runs once for a command, and its cleanup comes after all else. */
import { type Problem, problem, type Span, throwErrors } from "../../../core/diagnostic.ts";
import { type JsonObject, own } from "../../../core/json.ts";
import { dictionary, keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Credentials } from "../../../environment/credentials.ts";
import type { Environment } from "../../../environment/file.ts";
import type { Auth, Secret } from "../../../environment/format.ts";
import { valueText } from "../../../expr/values.ts";
import type { Verdict } from "../../../run/outcome.ts";
import { Run, type RunReport } from "../../../run/run.ts";
import { PUBLIC_CREDENTIALS } from "../../../transport/auth.ts";
import type { Plan } from "../compose/plan.ts";
import { ANONYMOUS } from "../format/identity.ts";
import { ProblemList } from "../format/problems.ts";
import { pathFrom } from "../project/files.ts";
import type { Flow, LoginCredential, Logins, Use } from "./flow.ts";
import { executeWithin } from "./plan.ts";

/** Loads a login plan, and makes its flow. */
export interface LoginHost {
  loadPlan(path: string, span: Span | undefined): Promise<Plan>;
  newFlow(run: Run, plan: Plan, use: Use): Flow;
  invocation: object;
  environment: Environment;
  credentials: Credentials;
}

interface Login {
  outputs: Promise<JsonObject>;
  /** Some request was let in with it. */
  hasWorked: boolean;
}

function planSecrets(auth: Auth | undefined): Secret[] {
  return Object.values(auth?.credentials ?? {}).filter(({ source }) => source === "plan");
}

/** Equal for secrets that one login serves, such as two outputs of it. */
function keyOf(secret: Secret): string {
  return JSON.stringify([pathFrom(spanOf(secret, "plan"), secret.plan ?? ""), secret.values]);
}

export class PlanLogins implements Logins {
  #current = new Map<string, Login>();
  /** For each login that has run, oldest first: what lets it go on to its cleanup. */
  #finishers: (() => Promise<RunReport>)[] = [];
  /** For each login that is under way, those that its own steps are waiting for. */
  #waitsFor = new Map<string, Set<string>>();
  /** The login that each login run belongs to. */
  #keyOfRun = new WeakMap<Run, string>();

  constructor(readonly host: LoginHost) {}

  credentialFor(auth: Auth, run: Run): LoginCredential | undefined {
    const secrets = planSecrets(auth);
    const header = this.host.credentials.for(auth)?.header;
    if (secrets.length === 0 || header === undefined) return undefined;
    let used: { key: string; login: Login }[] = [];
    return {
      header,
      value: async (context) => {
        used = secrets.map((secret) => ({ key: keyOf(secret), login: this.#login(secret, run) }));
        const credentials = dictionary(auth.credentials);
        for (const [name, secret] of Object.entries(credentials).filter(([, one]) => secrets.includes(one))) {
          const value = credentialIn(await used[secrets.indexOf(secret)].login.outputs, secret);
          if (!PUBLIC_CREDENTIALS.includes(name)) context.secrets.add(value);
          credentials[name] = { source: "literal", value };
        }
        return await this.host.credentials.for({ ...auth, credentials })?.value(context) ?? "";
      },
      hasLapsed: (status) => {
        const hasLapsed = status === 401 && used.some(({ login }) => login.hasWorked);
        for (const { key, login } of used) {
          login.hasWorked ||= status !== 401;
          if (hasLapsed && this.#current.get(key) === login) this.#current.delete(key);
        }
        return hasLapsed;
      },
    };
  }

  /** Runs the cleanup of every login, newest first. Gives what may remain. */
  async finish(): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (let finish; (finish = this.#finishers.pop());) {
      const { result, summary } = await finish();
      if (result.errorCode !== "leftovers") continue;
      problems.push(problem("leftovers", `after the login ${summary.planName}, ${result.error}`, { kind: "runtime" }));
    }
    this.#current.clear();
    return problems;
  }

  #login(secret: Secret, asker: Run): Login {
    const key = keyOf(secret);
    const askersKey = this.#keyOfRun.get(asker);
    if (askersKey && this.#waitsFor.has(askersKey)) {
      if (this.#leadsTo(key, askersKey)) {
        const message =
          `the login ${secret.plan} needs a credential that waits for that login; send its steps as anonymous`;
        throw problem("auth-failed", message, { span: spanOf(secret, "plan") });
      }
      this.#waitsFor.get(askersKey)?.add(key);
    }
    const login = this.#current.get(key) ?? { outputs: this.#run(secret, key, asker), hasWorked: false };
    this.#current.set(key, login);
    return login;
  }

  #leadsTo(from: string, to: string): boolean {
    return from === to || [...this.#waitsFor.get(from) ?? []].some((next) => this.#leadsTo(next, to));
  }

  /** Its run stays open once the steps are done, until {@link finish}. */
  async #run(secret: Secret, key: string, asker: Run): Promise<JsonObject> {
    const { host } = this;
    const span = spanOf(secret, "plan");
    const plan = await host.loadPlan(pathFrom(span, secret.plan ?? ""), span);
    const { signal, journals, allowLeftovers } = asker;
    const run = new Run({ signal, journals, allowLeftovers });
    // The environment's own credential cannot sign the login that fetches it.
    const isOwnCredential = planSecrets(host.environment.auth).some((one) => keyOf(one) === key);
    const flow = host.newFlow(run, plan, {
      params: paramsFor(plan, secret),
      as: isOwnCredential ? ANONYMOUS : undefined,
    });
    this.#keyOfRun.set(run, key);
    this.#waitsFor.set(key, new Set());
    const stepsDone = Promise.withResolvers<Verdict>();
    const mayFinish = Promise.withResolvers<void>();
    const report = run.perform({ language: "aat", planName: plan.name }, async () => {
      const verdict = await executeWithin(flow, host.invocation);
      stepsDone.resolve(verdict);
      await mayFinish.promise;
      return verdict;
    });
    const { outcome, error, outputs }: Verdict = await Promise.race([
      stepsDone.promise,
      report.then(({ result }) => result),
    ]);
    this.#waitsFor.delete(key);
    this.#finishers.push(() => {
      mayFinish.resolve();
      return report;
    });
    if (outcome !== "passed") {
      const message = `the login ${secret.plan} did not pass: ${run.redactor.text(error ?? outcome)}`;
      throw problem("auth-failed", message, { span, kind: "runtime" });
    }
    return Object.assign({}, ...flow.state.steps.values().map((state) => state.outputs), outputs);
  }
}

function paramsFor({ loaded: { params = {} } }: Plan, secret: Secret): JsonObject {
  const { values = {}, plan } = secret;
  const found = new ProblemList();
  for (const name of Object.keys(values).filter((one) => !Object.hasOwn(params, one))) {
    found.unknown("param", `${plan} has no param "${name}"`, name, Object.keys(params), keySpanOf(values, name));
  }
  for (const name of Object.keys(params).filter((one) => params[one] === null && !Object.hasOwn(values, one))) {
    found.error("missing-input", `${plan} needs a value for its param "${name}"`, spanOf(secret, "plan"));
  }
  throwErrors(found.all);
  return values;
}

function credentialIn(outputs: JsonObject, secret: Secret): string {
  const { plan, output = "" } = secret;
  const value = valueText(own(outputs, output) ?? null);
  if (value.trim() !== "") return value;
  const message = `the login ${plan} gave no output "${output}"${suggestion(output, Object.keys(outputs), "outputs")}`;
  throw problem("auth-failed", message, { span: spanOf(secret, "output"), kind: "runtime" });
}
