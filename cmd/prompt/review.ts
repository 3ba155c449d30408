/** The conversation of `aat prompt` with its user: it shows a draft, and asks whether to run it. */
import type { Drafted } from "../../lib/assist/draft/mod.ts";
import { Problem } from "../../lib/core/diagnostic.ts";
import { readSource, scratchFolder, writeAtomically } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { counted } from "../../lib/core/text.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import type { Workspace } from "../../lib/suites/graph/mod.ts";
import { ask } from "../frame/asking.ts";
import { showProblem } from "../frame/dispatch.ts";

function show({ yaml, plan }: Drafted, { target: { environment } }: Workspace): void {
  const steps = [...plan.steps, ...plan.verification];
  const rows = steps.map(({ id, node, description = "" }, index) => [
    `${index + 1}.`,
    stdout.paint(id),
    stdout.paint(node.name, "dim"),
    stdout.paint(description, "dim"),
  ]);
  const heading = stdout.paint(
    `${counted(steps.length, "step")}, against the environment ${environment.name}:`,
    "bold",
  );
  stdout.line(stdout.paint(yaml.trimEnd()), "", heading, ...columns(rows, "  "), "");
}

/** Lets the user edit the draft until it loads. Gives nothing if their input ends. */
function adjusted({ yaml, plan: { name } }: Drafted, workspace: Workspace): Drafted | undefined {
  const path = join(scratchFolder(), `${name}.yaml`);
  writeAtomically(path, yaml);
  while (ask(stdout, `Edit ${path}, then press Enter: `) !== undefined) {
    try {
      const source = readSource(path);
      return { yaml: source.text, plan: workspace.planFrom(name, source) };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      showProblem(thrown);
    }
  }
}

/** Gives the draft that the user accepts, which they may have edited. `onShown` gets each version as it is shown. */
export function review(
  first: Drafted,
  workspace: Workspace,
  { isAccepted, onShown }: { isAccepted: boolean; onShown(draft: Drafted): void },
): Drafted | undefined {
  for (let draft: Drafted | undefined = first; draft; draft = adjusted(draft, workspace)) {
    show(draft, workspace);
    onShown(draft);
    const answer = isAccepted ? "y" : ask(stdout, "Execute this plan? [Y/n/a(djust)] ");
    if (answer === "" || answer === "y" || answer === "yes") return draft;
    if (answer !== "a" && answer !== "adjust") return undefined;
  }
}
