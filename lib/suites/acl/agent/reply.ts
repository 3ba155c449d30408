/** What is asked of an agent session, and what it answers. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import type { AdviceRequest } from "../advice/advise.ts";
import type { Inspection } from "../context/observer.ts";
import type { Failure } from "../execute/results.ts";
import type { ReviewAnswer, ReviewRequest } from "../review/reviewer.ts";
import type { Output } from "../surface/surface.ts";
import { type Action, PROTOCOL_REVISION } from "../suite/action.ts";
import type { SessionState } from "./store.ts";

export type Request =
  | { kind: "observe"; interactive: boolean }
  | { kind: "inspect"; inspection: Inspection }
  | AdviceRequest
  | ReviewRequest
  | { kind: "act"; action: Action; observation?: number; /** What the event is called. */ command?: string }
  | {
    kind: "finish";
    status: "passed" | "failed";
    summary: string; /** Where to write a suite. */
    save?: string;
    force?: boolean;
  }
  | { kind: "abort"; summary: string };

export interface Reply extends ReviewAnswer {
  protocol_revision: number;
  session: string;
  status: SessionState["status"];
  /** A command to try next. */
  next?: string;
  observation_id?: number | null;
  output?: Output;
  error?: Failure;
  artifacts_dir?: string;
  report_path?: string;
  /** The suite that was written, and the variables that it reads. */
  saved?: { path: string; variables: string[] };
}

/** `ref` is an example of the latest observation's refs. */
export function replyOf({ session, status, latest_observation: latest }: SessionState, ref: string = "@e1"): Reply {
  const command = latest ? `click ${ref} --observation ${latest}` : "observe --interactive";
  const next = status === "active" ? `aat acl agent ${command} --session ${session}` : undefined;
  return { protocol_revision: PROTOCOL_REVISION, session, status, next };
}

export function inactive({ session, status, summary }: SessionState): Problem {
  return problem("test.session.inactive", `the session "${session}" has ended (${status}: ${summary})`);
}
