/** What goes wrong in a browser, under A3S Test's codes. */
import { error, Problem, problem } from "../../core/diagnostic.ts";
import type { Refusal } from "./page/protocol.ts";

export function webProblem(code: string, message: string): Problem {
  return problem(`test.driver.web.${code}`, message, { kind: "runtime" });
}

/** A target that cannot be used. The caller knows how its user wrote that target, and puts it before the reason. */
export class Refused extends Problem {
  constructor(readonly refusal: Refusal) {
    super([error(`test.driver.web.${refusal.refused}`, refusal.reason)], "runtime");
  }
}
