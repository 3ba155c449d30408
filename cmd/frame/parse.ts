/** Reads a command line against the command table and a command's declaration. */
import { messageOf, type Problem } from "../../lib/core/diagnostic.ts";
import { own } from "../../lib/core/json.ts";
import { nearest, suggestion } from "../../lib/core/suggest.ts";
import { type Command, type Entry, usageProblem } from "./command.ts";

export interface Located {
  entry: Entry;
  /** Such as `aat run plan`. */
  name: string;
  rest: string[];
}

/** Follows the words that name a command. Flags may stand before them, as in `aat run --json plan x`. */
export function locate(table: Entry, words: readonly string[]): Located {
  const found = { entry: table, name: "aat", rest: [...words] };
  for (let at = 0; at < found.rest.length && found.entry.commands && found.rest[at] !== "--";) {
    const word = found.rest[at];
    const followsFlag = at > 0 && /^-[^=]+$/.test(found.rest[at - 1]);
    const next = own(found.entry.commands, word);
    if (next) {
      found.rest.splice(at, 1);
      found.entry = next;
      found.name += ` ${word}`;
    } else if (word.startsWith("-") || followsFlag) at++;
    else break;
  }
  return found;
}

export function unknownCommand({ entry, name }: Located, word: string): Problem {
  const hint = suggestion(word, Object.keys(entry.commands ?? {}), "commands");
  return usageProblem(`unknown command "${word}" for "${name}"${hint}`);
}

export interface Parsed {
  args: string[];
  flags: Record<string, unknown>;
  help: boolean;
  /** The first mistake. Parsing goes on past it, so that a later `--json` still counts. */
  problem?: Problem;
}

function argumentProblem(command: Command, located: Located, args: string[]): Problem | undefined {
  const declared = command.args ?? [];
  const missing = declared.slice(args.length).find((argument) => !argument.optional);
  if (missing) return usageProblem(`"${located.name}" needs <${missing.name}>: ${missing.doc}`);
  if (args.length <= declared.length || declared.at(-1)?.variadic) return undefined;
  if (located.entry.commands && declared.length === 0) return unknownCommand(located, args[0]);
  return usageProblem(`unexpected argument "${args[declared.length]}" for "${located.name}"`);
}

export function parse(command: Command, located: Located): Parsed {
  const names = Object.keys(command.flags);
  const flags = Object.fromEntries(names.map((name) => [name, command.flags[name].initial]));
  const parsed: Parsed = { args: [], flags, help: false };
  const complain = (message: string): void => {
    parsed.problem ??= usageProblem(message, `see ${located.name} --help`);
  };
  const words = [...located.rest];
  for (let word; (word = words.shift()) !== undefined;) {
    const match = /^--([^=]+)(?:=(.*))?$|^-([A-Za-z])(?:=?(.+))?$/s.exec(word);
    if (!match) {
      parsed.args.push(...word === "--" ? words.splice(0) : [word]);
      continue;
    }
    const [, long, longValue, short, shortValue] = match;
    const name = long ?? names.find((known) => command.flags[known].short === short) ?? "";
    const declared = own(command.flags, name);
    if (declared) {
      const text = longValue ?? shortValue ?? (declared.value ? words.shift() : "true");
      try {
        if (text === undefined) complain(`flag needs an argument: --${name} ${declared.value}`);
        else flags[name] = declared.read(text, flags[name]);
      } catch (thrown) {
        // A mistyped NAME=VALUE may be a credential, so it is not repeated.
        const given = declared.value?.includes("=") ? "" : ` "${text}"`;
        complain(`invalid value${given} for --${name}: it takes ${messageOf(thrown)}`);
      }
    } else if (word === "--help" || word === "-h") parsed.help = true;
    else {
      const near = name && nearest(name, names);
      complain(`unknown flag: ${name ? `--${name}` : `-${short}`}${near ? ` (did you mean --${near}?)` : ""}`);
    }
  }
  parsed.problem ??= argumentProblem(command, located, parsed.args);
  return parsed;
}
