/** The entry point: hands the command line to the command table, and owns signals and the exit. */
import { dispatch, showProblem } from "./cmd/frame/dispatch.ts";
import { COMMANDS } from "./cmd/table.ts";
import { stderr } from "./lib/report/terminal/screen.ts";

/** A launcher such as npx passes on a Ctrl-C that we also got ourselves, so an early repeat is not a second one. */
const ECHO_MS = 1000;
const SIGNALS: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];

let controller: AbortController | undefined;
let interruptedAt: number | undefined;

function onSignal(signal: Deno.Signal): void {
  if (interruptedAt === undefined) {
    interruptedAt = Date.now();
    if (stderr.isTerminal) stderr.line("", stderr.paint("Stopping. Press Ctrl-C again to skip cleanup.", "yellow"));
    controller!.abort();
  } else if (signal === "SIGINT" && Date.now() - interruptedAt > ECHO_MS) Deno.exit(130);
}

function interrupt(): AbortSignal {
  if (!controller) { for (const signal of SIGNALS) Deno.addSignalListener(signal, () => onSignal(signal)); }
  return (controller ??= new AbortController()).signal;
}

// A stray rejection must not end the process before cleanup has run, nor let it pass.
let strayed = false;
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  strayed = true;
  showProblem(event.reason);
});

const code = await dispatch(COMMANDS, Deno.args, interrupt);
Deno.exit(code || (strayed ? 2 : 0));
