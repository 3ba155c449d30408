/** The background process of one session. `start` gives it the options, and gets the first reply. */
import { untilAborted } from "../../../lib/core/clock.ts";
import type { StartOptions } from "../../../lib/suites/acl/agent/opening.ts";
import { Sessions } from "../../../lib/suites/acl/agent/sessions.ts";
import { answerOf, readMessage, writeMessage } from "../../../lib/suites/acl/agent/wire.ts";
import { defineCommand, usageProblem } from "../../frame/command.ts";

export default defineCommand({
  flags: {},

  async run({ interrupt }) {
    const options = Deno.stdin.isTerminal() ? undefined : await readMessage<StartOptions>(Deno.stdin.readable);
    if (!options?.browser) throw usageProblem("this command is for aat's own use", "use aat acl agent start");
    const signal = interrupt();
    const sessions = new Sessions(options);
    const answer = await answerOf(sessions.start(options, signal));
    untilAborted(signal).then(() => sessions.abortAll("its process was told to end"));
    await writeMessage(Deno.stdout.writable, answer).catch(() => sessions.abortAll("start was interrupted"));
    await sessions.ended();
    return 0;
  },
});
