/** Sends one step's request, and presents the exchange to expressions. */
import { Problem, problem } from "../../../core/diagnostic.ts";
import { valueAt } from "../../../query/pointer.ts";
import { DEFAULT_TIMEOUT_MS, headerValue, type SendOptions } from "../../../transport/message.ts";
import { Pacer } from "../../../transport/pacing.ts";
import { expectsRedirect } from "../document/statuses.ts";
import type { Exchange } from "../expression/scope.ts";
import { buildRequest } from "../request/build.ts";
import { Gaps } from "../request/gaps.ts";
import type { AttemptContext, Deadline, Execution, Failure } from "./context.ts";
import { bodyReader } from "./response.ts";
import { isLoopbackUrl } from "../../../core/loopback.ts";

const DEFAULT_TRANSPORT: SendOptions = { maxBodyBytes: 10 * 1024 * 1024, maxRedirects: 10, refuseDowngrade: true };
const DEFAULT_RATE = 10;
const DEFAULT_BURST = 20;

/** By rate, and shared by all runs, so that a batch as a whole keeps to it. */
const pacers = new Map<number, Pacer>();

function pacerFor(url: string, { options, run }: Execution): Pacer | undefined {
  const rate = options.rate ?? (isLoopbackUrl(url) ? 0 : DEFAULT_RATE);
  if (rate === 0 || options.answer) return undefined;
  if (!pacers.has(rate)) pacers.set(rate, new Pacer(1000 / rate, options.rate ? 1 : DEFAULT_BURST, run.clock));
  return pacers.get(rate);
}

/** With `--expr-diagnostics error`, ends the run if anything in the attempt has had no value so far. */
export function checkDiagnostics({ call, attempt: { warnings } }: AttemptContext): void {
  const { expressionDiagnostics, dryRun } = call.execution.options;
  if (expressionDiagnostics !== "error" || dryRun || warnings.length === 0) return;
  throw problem("expression-diagnostics", warnings.join("; "));
}

function unanswered({ code, message }: Problem): Failure {
  // The transport names the setting of an AAT environment, and here it is a flag.
  const reworded = message.replace("tls.caFile", "--ca-file");
  const advice = code === "response-too-large" ? "; raise it with --max-response-size" : "";
  return { code, message: reworded + advice, unanswered: true };
}

/** Fills in the attempt and `scope.exchange`. Gives a failure if no usable answer came. */
export async function performExchange(context: AttemptContext, deadline: Deadline): Promise<Failure | undefined> {
  const { call, attempt, runStep, scope } = context;
  const { execution } = call;
  const { run, options, transportWarnings, originals } = execution;
  const { step } = attempt;
  const endpoint = call.links.endpointOf(step);
  if (!endpoint) {
    throw problem(
      "unsupported-asyncapi-transport",
      "unsupported transport: AsyncAPI steps can be validated, but not run",
    );
  }
  const gaps = new Gaps(scope, call.declaredInputs);
  const built = buildRequest(step, endpoint, { gaps, headers: options.headers, secrets: run.secrets });
  const { request } = built;
  const { method, url, headers } = request;
  const exchange: Exchange = {
    method,
    path: built.pathValues,
    request: { url, header: (name) => headerValue(headers, name), body: (keys) => valueAt(built.bodyValue, keys) },
  };
  attempt.request = request;
  scope.exchange = exchange;
  transportWarnings.noteRequest(request);
  checkDiagnostics(context);

  const usualMs = options.transport?.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const leftMs = deadline.at - run.clock.now();
  const { answer } = options;
  try {
    const response = await runStep.send(request, {
      ...DEFAULT_TRANSPORT,
      ...options.transport,
      timeoutMs: Math.min(usualMs, leftMs),
      redirects: expectsRedirect(step) ? false : undefined,
      unverified: options.insecureHosts?.length ? (each) => transportWarnings.isUnverified(each) : undefined,
      pacer: pacerFor(url, execution),
      carrier: answer && (async (sent) => await answer(sent, call.workflow.id, step.id)),
    });
    attempt.response = response;
    exchange.response = {
      status: response.status,
      url: response.redirects?.at(-1)?.to ?? url,
      header: (name) => headerValue(response.headers, name),
      body: bodyReader(response, originals),
    };
  } catch (thrown) {
    if (!(thrown instanceof Problem) || thrown.kind !== "runtime") throw thrown;
    return thrown.code === "timeout" && leftMs <= usualMs ? deadline.failure : unanswered(thrown);
  }
  const { redirectFailure } = runStep;
  return redirectFailure ? { code: "success-criteria-failed", message: redirectFailure } : undefined;
}
