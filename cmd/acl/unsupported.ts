/** Stands in for the parts of A3S Test that are left out, whatever arguments they are given. */
import { type Command, defineCommand, usageProblem } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";

export function refusal(what: string, advice: string = "aat acl capabilities lists what is supported"): Command {
  const refuse = (): number => {
    showProblem(usageProblem(`not supported: this command needs ${what}, which aat does not have`, advice));
    return 2;
  };
  return defineCommand({ flags: {}, run: refuse, onProblem: refuse });
}
