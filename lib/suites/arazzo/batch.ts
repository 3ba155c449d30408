/** Every workflow of some documents, as the tests of one batch. */
import { boundedTest } from "../../core/deadline.ts";
import { type Diagnostic, Problem, problem } from "../../core/diagnostic.ts";
import { kindOf } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { diagnosticsText } from "../../core/place.ts";
import { type BatchRow, isExcused, quarantineText } from "../../run/archive/rows.ts";
import type { Job } from "../../run/batch/schedule.ts";
import type { Listener } from "../../run/events.ts";
import type { Run } from "../../run/run.ts";
import type { Description, Workflow } from "./document/model.ts";
import { loadDescription } from "./document/read.ts";
import type { ExecutionOptions } from "./execute/context.ts";
import { runWorkflow } from "./execute/run.ts";
import { TransportWarnings } from "./execute/warnings.ts";
import { findDocuments } from "./folder.ts";
import type { GivenInputs } from "./given.ts";
import { checkServerNames } from "./link/servers.ts";
import type { Sources } from "./link/sources.ts";
import { stepResult, type Suite, type TestCase, testCase, testName, unrunCase } from "./record/tests.ts";

export interface TestSettings {
  /** Only the workflows whose id matches. */
  filter?: RegExp;
  inputs: GivenInputs;
  options: ExecutionOptions;
  sources: Sources;
}

type TestFile =
  | { file: string; description: Description; workflows: Workflow[] }
  | { file: string; refusal: Problem };

export type NewRun = (options: { archives?: string; listeners: Listener[] }) => Run;

function filesAt(paths: readonly string[]): string[] {
  const files = paths.flatMap((path) => {
    if (kindOf(path) !== "folder") return join(path);
    const found = findDocuments(path).map((file) => join(path, file));
    // Among several paths, one that holds nothing would otherwise pass unnoticed.
    if (found.length === 0) throw problem("no-specs", `found no Arazzo document under ${path}`);
    return found;
  });
  return [...new Set(files)];
}

async function loadFile(file: string, { filter, options }: TestSettings): Promise<TestFile> {
  try {
    const description = await loadDescription(file, options);
    const workflows = [...description.workflows.values()].filter(({ id }) => !filter || boundedTest(filter, id));
    return { file, description, workflows };
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    return { file, refusal: thrown };
  }
}

export class WorkflowTests {
  readonly transportWarnings: TransportWarnings;
  readonly #results = new Map<Workflow, TestCase>();

  private constructor(readonly files: readonly TestFile[], readonly settings: TestSettings) {
    this.transportWarnings = new TransportWarnings(settings.options.insecureHosts);
  }

  /** `paths` are documents, or folders to search. A document that does not load becomes a test that fails. */
  static async load(paths: readonly string[], settings: TestSettings): Promise<WorkflowTests> {
    const files: TestFile[] = [];
    for (const file of filesAt(paths)) files.push(await loadFile(file, settings));
    const chosen = files.filter((each) => "refusal" in each || each.workflows.length > 0);
    if (chosen.length === 0) {
      throw problem("no-workflows", `no workflow's id matches --filter ${settings.filter?.source}`);
    }
    await checkServerNames(files.flatMap((each) => "description" in each ? each.description : []), settings.sources);
    return new WorkflowTests(chosen, settings);
  }

  /** The warnings about the documents. */
  get problems(): Diagnostic[] {
    return this.files.flatMap((each) => "description" in each ? each.description.problems : []);
  }

  jobs(newRun: NewRun): Job[] {
    return this.files.flatMap((each): Job[] => {
      if ("refusal" in each) return [{ planName: each.file, run: () => Promise.reject(each.refusal) }];
      return each.workflows.map((workflow) => ({
        planName: testName(each.file, workflow.id),
        file: each.file,
        run: (archives) => this.#run(workflow, archives, newRun),
      }));
    });
  }

  /** `rows` are those of the finished batch. What it did not reach, or left to another shard, is left out. */
  suites(rows: readonly BatchRow[]): Suite[] {
    const rowsByName = new Map(rows.map((row) => [row.planName, row]));
    return this.files.flatMap((each): Suite[] => {
      const { file } = each;
      if ("refusal" in each) {
        const error = diagnosticsText(each.refusal.diagnostics);
        return rowsByName.has(file) ? [{ file, name: file, error, tests: [], durationMs: 0 }] : [];
      }
      const tests = each.workflows.flatMap((workflow) => {
        const row = rowsByName.get(testName(file, workflow.id));
        if (!row || row.outcome === "skipped") return [];
        const test = this.#results.get(workflow) ?? unrunCase(workflow.id, row.error);
        return {
          ...test,
          quarantine: row.quarantine && quarantineText(row.quarantine),
          excused: isExcused(row) || undefined,
        };
      });
      const durationMs = tests.reduce((sum, test) => sum + test.durationMs, 0);
      return [{ file, name: each.description.document.info.title, tests, durationMs }];
    });
  }

  async #run(workflow: Workflow, archives: string | undefined, newRun: NewRun) {
    const { inputs, options, sources } = this.settings;
    const steps: TestCase["steps"] = [];
    const noteStep: Listener = (event) => {
      if (event.type === "step-end") steps.push(stepResult(event.step));
    };
    const run = newRun({ archives, listeners: [noteStep] });
    const shared = { ...options, sharedInputs: true, originals: inputs.originals };
    const values = await inputs.for(workflow);
    const { report, execution } = await runWorkflow(run, workflow.description, workflow.id, values, shared, sources);
    this.#results.set(workflow, testCase(workflow.id, report.result, steps));
    this.transportWarnings.include(execution.transportWarnings);
    return report;
  }
}
