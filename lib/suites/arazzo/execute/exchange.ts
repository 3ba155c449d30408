/** Sends one step's request, and presents what came back to expressions. */
import { Problem, problem } from "../../../core/diagnostic.ts";
import { type Json, parseJson } from "../../../core/json.ts";
import { gjsonRaw } from "../../../query/gjson/mod.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Step as RunStep } from "../../../run/step.ts";
import { DEFAULT_TIMEOUT_MS, headerValue, type Request, type Response } from "../../../transport/message.ts";
import { Pacer } from "../../../transport/pacing.ts";
import type { Step } from "../document/model.ts";
import type { Message, Scope } from "../expression/scope.ts";
import { buildRequest } from "../request/build.ts";
import type { Attempt, Call, Deadline, Execution, Failure } from "./context.ts";

/** From this size on, finding a few members in the text is cheaper than building the whole body. */
const LARGE_BYTES = 256 * 1024;
const MOST_SCANS = 4;

function bodyReader({ body, headers, truncated }: Response): Message["body"] {
  const members = new Map<string, Json | undefined>();
  return (keys) => {
    if (truncated) {
      const advice = "record again with a larger --trace-max-body-bytes";
      throw problem("replay-response-missing", `the trace holds only the start of this body; ${advice}`);
    }
    if (!body) return undefined;
    if (/xml|html/.test(headerValue(headers, "Content-Type") ?? "") && /^\s*</.test(body.text) || !body.isJson) {
      return valueAt(body.text, keys);
    }
    const [first, ...rest] = keys;
    const scans = body.size >= LARGE_BYTES && /^(?:0|[1-9]\d*|[A-Za-z_][\w-]*)$/.test(first ?? "");
    if (scans && !members.has(first) && members.size < MOST_SCANS) {
      const raw = gjsonRaw(body.text, first);
      members.set(first, raw === undefined ? undefined : parseJson(raw));
    }
    return members.has(first) ? valueAt(members.get(first), rest) : valueAt(body.json, keys);
  };
}

const LOOPBACK = /^https?:\/\/(?:[^/@]*@)?(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:[/?]|$)/i;
/** By rate, and shared by all runs, so that a batch as a whole keeps to it. */
const pacers = new Map<number, Pacer>();

function pacerFor(url: string, { options, run }: Execution): Pacer | undefined {
  const rate = options.answer ? 0 : options.rate ?? (LOOPBACK.test(url) ? 0 : 10);
  if (rate === 0) return undefined;
  if (!pacers.has(rate)) pacers.set(rate, new Pacer(1000 / rate, options.rate ? 1 : 20, run.clock));
  return pacers.get(rate);
}

function noteCleartext({ url, headers }: Request, { transportWarnings }: Execution): void {
  if (!url.startsWith("http:") || LOOPBACK.test(url)) return;
  if ((headerValue(headers, "Authorization") ?? headerValue(headers, "Cookie")) === undefined) return;
  const host = URL.parse(url)?.host ?? "";
  const message = `credentials go to ${host} over http, unencrypted`;
  transportWarnings.set(host, { kind: "cleartextCredentials", hosts: [host], message });
}

function isExempt(url: URL, { options, transportWarnings }: Execution): boolean {
  const names = ["*", url.hostname, `${url.hostname}:${url.port || 443}`];
  const entry = options.insecureHosts!.find((host) => names.includes(host.toLowerCase()));
  if (entry) transportWarnings.delete(`unused ${entry}`);
  return entry !== undefined;
}

/** A step that tests for a redirect must be shown it. */
const expectsRedirect = (step: Step) =>
  step.criteria.some(({ condition, context }) =>
    context === "$statusCode"
      ? /(?<!\d)3(?!04)/.test(condition)
      : /\$statusCode\s*(?:==\s*["']?30[12378]|>=\s*30[01])\b|\b30[12378]\s*==\s*\$statusCode/.test(condition)
  );

/** Fills in the attempt and `scope.exchange`. Gives a failure if no usable answer came. */
export async function exchange(
  call: Call,
  attempt: Attempt,
  record: RunStep,
  scope: Scope,
  deadline: Deadline,
): Promise<Failure | undefined> {
  const { execution, execution: { run, options } } = call;
  const { step } = attempt;
  if (!step.operation?.endpoint) {
    throw problem(
      "unsupported-asyncapi-transport",
      "unsupported transport: AsyncAPI steps can be validated, but not run",
    );
  }
  const built = buildRequest(step, scope, options.headers, options.dryRun === true);
  const { path } = built;
  const request = attempt.request = built.request;
  const { method, url, headers } = request;
  const sent: Message = {
    url,
    header: (name) => headerValue(headers, name),
    body: (keys) => valueAt(built.value, keys),
  };
  scope.exchange = { method, path, request: sent };
  for (const key of built.keys) run.secrets.suspect(key);
  noteCleartext(request, execution);
  if (options.expressionDiagnostics === "error" && !options.dryRun && attempt.warnings.length > 0) {
    throw problem("expression-diagnostics", attempt.warnings.join("; "));
  }

  const usual = options.transport?.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const left = deadline.at - run.clock.now();
  const { answer } = options;
  try {
    const response = attempt.response = await record.send(request, {
      maxBodyBytes: 10 * 1024 * 1024,
      maxRedirects: 10,
      refuseDowngrade: true,
      ...options.transport,
      timeoutMs: Math.min(usual, left),
      redirects: expectsRedirect(step) ? false : undefined,
      unverified: options.insecureHosts?.length ? (each) => isExempt(each, execution) : undefined,
      pacer: pacerFor(url, execution),
      ...answer && { carrier: (each) => Promise.resolve(answer(each, call.workflow.id, step.id)) },
    });
    scope.exchange.response = {
      status: response.status,
      url: response.redirects?.at(-1)?.to ?? url,
      header: (name) => headerValue(response.headers, name),
      body: bodyReader(response),
    };
    if (record.redirectFailure) return { code: "success-criteria-failed", message: record.redirectFailure };
  } catch (thrown) {
    if (!(thrown instanceof Problem) || thrown.kind !== "runtime") throw thrown;
    if (thrown.code === "timeout" && left <= usual) return deadline.failure;
    const advice = thrown.code === "response-too-large" ? "; raise it with --max-response-size" : "";
    return { code: thrown.code, message: thrown.message.replace("tls.caFile", "--ca-file") + advice, unanswered: true };
  }
}
