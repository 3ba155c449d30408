/** The repair commands that only read the ledger, and so need no browser. */
import { counted, shorten } from "../../../lib/core/text.ts";
import { columns, stdout } from "../../../lib/report/terminal/screen.ts";
import { inboxOf } from "../../../lib/suites/acl/repair/inbox.ts";
import { loopOf } from "../../../lib/suites/acl/repair/loop.ts";
import { type Command, defineCommand, flag } from "../../frame/command.ts";
import { bounded, JSON_FLAG } from "../options.ts";
import { SESSION_FLAGS } from "./frame.ts";
import { clientFor, FINDING_ARGUMENT, onProblem } from "./repair_frame.ts";
import { findingLines, nextLine, progressLines } from "./repair_lines.ts";

export const inbox: Command = defineCommand({
  flags: {
    "session": flag.text("ID", "only this session"),
    "limit": bounded("findings in the answer", 1, 100, 20),
    "include-terminal": flag.boolean("list finished ones too"),
    ...JSON_FLAG,
  },
  onProblem,
  run({ flags }) {
    const found = inboxOf(".", {
      session: flags.session,
      limit: flags.limit,
      includeTerminal: flags["include-terminal"],
    });
    const [first] = found.items;
    const rows = found.items.map(({ session, finding_id, status, lease_state, intent }) => {
      const state = lease_state === "expired" ? `${status} (lease ran out)` : status;
      return [session, finding_id, state, JSON.stringify(shorten(intent.instruction, 60))].map((cell) =>
        stdout.paint(cell)
      );
    });
    const more = found.truncated ? [`… and ${counted(found.total - rows.length, "more finding")}`] : [];
    if (flags.json) stdout.json(found);
    else stdout.line(...first ? [...columns(rows), ...more, nextLine(first.next)] : ["No repair is waiting."]);
    return 0;
  },
});

export const inspect: Command = defineCommand({
  args: [FINDING_ARGUMENT],
  flags: SESSION_FLAGS,
  onProblem,
  run({ args: [findingId], flags }) {
    const { session, ledger } = clientFor(flags);
    const record = ledger.recordOf(findingId);
    const loop = loopOf(session, record);
    if (flags.json) stdout.json(loop);
    else stdout.line(...findingLines(record), ...progressLines(record), nextLine(loop.resume));
    return 0;
  },
});
