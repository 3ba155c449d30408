/** The lines of a file at which a run can stop, and the one that a breakpoint on any other line moves to. */
import { positionOf, type Source, type Span } from "../../core/diagnostic.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { entryOf, parseYaml } from "../../core/yaml/mod.ts";
import type { PausePoint } from "../../run/pause.ts";
import { decodePlanOrRecipe } from "../../suites/graph/project/mod.ts";

export interface Checkpoint {
  kind: PausePoint["kind"];
  /** The line that the run reports. */
  line: number;
  /** The first line of the step, check, action or output. */
  from: number;
  workflowId?: string;
}

function at(kind: Checkpoint["kind"], span: Span | undefined, whole: Span | undefined = span): Checkpoint[] {
  return span && whole ? [{ kind, line: positionOf(span).line, from: positionOf(whole).line }] : [];
}

async function inDocument(source: Source): Promise<Checkpoint[]> {
  const { workflows } = await (await import("../../suites/arazzo/document/read.ts")).readDescription(source);
  const each = (kind: Checkpoint["kind"], parts: { span?: Span }[]) => parts.flatMap(({ span }) => at(kind, span));
  return [...workflows.values()].flatMap(({ id, steps, outputs }) =>
    [
      ...steps.flatMap(({ written, criteria, onSuccess, onFailure, outputs }) => [
        ...at("step", spanOf(written, "stepId"), spanOf(written)),
        ...each("action", [...onSuccess, ...onFailure]),
        ...each("check", [...criteria, ...[...onSuccess, ...onFailure].flatMap((action) => action.criteria)]),
        ...each("output", outputs),
      ]),
      ...each("output", outputs),
    ].map((one) => ({ ...one, workflowId: id }))
  );
}

function inPlan(source: Source): Checkpoint[] {
  const file = decodePlanOrRecipe(source);
  const checks = (assertions: object[] = []) => assertions.flatMap((one) => at("check", spanOf(one)));
  if ("kind" in file) return checks(Object.values(file.overrides?.assertions ?? {}).flat());
  const { steps = [], verification = [] } = file.execution;
  // A slot is replaced by other steps, so no run stops at it.
  return [...steps.filter(({ slot }) => slot === undefined), ...verification].flatMap((step) => {
    const { assertions, check = [] } = step;
    const expressions = check.flatMap((_, index) => at("check", spanOf(check, index)));
    return [...at("step", spanOf(step)), ...checks(assertions?.mechanical), ...expressions];
  });
}

/** In the order of their lines. Throws a `Problem` if the file is no document, plan, workflow or recipe. */
export async function checkpointsIn(source: Source): Promise<Checkpoint[]> {
  const found = entryOf(parseYaml(source), "arazzo") ? await inDocument(source) : inPlan(source);
  return found.sort((a, b) => a.from - b.from);
}

/** A key that only opens a list of checkpoints moves to the first. Any other line belongs to the innermost around it. */
export function checkpointFor(
  source: Source,
  checkpoints: readonly Checkpoint[],
  line: number,
): Checkpoint | undefined {
  const lines = source.text.split(/\r\n?|\n/);
  const indent = (text: string): number => /^\s*(?:#|$)/.test(text) ? Infinity : text.search(/\S/);
  const exact = checkpoints.find((one) => one.line === line || one.from === line);
  const next = checkpoints.find(({ from }) => from > line);
  const leadsIn = next &&
    lines.slice(line - 1, next.from - 1).every((text) => /^\s*(?:[\w-]+:\s*)?(?:#.*)?$/.test(text));
  const around = checkpoints.findLast(({ from }) =>
    from < line && line <= lines.length &&
    lines.slice(from, line).every((text) => indent(text) > indent(lines[from - 1]))
  );
  return exact ?? (leadsIn ? next : around ?? next);
}
