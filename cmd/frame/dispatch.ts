/** Finds the command that a command line names, runs it, and turns whatever it throws into a message. */
import { type Diagnostic, error, isOverflow, messageOf, Problem, unforeseen } from "../../lib/core/diagnostic.ts";
import { VERSION } from "../../lib/core/version.ts";
import { drawDiagnostics, drawProblem } from "../../lib/report/terminal/draw.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { type Command, type Entry, usageProblem } from "./command.ts";
import { locate, type Located, parse, unknownCommand } from "./parse.ts";

/** Set by the build; absent when running from source. */
declare const AAT_BUILD: string | undefined;

async function showHelp({ name, entry }: Located, command?: Command): Promise<number> {
  stdout.line((await import("./help.ts")).helpText(name, entry, command));
  return 0;
}

function runGroup(located: Located): number | Promise<number> {
  const { rest, name } = located;
  if (name === "aat" && ["--version", "-v", "version"].includes(rest[0])) {
    stdout.line(
      `aat version ${VERSION} (${typeof AAT_BUILD === "string" ? AAT_BUILD : "commit: none, built: unknown"})`,
    );
    return 0;
  }
  const word = rest.find((candidate) => !candidate.startsWith("-"));
  if (word !== undefined && !rest[0].startsWith("-")) throw unknownCommand(located, word);
  if (rest.length === 0 || rest.includes("--help") || rest.includes("-h")) return showHelp(located);
  throw usageProblem(`unknown flag: ${rest[0].split("=")[0]}`, `"${name}" needs a command; see ${name} --help`);
}

/** Anything but a `Problem` is a fault of ours. Its stack is shown only on request. */
export function asProblem(thrown: unknown): Problem {
  if (thrown instanceof Problem) return thrown;
  if (/\(os error \d+\)/.test(messageOf(thrown))) return new Problem([error("system", messageOf(thrown))], "runtime");
  if (isOverflow(thrown) && !Deno.env.get("AAT_DEBUG")) return new Problem([error("too-deep", unforeseen(thrown))]);
  const stack = Deno.env.get("AAT_DEBUG") && thrown instanceof Error ? thrown.stack : undefined;
  const advice = stack ?? "this is a bug in aat; set AAT_DEBUG=1 for a stack trace to put in a report";
  return new Problem([error("internal", unforeseen(thrown), undefined, advice)], "runtime");
}

export function showWarnings(warnings: readonly Diagnostic[]): void {
  stderr.line(...drawDiagnostics(warnings, stderr));
}

export function showProblem(thrown: unknown): void {
  stdout.status();
  stderr.line(...drawProblem(asProblem(thrown).diagnostics, stderr));
}

/** Gives the exit code. */
export async function dispatch(table: Entry, words: readonly string[], interrupt: () => AbortSignal): Promise<number> {
  const located = locate(table, words[0] === "help" ? [...words.slice(1), "--help"] : words);
  let command: Command | undefined;
  let given: Record<string, unknown> = {};
  const inUse = () => Object.entries(command?.flags ?? {}).filter(([name, { initial }]) => given[name] !== initial);
  try {
    command = (await located.entry.load?.())?.default;
    if (!command) return await runGroup(located);
    const { args, flags, help, problem } = parse(command, located);
    given = flags;
    if (help) return await showHelp(located, command);
    for (const [name, declared] of inUse()) await declared.prepare?.(flags[name], flags);
    if (problem) throw problem;
    const code = await command.run({ args, flags, interrupt });
    if (stdout.failure) throw new Error(`cannot write to standard output: ${messageOf(stdout.failure)}`);
    return code;
  } catch (thrown) {
    for (const [name, declared] of inUse()) {
      await declared.onProblem?.(given[name], asProblem(thrown)).catch(showProblem);
    }
    const code = command?.onProblem?.(asProblem(thrown), given);
    if (code === undefined) showProblem(thrown);
    return code ?? 2;
  }
}
