/** Opens a session: its folder, its ledger, and a browser on its first page. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { Secrets } from "../../../core/secrets.ts";
import { Redactor } from "../../../run/redaction.ts";
import { Ledger } from "../ledger/ledger.ts";
import { tryLockSession } from "../ledger/locks.ts";
import { Artifacts } from "../surface/artifacts.ts";
import type { Output } from "../surface/surface.ts";
import { WebSurface, type WebSurfaceOptions } from "../web/surface.ts";
import { OriginPolicy } from "./policy.ts";
import { claimFolder, readState, SCHEMA_VERSION, sessionFolder, type SessionState } from "./store.ts";

export interface StartOptions {
  /** The workspace. */
  root: string;
  url: string;
  session: string;
  goal: string;
  success: string[];
  allowOrigins: string[];
  allowDomains: string[];
  browser: Omit<WebSurfaceOptions, "admits" | "hosts">;
  commandTimeoutMs: number;
  /** With no command for this long, the session is aborted. */
  idleTimeoutMs?: number;
  autoResolveRepairs?: boolean;
  /** The session is an earlier one that has ended or was killed. It goes on with a new browser. */
  resumes?: boolean;
}

export interface Opened {
  state: SessionState;
  policy: OriginPolicy;
  surface: WebSurface;
  ledger: Ledger;
  /** It shows that a live process has the session. */
  lock: Disposable;
  /** That of opening the page. */
  output: Output;
}

function firstState(options: StartOptions, policy: OriginPolicy, artifacts: Artifacts): SessionState {
  const { root, session, resumes } = options;
  const earlier = resumes ? readState(root, session) : undefined;
  return {
    schema_version: SCHEMA_VERSION,
    session,
    surface: "web",
    status: "active",
    url: artifacts.redactor.text(options.url),
    goal: options.goal,
    success_criteria: options.success,
    allowed_origins: policy.origins,
    browser_allowed_domains: policy.domains,
    auto_resolve_repairs: options.autoResolveRepairs || undefined,
    event_count: earlier?.event_count ?? 0,
    latest_observation: null,
    artifacts_dir: artifacts.folder,
    events_path: join(sessionFolder(root, session), "events.jsonl"),
    started_at_ms: earlier?.started_at_ms ?? Date.now(),
    finished_at_ms: null,
    summary: null,
  };
}

/** `adopt` takes charge of what was opened. If anything up to its end fails, all is undone. */
export async function openSession<T>(
  options: StartOptions,
  signal: AbortSignal,
  adopt: (opened: Opened) => T,
): Promise<T> {
  const { root, url, session, resumes } = options;
  const policy = new OriginPolicy([url, ...options.allowOrigins], options.allowDomains);
  const folder = resumes ? sessionFolder(root, session) : claimFolder(root, session);
  const lock = tryLockSession(folder);
  if (!lock) throw problem("test.session.exists", `another process has the session "${session}"`);
  const artifacts = new Artifacts(join(folder, "artifacts"), "web", new Redactor(new Secrets()));
  artifacts.redactor.secrets.addUrl(url);
  let surface: WebSurface | undefined;
  try {
    const browser = { ...options.browser, hosts: policy.hosts, admits: policy.admits.bind(policy) };
    surface = await WebSurface.open(browser, artifacts, { signal, timeoutMs: options.commandTimeoutMs });
    const output = await surface.perform({ type: "navigate", url }, signal);
    const state = firstState(options, policy, artifacts);
    const report = join(folder, "report.json");
    if (kindOf(report)) Deno.removeSync(report);
    return adopt({ state, policy, surface, ledger: new Ledger(folder), lock, output });
  } catch (thrown) {
    // The reason that it did not start matters more than a failure to close.
    await surface?.close().catch(() => {});
    lock[Symbol.dispose]();
    if (!resumes) Deno.removeSync(folder, { recursive: true });
    throw thrown;
  }
}
