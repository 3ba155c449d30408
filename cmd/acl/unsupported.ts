/** Stands in for the parts of A3S Test that are left out, whatever arguments they are given. */
import { type Command, defineCommand, usageProblem } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";

export function refusal(what: string): Command {
  const advice = /workers|distributed/.test(what)
    ? "split a suite across machines with aat acl run --shard"
    : "aat acl capabilities lists what is supported";
  const refuse = (): number => {
    showProblem(usageProblem(`not supported: this command needs ${what}, which aat does not have`, advice));
    return 2;
  };
  return defineCommand({ flags: {}, run: refuse, onProblem: refuse });
}
