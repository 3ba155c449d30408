/** What goes wrong on a desktop, under A3S Test's codes. */
import { type Problem, problem } from "../../core/diagnostic.ts";

export function guiProblem(code: string, message: string): Problem {
  return problem(`test.driver.gui.${code}`, message, { kind: "runtime" });
}
