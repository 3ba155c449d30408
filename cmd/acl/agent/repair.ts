/** The commands with which an assistant moves a finding from one state to the next. */
import type { MoveName, MoveRequest } from "../../../lib/suites/acl/ledger/moves.ts";
import { LEASE_MS, LONGEST_LEASE_MS } from "../../../lib/suites/acl/ledger/states.ts";
import { type Command, defineCommand, flag, type FlagValues } from "../../frame/command.ts";
import { needed } from "./frame.ts";
import {
  CHANGED_FILE_FLAG,
  clientFor,
  FINDING_ARGUMENT,
  onProblem,
  REQUEST_FLAGS,
  showRepair,
} from "./repair_frame.ts";

const MOVE_FLAGS = {
  ...REQUEST_FLAGS,
  "attempt-id": flag.text("ID", "the attempt that the claim started (for a claim, by default attempt-<request id>)"),
  "lease-expires-at-ms": flag.integer("when the lease ends, in milliseconds since 1970; within 15 minutes", 1),
  "summary": flag.text("TEXT", "what was done"),
  "message": flag.text("TEXT", "what to tell or ask the person"),
};

const SHARED = { args: [FINDING_ARGUMENT], onProblem };

async function send(flags: FlagValues<typeof MOVE_FLAGS>, own: Omit<MoveRequest, "requestId">): Promise<number> {
  const request = {
    ...own,
    requestId: needed(flags["request-id"], "request-id"),
    attemptId: flags["attempt-id"],
    leaseExpiresAtMs: flags["lease-expires-at-ms"],
    summary: flags.summary,
    message: flags.message,
  };
  showRepair(await clientFor(flags).move(request), flags.json);
  return 0;
}

const claim: Command = defineCommand({
  ...SHARED,
  flags: {
    ...MOVE_FLAGS,
    "lease-ms": flag.integer(`how long the lease lasts, up to ${LONGEST_LEASE_MS} (default: ${LEASE_MS})`, 1),
  },
  run: ({ args: [findingId], flags }) => send(flags, { command: "claim", findingId, leaseMs: flags["lease-ms"] }),
});

const complete: Command = defineCommand({
  ...SHARED,
  flags: { ...MOVE_FLAGS, ...CHANGED_FILE_FLAG },
  run: ({ args: [findingId], flags }) =>
    send(flags, { command: "complete", findingId, changedFiles: flags["changed-file"] }),
});

export function move(command: MoveName): Command {
  if (command === "claim") return claim;
  if (command === "complete") return complete;
  return defineCommand({
    ...SHARED,
    flags: MOVE_FLAGS,
    run: ({ args: [findingId], flags }) => send(flags, { command, findingId }),
  });
}
