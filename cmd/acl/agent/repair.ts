/** The commands with which an assistant takes a finding through its repair. */
import { stdout } from "../../../lib/report/terminal/screen.ts";
import type { MoveName } from "../../../lib/suites/acl/ledger/moves.ts";
import { LONGEST_LEASE_MS } from "../../../lib/suites/acl/ledger/states.ts";
import { type Command, defineCommand, flag, type Flags } from "../../frame/command.ts";
import { bounded } from "../options.ts";
import { needed, SESSION_FLAGS } from "./frame.ts";
import {
  CHANGED_FILE_FLAG,
  clientFor,
  FINDING_ARGUMENT,
  onProblem,
  REQUEST_FLAGS,
  showRepair,
} from "./repair_frame.ts";
import { queueLines } from "./repair_lines.ts";

const MOST_WATCHED = 50;

export const watch: Command = defineCommand({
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

const MOVE_FLAGS = {
  ...REQUEST_FLAGS,
  "attempt-id": flag.text("ID", "the attempt that the claim started (for a claim, by default attempt-<request id>)"),
  "lease-expires-at-ms": flag.integer("when the lease ends, in milliseconds since 1970; within 15 minutes", 1),
  "summary": flag.text("TEXT", "what was done"),
  "message": flag.text("TEXT", "what to tell or ask the person"),
};

const LEASE_FLAG = {
  "lease-ms": flag.integer(`how long the lease lasts, up to ${LONGEST_LEASE_MS} (default: 300000)`, 1),
};
const OWN_FLAGS: Partial<Record<MoveName, Flags>> = { claim: LEASE_FLAG, complete: CHANGED_FILE_FLAG };

export function move(command: MoveName): Command {
  const flags: typeof MOVE_FLAGS & Partial<typeof LEASE_FLAG & typeof CHANGED_FILE_FLAG> = {
    ...MOVE_FLAGS,
    ...OWN_FLAGS[command],
  };
  return defineCommand({
    args: [FINDING_ARGUMENT],
    flags: flags as Required<typeof flags>,
    onProblem,
    async run({ args: [findingId], flags }) {
      const request = {
        command,
        findingId,
        requestId: needed(flags["request-id"], "request-id"),
        attemptId: flags["attempt-id"],
        leaseMs: flags["lease-ms"],
        leaseExpiresAtMs: flags["lease-expires-at-ms"],
        summary: flags.summary,
        message: flags.message,
        changedFiles: flags["changed-file"],
      };
      showRepair(await clientFor(flags).move(request), flags.json);
      return 0;
    },
  });
}
