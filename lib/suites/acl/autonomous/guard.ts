/** What a model may do. Each of its decisions passes through here before anything is done. */
import { Problem } from "../../../core/diagnostic.ts";
import { containedFile } from "../../../core/files.ts";
import type { Json } from "../../../core/json.ts";
import { isAbsolute } from "../../../core/path.ts";
import { decodeJson } from "../../../core/shape/mod.ts";
import { printable, shorten } from "../../../core/text.ts";
import { DECISION, type Decision } from "../provider/planner.ts";
import { type Action, urlOf } from "../suite/action.ts";
import { admitted } from "../suite/write.ts";
import type { AgentRunConfig } from "./config.ts";
import { agentProblem } from "./report.ts";

/** An action is also held to the rules of a suite's step, such as its ranges. */
export function decisionIn(answer: Json): Decision {
  try {
    const decision = decodeJson(DECISION, answer);
    if (decision.type === "act") return { ...decision, action: admitted(decision.action) };
    if ((decision.type === "finish" ? decision.summary : decision.reason).trim()) return decision;
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    const why = shorten(printable(thrown.diagnostics[0].message), 300);
    throw agentProblem("decision_invalid", `the model's decision is not valid: ${why}`);
  }
  throw agentProblem("decision_invalid", "the model ended with no word on why");
}

export function checkAddress(address: string, { policy }: AgentRunConfig, lead: string): void {
  const url = URL.parse(address);
  if (url && /^https?:$/.test(url.protocol) && policy.admits(url, true)) return;
  const place = url?.origin.startsWith("http") ? url.origin : shorten(JSON.stringify(address), 100);
  const message = `${lead} ${place}, which is not among the allowed origins (${policy.origins.join(", ")})`;
  throw agentProblem("policy.navigation_origin_denied", message);
}

export function checkAction(action: Action, config: AgentRunConfig): void {
  const { allow_actions } = config;
  const isAllowed = allow_actions.includes(action.type) ||
    (action.type === "insert_text" && allow_actions.includes("type"));
  if (!isAllowed) {
    throw agentProblem(
      "policy.action_denied",
      `the model chose ${action.type}, and may only ${allow_actions.join(", ")}`,
    );
  }
  const url = urlOf(action);
  if (url !== undefined) checkAddress(url, config, "the model chose to go to");
  // A page's text can steer the model, and must not get it to upload any file of the machine.
  const isOurs = (path: string): boolean =>
    !isAbsolute(path) && !/(?:^|[\\/])\.[^\\/]/.test(path) && !!containedFile(".", path);
  if (action.type === "upload" && !action.paths.every(isOurs)) {
    throw agentProblem(
      "policy.action_denied",
      "the model may upload only files under the working folder that are not hidden",
    );
  }
}
