/** The background process of one session. `start` gives it the options, and gets the first reply. */
import { replyOf } from "../../../lib/suites/acl/agent/reply.ts";
import { AgentSession, type StartOptions } from "../../../lib/suites/acl/agent/session.ts";
import { answerOf, readMessage, serveSession, writeMessage } from "../../../lib/suites/acl/agent/wire.ts";
import { defineCommand, usageProblem } from "../../frame/command.ts";

export default defineCommand({
  flags: {},

  async run({ interrupt }) {
    const options = Deno.stdin.isTerminal() ? undefined : await readMessage<StartOptions>(Deno.stdin.readable);
    if (!options?.browser) throw usageProblem("this command is for aat's own use", "use aat acl agent start");
    const signal = interrupt();
    let [session, served] = [] as [AgentSession?, Promise<void>?];
    const answer = await answerOf(
      AgentSession.start(options, signal).then((started) => {
        [session, served] = [started, serveSession(started)];
        return { ...replyOf(started.state), artifacts_dir: started.state.artifacts_dir };
      }),
    );
    signal.addEventListener("abort", () => session?.abort("its process was told to end"));
    await writeMessage(Deno.stdout.writable, answer).catch(() => session?.abort("start was interrupted"));
    await served;
    return 0;
  },
});
