import { stdout } from "../../../lib/report/terminal/screen.ts";
import { defineCommand, flag } from "../../frame/command.ts";
import { bounded } from "../options.ts";
import { SESSION_FLAGS } from "./frame.ts";
import { clientFor, onProblem } from "./repair_frame.ts";
import { queueLines } from "./repair_lines.ts";

const MOST_WATCHED = 50;

export default defineCommand({
  details: "It answers as soon as a finding can be claimed, and with none once the time is up.",
  flags: {
    ...SESSION_FLAGS,
    "limit": flag.integer(`findings in the answer, up to ${MOST_WATCHED}`, 0, 20),
    "timeout-ms": flag.integer("how long to wait for a finding", 1, 30_000),
    "batch-window-ms": bounded("how long to wait for more, once one has come", 0, 5000, 250),
  },
  onProblem,
  async run({ flags }) {
    const limit = Math.min(Math.max(flags.limit, 1), MOST_WATCHED);
    const options = { limit, timeoutMs: flags["timeout-ms"], batchWindowMs: flags["batch-window-ms"] };
    const queue = await clientFor(flags).watch(options);
    if (flags.json) stdout.json(queue);
    else stdout.line(...queue.repairs.length > 0 ? queueLines(queue) : ["No finding is queued."]);
    return 0;
  },
});
