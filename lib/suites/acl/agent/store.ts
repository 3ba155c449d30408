/** The files of agent sessions, under `.a3s-test/agent-sessions/`. */
import { problem } from "../../../core/diagnostic.ts";
import { fileProblem, kindOf, listFolder, makeFolder } from "../../../core/files.ts";
import { dirname, join, resolve } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import { readingStored } from "../../../run/archive/read.ts";
import { writeJsonFile } from "../../../run/archive/write.ts";

export const SCHEMA_VERSION = 1;
const SESSIONS = ".a3s-test/agent-sessions";

export interface SessionState {
  schema_version: number;
  session: string;
  surface: "web" | "gui";
  status: "active" | "passed" | "failed" | "aborted";
  url: string;
  goal: string;
  success_criteria: string[];
  allowed_origins: string[];
  browser_allowed_domains: string[];
  /** A repair that passes verification is resolved with no person's review. */
  auto_resolve_repairs?: boolean;
  event_count: number;
  /** The observation whose refs are good, if any. */
  latest_observation: number | null;
  artifacts_dir: string;
  events_path: string;
  started_at_ms: number;
  finished_at_ms: number | null;
  summary: string | null;
}

/** `root` is the workspace. */
export function sessionFolder(root: string, session: string): string {
  if (/^[\w-]{1,48}$/.test(session)) return resolve(root, SESSIONS, session);
  throw problem("test.session.id_invalid", "a session's name is 1 to 48 ASCII letters, digits, _ or -", {
    kind: "usage",
  });
}

/** Making the folder is what takes the name, so two starts cannot share one. */
export function claimFolder(root: string, session: string): string {
  const folder = sessionFolder(root, session);
  makeFolder(dirname(folder));
  try {
    Deno.mkdirSync(folder);
  } catch (cause) {
    if (!(cause instanceof Deno.errors.AlreadyExists)) throw fileProblem("create", folder, cause);
    throw problem("test.session.exists", `there is already a session "${session}"`, {
      advice: "choose another --session",
    });
  }
  makeFolder(join(folder, "artifacts"));
  return folder;
}

function sessionNames(root: string): string[] {
  const folder = resolve(root, SESSIONS);
  return listFolder(folder).map(({ name }) => name).filter((name) => kindOf(join(folder, name, "session.json")));
}

export function readState(root: string, session: string): SessionState {
  const path = join(sessionFolder(root, session), "session.json");
  if (!kindOf(path)) {
    throw problem(
      "test.session.not_found",
      `no session "${session}" here${suggestion(session, sessionNames(root), "sessions")}`,
    );
  }
  return readingStored(path, () => {
    const state: SessionState = JSON.parse(Deno.readTextFileSync(path));
    if (state?.schema_version === SCHEMA_VERSION && Array.isArray(state.success_criteria)) return state;
    throw new Error(`it is not a session of version ${SCHEMA_VERSION}`);
  });
}

export function listStates(root: string): SessionState[] {
  return sessionNames(root).map((name) => readState(root, name));
}

export interface SessionEvent {
  kind: string;
  observation_id?: number | null;
  action?: unknown;
  output?: unknown;
  error?: unknown;
}

/** Appends an event and saves the state. A session that has ended also gets its report. */
export function recordEvent(root: string, state: SessionState, event: SessionEvent): void {
  const folder = sessionFolder(root, state.session);
  const { kind, observation_id = null, action = null, output = null, error = null } = event;
  const line = { sequence: ++state.event_count, timestamp_ms: Date.now(), kind, observation_id, action, output, error };
  try {
    Deno.writeTextFileSync(join(folder, "events.jsonl"), `${JSON.stringify(line)}\n`, { append: true });
  } catch (cause) {
    throw fileProblem("write", join(folder, "events.jsonl"), cause);
  }
  if (state.status !== "active") {
    writeJsonFile(join(folder, "report.json"), { ...state, latest_observation: undefined });
  }
  writeJsonFile(join(folder, "session.json"), state);
}
