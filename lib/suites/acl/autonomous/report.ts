/** The report of an `agent run`, and how each way of ending maps to a status and an exit code. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { CANCELLED, type Failure, failureOf } from "../execute/results.ts";
import { ProviderFailed } from "../provider/answer.ts";
import type { Decision } from "../provider/planner.ts";
import type { Output } from "../surface/surface.ts";

export const RUN_PROTOCOL = "a3s.test.agent-run/1";

export const EXIT_CODES = {
  succeeded: 0,
  failed: 1,
  policy_denied: 1,
  budget_exceeded: 1,
  timed_out: 124,
  cancelled: 130,
};
export type AgentStatus = keyof typeof EXIT_CODES;

export interface AgentError extends Failure {
  retryable: boolean;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cost_microusd: number;
}

export interface Turn {
  turn: number;
  observation: Output;
  /** Null if the model's answer was none. */
  decision: Decision | null;
  decision_digest: string;
  request_id: string | null;
  usage: Usage;
  llm_duration_ms: number;
  output: Output | null;
  error: AgentError | null;
}

export interface AgentReport {
  protocol: string;
  run_id: string;
  config: string;
  surface: "web";
  initial_url: string;
  allowed_origins: string[];
  allowed_domains: string[];
  started_at_ms: number;
  finished_at_ms: number;
  result: {
    provider: { provider: string; model: string };
    prompt_version: string;
    status: AgentStatus;
    summary: string | null;
    usage: Usage;
    turns: Turn[];
    error: AgentError | null;
  };
  verification: { id: string; output: Output | null; error: Failure | null }[];
  cleanup_error: Failure | null;
}

export function agentProblem(code: string, message: string): Problem {
  return problem(`test.agent.${code}`, message, { kind: "runtime" });
}

export function agentErrorOf(thrown: unknown): AgentError {
  return { ...failureOf(thrown), retryable: thrown instanceof ProviderFailed && thrown.retryable };
}

export function statusAfter({ code }: Failure): AgentStatus {
  if (code === CANCELLED.code) return "cancelled";
  if (code === "test.agent.timeout") return "timed_out";
  if (code.startsWith("test.agent.policy.")) return "policy_denied";
  return code.startsWith("test.agent.budget.") ? "budget_exceeded" : "failed";
}
