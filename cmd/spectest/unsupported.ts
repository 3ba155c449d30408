/** Stands in for the parts of SpecTest that are left out, whatever arguments they are given. */
import type { Problem } from "../../lib/core/diagnostic.ts";
import { type Command, defineCommand, usageProblem } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";

const INSTEAD = {
  generate: "write the suite by hand or with SpecTest; aat generate makes an AAT project from OpenAPI",
  config: "to give --triage a model, set AAT_LLM_ENDPOINT, AAT_LLM_MODEL and AAT_LLM_API_KEY",
  mcp: "aat mcp serve serves AAT projects",
  "run --only-changed": "leave the flag out to run every scenario, or split them with --shard",
};

export function unsupported(name: keyof typeof INSTEAD): Problem {
  return usageProblem(`aat spectest ${name} is not supported`, INSTEAD[name]);
}

export function refusal(name: keyof typeof INSTEAD): Command {
  const refuse = (): number => {
    showProblem(unsupported(name));
    return 1;
  };
  return defineCommand({ flags: {}, run: refuse, onProblem: refuse });
}
