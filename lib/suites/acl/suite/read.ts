/** Reads a suite, and reports all that is wrong with it together. */
import { collecting, type Diagnostic, Problem, type Source, type Span, throwErrors } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { type Attributes, specProblem } from "../syntax/attributes.ts";
import { readerOf } from "../syntax/blocks.ts";
import { parseAcl } from "../syntax/parse.ts";
import { type SurfaceName, SURFACES } from "./action.ts";
import { checkPlaceholders } from "./placeholders.ts";
import { readInstruction, subjectSpan, type SuiteStep } from "./step.ts";

export interface Scenario {
  id: string;
  name: string;
  surface: SurfaceName;
  timeout_ms: number;
  /** The AAT plan that creates the scenario's data. */
  setup?: { plan: string; span: Span };
  steps: SuiteStep[];
}

export interface Suite {
  name: string;
  version: number;
  scenarios: Scenario[];
  file: string;
}

/** A3S Test's other kinds of file, each with the command that takes it. */
const OTHER_FILES: Record<string, string> = {
  agent_run: "aat acl agent run",
  design_audit: "aat acl agent audit --config",
  visual_grounding: "aat acl agent ground --config",
  contract_generation: "aat acl contract generate --config",
  contract_review: "aat acl contract review --review",
  surface_contract: "a suite's verify_contract step",
  distributed_run: "aat acl distributed run",
  gui_host: "aat acl worker serve --gui-host-profile",
};

function readChildren<T>(parent: Attributes, noun: string, problems: Diagnostic[], read: (from: Attributes) => T): T[] {
  const { blocks, name } = parent.block;
  if (blocks.length === 0) parent.refuse(`${noun}_required`, undefined, `a ${name} needs at least one ${noun}`);
  const seen = new Set<string>();
  return blocks.flatMap((block) =>
    collecting(problems, () => {
      if (noun === "scenario" && block.name !== noun) {
        throw specProblem("block_unknown", `${parent.path}.${block.name}`, "a suite holds only scenarios", block);
      }
      const from = readerOf(block, parent.path, "id");
      const [id] = block.labels;
      if (seen.has(id)) from.refuse(`${noun}_duplicate`, undefined, `another ${noun} is already called "${id}"`);
      seen.add(id);
      return [read(from)];
    }) ?? []
  );
}

function readHead(from: Attributes): Omit<Scenario, "steps"> {
  const [id] = from.block.labels;
  const surface = from.choice("surface", SURFACES, "surface");
  const name = from.text("name", id);
  const timeout_ms = from.integer("timeout_ms", 1, Infinity, 60_000);
  const setup = from.has("setup") ? { plan: from.text("setup"), span: from.value("setup") } : undefined;
  from.finish();
  return { id, name, surface, timeout_ms, setup };
}

export function readStep(from: Attributes, hasSetup: boolean, surface?: SurfaceName): SuiteStep {
  const { labels: [id], name, source, start, end } = from.block;
  const instruction = readInstruction(from, surface);
  checkPlaceholders(from, instruction.action, hasSetup);
  return { id, name, span: { source, start, end }, subject: subjectSpan(from.block), ...instruction };
}

/** Gives nothing if its attributes are wrong. Its steps are read all the same, for what else is wrong. */
function readScenario(from: Attributes, problems: Diagnostic[]): Scenario | undefined {
  const head = collecting(problems, () => readHead(from));
  const steps = readChildren(from, "step", problems, (step) => readStep(step, from.has("setup"), head?.surface));
  return head && { ...head, steps };
}

function readVersion(from: Attributes): number {
  const version = from.integer("version", 1, Infinity, 1);
  from.finish();
  return version;
}

/** What the parser only warns of goes into `warnings`, or with `strict` is an error. */
export function readSuite(source: Source, warnings: Diagnostic[] = [], strict: boolean = false): Suite {
  const skipped: Diagnostic[] = [];
  const file = parseAcl(source, skipped);
  const problems: Diagnostic[] = strict ? skipped.map((found) => ({ ...found, severity: "error" })) : [];
  for (const found of strict ? [] : skipped) warnings.push(found);
  const other = file.blocks.find(({ name }) => name !== "suite");
  if (other?.name === "distributed_run") {
    throw specProblem("suite_required", other.name, "this is no suite", other, "run it with aat acl distributed run");
  }
  if (other && own(OTHER_FILES, other.name)) {
    throw specProblem(
      "suite_required",
      other.name,
      `this is no suite, but a file for ${OTHER_FILES[other.name]}`,
      other,
    );
  }
  if (other || file.blocks.length !== 1 || file.attributes.size > 0) {
    const span = other ?? file.blocks[1] ?? [...file.attributes.values()][0]?.key ?? file;
    throw specProblem("suite_required", "suite", 'a file holds one suite "name" { … } and nothing else', span);
  }
  const from = readerOf(file.blocks[0], "", "name");
  const version = collecting(problems, () => readVersion(from));
  const readScenarios = () => readChildren(from, "scenario", problems, (one) => readScenario(one, problems));
  const scenarios = collecting(problems, readScenarios)?.filter((one) => one !== undefined);
  if (version === undefined || scenarios === undefined) throw new Problem(problems);
  throwErrors(problems);
  return { name: from.block.labels[0], version, scenarios, file: source.path };
}

/** What `check --json` prints. */
export function suiteJson({ name, version, scenarios }: Suite): object {
  return {
    name,
    version,
    scenarios: scenarios.map(({ setup, steps, ...head }) => ({
      ...head,
      setup: setup?.plan,
      steps: steps.map(({ name: _name, span: _span, subject: _subject, ...step }) => step),
    })),
  };
}
