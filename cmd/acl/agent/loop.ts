/** The commands that follow `start`. */
import { columns, stdout } from "../../../lib/report/terminal/screen.ts";
import { replyOf } from "../../../lib/suites/acl/agent/reply.ts";
import { listStates, readState } from "../../../lib/suites/acl/agent/store.ts";
import { ACTION, PROTOCOL_REVISION } from "../../../lib/suites/acl/suite/action.ts";
import { actionFromJson } from "../../../lib/suites/acl/suite/write.ts";
import { type Command, defineCommand, flag, FORCE_FLAG } from "../../frame/command.ts";
import { JSON_FLAG } from "../options.ts";
import { ACTION_FLAGS, ask, needed, SESSION_FLAGS } from "./frame.ts";

export const observe: Command = defineCommand({
  flags: { ...SESSION_FLAGS, interactive: flag.boolean("list only controls and headings") },
  run: ({ flags }) => ask(flags, { kind: "observe", interactive: flags.interactive }),
});

export const act: Command = defineCommand({
  flags: { ...ACTION_FLAGS, "action-json": flag.text("JSON", "the action; see aat acl agent schema (required)") },
  run({ flags }) {
    const action = actionFromJson(needed(flags["action-json"], "action-json"));
    return ask(flags, { kind: "act", action, observation: flags.observation });
  },
});

export const finish: Command = defineCommand({
  flags: {
    ...SESSION_FLAGS,
    status: flag.choice(["passed", "failed"], "the verdict (required)"),
    summary: flag.text("TEXT", "what was seen (required)"),
    save: flag.text("FILE", "write the actions that worked as a suite, with stable targets for refs"),
    ...FORCE_FLAG,
  },
  run({ flags }) {
    const status = needed(flags.status, "status");
    const summary = needed(flags.summary, "summary");
    return ask(flags, { kind: "finish", status, summary, save: flags.save, force: flags.force });
  },
});

export const abort: Command = defineCommand({
  flags: SESSION_FLAGS,
  run: ({ flags }) => ask(flags, { kind: "abort", summary: "aborted on request" }),
});

export const show: Command = defineCommand({
  flags: SESSION_FLAGS,
  run({ flags }) {
    const state = readState(".", needed(flags.session, "session"));
    const rows = Object.entries(state).flatMap(([key, value]) => {
      if (value === null || String(value) === "") return [];
      return [[key, stdout.paint(key.endsWith("_at_ms") ? new Date(value).toISOString() : [value].flat().join("; "))]];
    });
    if (flags.json) stdout.json({ ...state, ...replyOf(state) });
    else stdout.line(...columns(rows));
    return 0;
  },
});

export const list: Command = defineCommand({
  flags: JSON_FLAG,
  run({ flags }) {
    const sessions = listStates(".");
    const rows = sessions.map(({ session, status, goal }) => [session, status, goal].map((cell) => stdout.paint(cell)));
    if (flags.json) stdout.json({ protocol_revision: PROTOCOL_REVISION, sessions });
    else stdout.line(...rows.length > 0 ? columns(rows) : ["No sessions in this folder."]);
    return 0;
  },
});

export const schema: Command = defineCommand({
  flags: JSON_FLAG,
  run() {
    stdout.json({ protocol_revision: PROTOCOL_REVISION, action_schema: ACTION.schema() });
    return 0;
  },
});
