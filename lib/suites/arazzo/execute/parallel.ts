/** `--parallel`: starts each step as soon as those that it needs have passed. */
import type { Step } from "../document/model.ts";
import type { Attempt, WorkflowCall } from "./context.ts";
import { performStep, type StepEnd } from "./step.ts";

/** Why a step rules out running by dependencies: arazzo-cli's key for it, and the words. */
function obstacleIn({ onSuccess, onFailure, subWorkflow }: Step): { reason: string; words: string } | undefined {
  const jump = onSuccess[0] ?? onFailure.find((action) => action.type !== "retry");
  if (jump) {
    const list = onSuccess.length > 0 ? "onSuccess" : "onFailure";
    return {
      reason: "controlFlow",
      words: `has an ${list} action of type "${jump.type}", which redirects control flow`,
    };
  }
  if (onFailure.some((action) => action.stepId ?? action.workflow)) {
    return { reason: "retryReference", words: "has a retry action that runs another step or workflow first" };
  }
  return subWorkflow && { reason: "subWorkflow", words: "calls another workflow" };
}

/** Gives nothing if the workflow must run in sequence. After a failure no step starts, and those under way finish. */
export async function inParallel(call: WorkflowCall): Promise<StepEnd | undefined> {
  const { workflow, execution } = call;
  for (const step of workflow.steps) {
    const obstacle = obstacleIn(step);
    if (!obstacle) continue;
    const message = `workflow "${workflow.id}" runs sequentially because step "${step.id}" ${obstacle.words}`;
    execution.fallbacks.set(workflow, { workflowId: workflow.id, stepId: step.id, reason: obstacle.reason, message });
    return undefined;
  }

  // Each step has a log of its own, so that the trace is in step order whatever the timing.
  const logs = workflow.steps.map((): Attempt[] => []);
  const running = new Map<Step, Promise<StepEnd | undefined>>();
  let isHalted = false;
  async function start(step: Step): Promise<StepEnd | undefined> {
    await Promise.allSettled([...step.needs].map((need) => running.get(need)));
    if (isHalted) return undefined;
    try {
      const end = await performStep({ ...call, log: logs[step.index] }, step);
      isHalted ||= end.failure !== undefined;
      return end;
    } catch (thrown) {
      isHalted = true;
      throw thrown;
    }
  }
  for (const step of workflow.steps) running.set(step, start(step));
  await Promise.allSettled(running.values());
  for (const attempt of logs.flat()) call.log.push(attempt);
  const ends = await Promise.all(running.values());
  const end = ends.find((each) => each?.failure) ?? ends.at(-1);
  if (end) end.attempt.isLast = true;
  return end;
}
