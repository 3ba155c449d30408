/** `--parallel`: starts each step as soon as those that it needs have passed. */
import type { Step } from "../document/model.ts";
import type { Attempt, Call } from "./context.ts";
import { runStep, type StepEnd } from "./step.ts";

/** Why a step rules out running by dependencies, as a key and in words. */
function obstacle({ onSuccess, onFailure, call }: Step): [string, string] | undefined {
  const jump = onSuccess[0] ?? onFailure.find((action) => action.type !== "retry");
  if (jump) {
    const list = onSuccess.length > 0 ? "onSuccess" : "onFailure";
    return ["controlFlow", `has an ${list} action of type "${jump.type}", which redirects control flow`];
  }
  if (onFailure.some((action) => action.stepId ?? action.call)) {
    return ["retryReference", "has a retry action that runs another step or workflow first"];
  }
  return call && ["subWorkflow", "calls another workflow"];
}

/** Gives nothing if the workflow must run in sequence. After a failure no step starts, and those under way finish. */
export async function inParallel(call: Call): Promise<StepEnd | undefined> {
  const { workflow, execution } = call;
  const blocker = workflow.steps.find(obstacle);
  if (blocker) {
    const [reason, words] = obstacle(blocker)!;
    const message = `workflow "${workflow.id}" runs sequentially because step "${blocker.id}" ${words}`;
    execution.fallbacks.set(workflow, { workflowId: workflow.id, stepId: blocker.id, reason, message });
    return undefined;
  }
  // Each step has a log of its own, so that the trace is in step order whatever the timing.
  const logs = workflow.steps.map((): Attempt[] => []);
  const running = new Map<Step, Promise<StepEnd | undefined>>();
  let halted = false;
  async function start(step: Step): Promise<StepEnd | undefined> {
    await Promise.allSettled([...step.needs].map((need) => running.get(need)));
    if (halted) return undefined;
    let end: StepEnd | undefined;
    try {
      return end = await runStep({ ...call, log: logs[step.index] }, step);
    } finally {
      if (!end || end.failure) halted = true;
    }
  }
  for (const step of workflow.steps) running.set(step, start(step));
  const settled = await Promise.allSettled(running.values());
  for (const attempt of logs.flat()) call.log.push(attempt);
  const ends = settled.map((each) => {
    if (each.status === "rejected") throw each.reason;
    return each.value;
  });
  const end = ends.find((each) => each?.failure) ?? ends.at(-1)!;
  end.attempt.last = true;
  return end;
}
