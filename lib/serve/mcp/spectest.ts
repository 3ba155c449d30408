/** The MCP tools and resources of `aat spectest mcp serve`, under SpecTest's names. */
import { Problem, problem } from "../../core/diagnostic.ts";
import { isObject } from "../../core/json.ts";
import { boolean, type Decoded, type Fields, integerFrom, listOf, mapOf, oneOf } from "../../core/shape/mod.ts";
import { optional, record, required, text } from "../../core/shape/mod.ts";
import type { SuiteJob } from "../../report/pages/views/suite.ts";
import { type SuiteDesk, USUAL_SUITE, withoutSecrets } from "../spectest/desk.ts";
import { jobErrorOf } from "../spectest/jobs.ts";
import { type Invocation, jsonResult, type Offer, type Resource, type Tool, toolFor } from "./offer.ts";

const declared = toolFor<SuiteDesk>();

/** A tool whose result is JSON, and whose errors are too. */
function tool<P extends Fields>(
  about: Omit<Tool<SuiteDesk, P>, "call">,
  work: (args: Decoded<P>, desk: SuiteDesk, call: Invocation) => object | Promise<object>,
): Tool<SuiteDesk> {
  return declared<P>({
    ...about,
    async call(args, desk, call) {
      try {
        return jsonResult(await work(args, desk, call));
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        return jsonResult(jobErrorOf(thrown), true);
      }
    },
  });
}

const SUITE = { suite_path: optional(text, `The suite. Default: ${USUAL_SUITE}.`) };
const OUTPUT = { output_dir: optional(text, "The folder of the suite and its log. Default: tests.") };
const JOB = { job_id: required(text, "What start_run or start_update gave.") };
const WAIT = { wait_timeout_seconds: optional(integerFrom(0), "Wait this long for the job to end. Default: 0.") };
const UPDATE = {
  apis: required(
    listOf(record("API", { server: required(text, "Its alias."), path: required(text, "Its OpenAPI file.") })),
    "The description of each server.",
  ),
  ...OUTPUT,
  requirements_path: optional(text, "Requirements in Markdown."),
};

/** The whole job if it ends in time, and else how to follow it. */
async function started(
  job: SuiteJob,
  desk: SuiteDesk,
  seconds: number | undefined,
  { signal }: Invocation,
): Promise<object> {
  if (seconds) await desk.jobs.wait(job.id, AbortSignal.any([signal, AbortSignal.timeout(seconds * 1000)]));
  const { id: job_id, status, started_at } = job;
  return job.finished_at ? { job_id, ...job } : { job_id, status, started_at, message: "call get_job to follow it" };
}

const TOOLS = {
  spectest_status: tool(
    { description: "Say whether there is a suite, a log and a model.", parameters: OUTPUT },
    ({ output_dir }, desk) => desk.status(output_dir),
  ),
  inspect_suite: tool(
    {
      description: "List a suite's servers, operations and scenarios, and whether it matches its log.",
      parameters: SUITE,
    },
    ({ suite_path }, desk) => desk.inspect(suite_path),
  ),
  validate_suite: tool(
    { description: "Check a suite, sending nothing.", parameters: SUITE },
    ({ suite_path }, desk) => desk.validate(suite_path),
  ),
  start_run: tool({
    description: "Run a suite as a job. The job fails if a scenario does.",
    effect: "acts",
    parameters: {
      ...SUITE,
      mode: optional(oneOf(["only_changed", "full"]), "Default: only_changed, the scenarios of the latest update."),
      targets: optional(mapOf(text), "A URL for each server's alias, or for `default`."),
      compose_file: optional(text, "A Docker Compose file to bring up first, and remove after."),
      triage: optional(boolean, "Give each failure a cause."),
      report_dir: optional(text, "Default: reports."),
      ...WAIT,
    },
  }, (args, desk, call) => {
    const job = desk.startRun({
      file: args.suite_path ?? USUAL_SUITE,
      targets: Object.entries(args.targets ?? {}).map(([alias, url]) => `${alias}=${url}`),
      composeFile: args.compose_file,
      triage: args.triage ?? false,
      reportDir: args.report_dir ?? "reports",
      onlyChanged: args.mode !== "full",
    });
    return started(job, desk, args.wait_timeout_seconds, call);
  }),
  get_job: tool(
    { description: "Give a job's status, events and result.", parameters: JOB },
    ({ job_id }, desk) => desk.jobs.get(job_id),
  ),
  cancel_job: tool(
    { description: "Stop a job.", effect: "writes", parameters: JOB },
    ({ job_id }, desk) => ({ job_id, cancelled: desk.jobs.cancel(job_id) }),
  ),
  read_report: tool(
    {
      description: "Give the report of a run, with a record for each step.",
      parameters: {
        report_path: optional(text, "Default: reports/report.json."),
        job_id: optional(text, "In place of the path: the run's job."),
      },
    },
    ({ report_path, job_id }, desk) =>
      report_path || !job_id ? desk.readReport(report_path) : reportOfJob(job_id, desk),
  ),
  plan_update: tool(
    { description: "Say what an update would do. It writes nothing, and asks no model.", parameters: UPDATE },
    (args, desk) => desk.planUpdate(args),
  ),
  start_update: tool(
    {
      description: "Bring the suite up to date, as a job. It keeps the user's edits.",
      effect: "writes",
      parameters: { ...UPDATE, ...WAIT },
    },
    (args, desk, call) => started(desk.startUpdate(args), desk, args.wait_timeout_seconds, call),
  ),
};

/** A later run writes over the report, which must then not pass for this job's. */
function reportOfJob(id: string, desk: SuiteDesk): object {
  const { report_path: path, batch_id: batch }: { report_path?: string; batch_id?: string } =
    desk.jobs.get(id).result ?? {};
  const found = path === undefined ? undefined : desk.readReport(path);
  if (found && isObject(found.report) && found.report.batch_id === batch) return found;
  throw problem("file-not-found", `${id} has no report, or a later run has replaced it`);
}

function jsonResource(
  name: string,
  description: string,
  read: (id: string, desk: SuiteDesk) => object,
): Resource<SuiteDesk> {
  return {
    name,
    description,
    mimeType: "application/json",
    read: (id, desk) => JSON.stringify(read(id, desk), null, 2),
  };
}

const RESOURCES = {
  "spectest://suite": jsonResource(
    "suite",
    "The suite, without its credentials.",
    (_, desk) => withoutSecrets(desk.open().suite),
  ),
  "spectest://history/latest": jsonResource(
    "history",
    "The log's latest update.",
    (_, desk) => withoutSecrets(desk.open().log?.update?.at(-1) ?? {}),
  ),
  "spectest://jobs/{job_id}": jsonResource("job", "A job.", (id, desk) => desk.jobs.get(id)),
  "spectest://reports/{job_id}": jsonResource("report", "The report of a run's job.", reportOfJob),
};

export function spectestOffer(desk: SuiteDesk): Offer<SuiteDesk> {
  return { name: "spectest", tools: TOOLS, resources: RESOURCES, context: () => desk };
}
