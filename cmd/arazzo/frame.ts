/** What every `aat arazzo` command shares: the global flags, `.env`, and arazzo-cli's error codes and exit codes. */
import type { Problem } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import type { Outcome } from "../../lib/run/outcome.ts";
import { stageOf } from "../../lib/suites/arazzo/issues.ts";
import { type Command, flag, type Flags } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";

const GLOBAL_FLAGS = {
  json: flag.boolean("print one JSON value; see aat arazzo schema"),
  verbose: { ...flag.boolean("say more about each step"), short: "v" },
};

export const EXIT_CODES: Record<Outcome, number> = {
  passed: 0,
  stopped: 0,
  skipped: 0,
  failed: 1,
  error: 1,
  aborted: 130,
};

export const SPEC_ARGUMENT = { name: "spec", doc: "an Arazzo document" };
export const WORKFLOW_ARGUMENT = { name: "workflow-id", doc: "a workflow's id" };

/** Codes that name a command's own refusals. Any other fault is the document's. */
const OWN_CODES =
  /^(?:input-format|openapi-read-file|trace-|export-|workflow-|dir-read|unknown-command|json-unsupported|output-not-yaml|file-exists|no-|internal)/;

export function errorObject(command: string, { code, kind, diagnostics }: Problem) {
  const cause = OWN_CODES.test(code) ? code : `spec-${stageOf(diagnostics[0]).replace(/[A-Z]/g, "-$&")}`;
  const name = kind === "usage" ? "cli-usage" : `${command}-${cause}`;
  return { kind: "error", error: diagnosticsText(diagnostics), code: name.toUpperCase().replaceAll("-", "_") };
}

type Declared<F extends Flags> = Omit<Command<F & typeof GLOBAL_FLAGS>, "flags"> & { flags: F };

export function arazzoCommand<F extends Flags>(name: string, command: Declared<F>): Command<F & typeof GLOBAL_FLAGS> {
  return {
    ...command,
    flags: { ...command.flags, ...GLOBAL_FLAGS },
    async run(invocation) {
      if (kindOf(".env") === "file") (await import("./dotenv.ts")).loadDotenv(".env");
      return await command.run(invocation);
    },
    onProblem(problem, flags) {
      if (flags.json) stdout.json(errorObject(name, problem));
      else showProblem(problem);
      return problem.kind === "usage" ? 2 : 1;
    },
  };
}
