import { readReportedChecks } from "../../../lib/suites/acl/repair/checks.ts";
import { verify } from "../../../lib/suites/acl/repair/verify.ts";
import { defineCommand, flag } from "../../frame/command.ts";
import { needed } from "./frame.ts";
import {
  CHANGED_FILE_FLAG,
  clientFor,
  FINDING_ARGUMENT,
  onProblem,
  REQUEST_FLAGS,
  showRepair,
} from "./repair_frame.ts";

export default defineCommand({
  details: "Exit code: 0 verified, 1 verification failed, 2 refused, 130 interrupted. The last two record nothing.",
  args: [FINDING_ARGUMENT],
  flags: {
    ...REQUEST_FLAGS,
    "summary": flag.text("TEXT", "what was repaired (required)"),
    ...CHANGED_FILE_FLAG,
    "success-criteria-passed": flag.choice(["true", "false"], "whether the finding's criteria hold, if it has any"),
    "checks-json": flag.text("JSON", "checks that you ran, in place of the profile's: [{command, status, summary}]"),
    "config": flag.text("FILE", "the profile that has the checks (default: .a3s-test/project.acl)"),
    "acl-candidate": flag.text("TEXT", "the text of a proof suite, in place of the one written from the finding"),
  },
  onProblem,

  async run({ args: [findingId], flags, interrupt }) {
    const { "success-criteria-passed": passed, "checks-json": checks } = flags;
    const request = {
      findingId,
      requestId: needed(flags["request-id"], "request-id"),
      summary: needed(flags.summary, "summary"),
      changedFiles: flags["changed-file"],
      criteriaPassed: passed === undefined ? undefined : passed === "true",
      checks: checks === undefined ? undefined : readReportedChecks(checks),
      config: flags.config,
      candidate: flags["acl-candidate"],
    };
    const client = clientFor(flags);
    const signal = interrupt();
    const reply = await verify(client, request, signal).catch((thrown) => {
      if (!signal.aborted) throw thrown;
    });
    if (!reply) return 130;
    showRepair(reply, flags.json);
    return client.ledger.requests.get(request.requestId)?.verification?.passed ? 0 : 1;
  },
});
