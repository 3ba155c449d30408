import { readSource } from "../../../lib/core/files.ts";
import { reserveOutput, writeJsonOutput } from "../../../lib/core/output.ts";
import { displayPath, join, resolve } from "../../../lib/core/path.ts";
import { counted } from "../../../lib/core/text.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import { readAgentRun } from "../../../lib/suites/acl/autonomous/config.ts";
import { EXIT_CODES, RUN_PROTOCOL } from "../../../lib/suites/acl/autonomous/report.ts";
import { agentRunFolder, runAgent } from "../../../lib/suites/acl/autonomous/run.ts";
import { connectionTo } from "../../../lib/suites/acl/provider/connection.ts";
import { defineCommand, flag } from "../../frame/command.ts";
import { Running, RUNNING_FLAGS } from "../../frame/running.ts";
import { BROWSER_FLAGS, browserOptions, JSON_FLAG, timeoutFlags } from "../options.ts";
import { warned } from "../suite.ts";

const SIGNATURE = /^\{\s*"protocol": "a3s\.test\.agent-run\/1"/;

export default defineCommand({
  details:
    "Exit code: 0 succeeded; 1 failed, denied or over budget; 2 bad file or usage; 124 timed out; 130 interrupted.",
  args: [{ name: "file", doc: "an agent_run file" }],
  flags: {
    ...JSON_FLAG,
    ...RUNNING_FLAGS,
    report: flag.text("FILE", "where the report goes (default: .a3s-test/agent-runs/<run_id>/report.json)"),
    output: flag.text("DIR", "the archive folder", "_output/runs"),
    ...BROWSER_FLAGS,
    ...timeoutFlags(30_000, 30_000),
  },

  async run({ args: [path], flags, interrupt }) {
    const config = warned((warnings) => readAgentRun(readSource(path), warnings));
    const connection = connectionTo(config.provider);
    const screen = flags.json ? undefined : stdout;
    const running = new Running({
      flags: { ...flags, report: RUNNING_FLAGS.report.initial },
      signal: interrupt(),
      screen,
    });
    const run = running.newRun({ archives: resolve(flags.output) });
    const report_path = resolve(flags.report ?? join(agentRunFolder(run), "report.json"));
    const file = { path: report_path, signature: SIGNATURE, force: flags.force };
    reserveOutput(file);
    const options = { connection, browser: browserOptions(flags), commandTimeoutMs: flags["command-timeout-ms"] };
    const { report, ending } = await runAgent(config, options, run);
    writeJsonOutput(file, report);
    const { status, turns, usage } = report.result;
    const code = EXIT_CODES[status];
    const exit = await running.finish(ending, {
      passed: code,
      skipped: code,
      stopped: code,
      failed: code,
      error: code,
      aborted: EXIT_CODES.cancelled,
    });
    const spent = `${counted(usage.input_tokens + usage.output_tokens, "token")}, ${usage.cost_microusd} µUSD`;
    const lines = [`Model: ${counted(turns.length, "turn")}, ${spent}`, `Report: ${displayPath(report_path)}`];
    if (flags.json) stdout.json({ protocol: RUN_PROTOCOL, run_id: run.id, status, report, report_path });
    else stdout.line(...lines.map((line) => stdout.paint(line)));
    return exit;
  },
});
