/** Chooses the action that follows an attempt. */
import type { Action, WorkflowReference } from "../document/model.ts";
import { quiet, type Scope } from "../expression/scope.ts";
import type { AttemptContext, Failure, WorkflowCall, WorkflowResult } from "./context.ts";
import { inputsFrom } from "./values.ts";

export interface Choice {
  action?: Action;
  /** The last retry that would have been taken, were it not used up. */
  spentRetry?: Action;
  /** A success action could not be judged, so it is not known where the workflow should go. */
  failure?: Failure;
}

/** Gives `true`, `false`, or why one of the criteria could not be evaluated. */
async function criteriaHold(action: Action, { scope, pause }: AttemptContext): Promise<boolean | string> {
  for (const criterion of action.criteria) {
    if (pause) await pause("check", criterion.span);
    const judgement = criterion.judge(quiet(scope), true);
    if (!judgement.passed) return judgement.isBroken && judgement.reason;
  }
  return true;
}

/** The first action whose criteria hold. `retries` says how often each has been taken. */
export async function chooseAction(context: AttemptContext, retries: Map<Action, number>): Promise<Choice> {
  const { attempt: { step, failure }, scope, pause } = context;
  let spentRetry: Action | undefined;
  for (const action of failure ? step.onFailure : step.onSuccess) {
    if (pause) await pause("action", action.span);
    const holds = await criteriaHold(action, context);
    if (typeof holds === "string") {
      const message = `the action "${action.name}" cannot be judged: ${holds}`;
      if (!failure && !scope.isDryRun) return { failure: { code: "success-criteria-failed", message } };
      scope.warn(message);
    } else if (holds) {
      if (action.type !== "retry" || (retries.get(action) ?? 0) < action.retryLimit) return { action };
      spentRetry = action;
    }
  }
  return { spentRetry };
}

/** Runs the workflow that an action names, with the action's parameters or else the present inputs. */
export function callActionWorkflow(
  call: WorkflowCall,
  reference: WorkflowReference,
  { parameters }: Action,
  scope: Scope,
): Promise<WorkflowResult> {
  const inputs = parameters.length > 0 ? inputsFrom(parameters, scope) : scope.inputs;
  return call.callWorkflow(call.links.workflowOf(reference), inputs, { idPrefix: `${call.idPrefix}${reference.id}/` });
}
