import { own } from "../../lib/core/json.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { type Command, defineCommand, type Entry, flag, usageProblem } from "../frame/command.ts";
import { candidatesFor } from "./candidates.ts";
import { SCRIPTS } from "./scripts.ts";

const SHELLS = Object.keys(SCRIPTS);
/** Each script says in a comment how it is loaded. */
const LOAD_COMMANDS = Object.values(SCRIPTS).flatMap((script) => script.match(/(?<=Load with: ).*/) ?? []);

/** It is handed the table of commands, of which it is itself one. */
export function completionCommand(table: Entry): Command {
  return defineCommand({
    details:
      "Completes commands and flags, and a project's plans, environments, layers and runs. Put one of these in " +
      `the shell's start-up file:\n\n${LOAD_COMMANDS.map((command) => `  ${command}`).join("\n")}`,
    args: [{ name: "shell", doc: SHELLS.join(", "), choices: SHELLS, variadic: true }],
    flags: { words: flag.boolean("for the scripts: take a command line, and print what its last word could be") },
    async run({ args, flags }): Promise<number> {
      if (flags.words) {
        const found = await candidatesFor(table, args);
        stdout.line(
          ...found.map((parts) =>
            parts.filter((part) => part !== undefined).map((part) => stdout.paint(part.replace(/\s/g, " "))).join("\t")
          ),
        );
        return 0;
      }
      const script = own(SCRIPTS, args.join(" "));
      if (!script) throw usageProblem(`unknown shell "${args.join(" ")}"${suggestion(args[0], SHELLS, "shells")}`);
      stdout.write(script);
      return 0;
    },
  });
}
