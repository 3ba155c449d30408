/** The entry point: hands the command line to the command table, and owns signals and the exit. */
import { dispatch, showProblem } from "./cmd/frame/dispatch.ts";
import { COMMANDS } from "./cmd/table.ts";
import { stderr } from "./lib/report/terminal/screen.ts";

/** A launcher such as npx passes on a Ctrl-C that we also got ourselves, so an early repeat is not a second one. */
const ECHO_MS = 1000;
const SIGNALS: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];

const interruption = new AbortController();
let isListening = false;
let interruptedAt: number | undefined;

function onSignal(signal: Deno.Signal): void {
  if (interruptedAt === undefined) {
    interruptedAt = Date.now();
    if (stderr.isTerminal) stderr.line("", stderr.paint("Stopping. Press Ctrl-C again to skip cleanup.", "yellow"));
    interruption.abort();
  } else if (signal === "SIGINT" && Date.now() - interruptedAt > ECHO_MS) Deno.exit(130);
}

/** Until a command asks for this signal, Ctrl-C simply ends the process. */
function interrupt(): AbortSignal {
  for (const signal of isListening ? [] : SIGNALS) Deno.addSignalListener(signal, () => onSignal(signal));
  isListening = true;
  return interruption.signal;
}

// A stray rejection must not end the process before cleanup has run, nor let it pass.
let sawStrayRejection = false;
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  sawStrayRejection = true;
  showProblem(event.reason);
});

const code = await dispatch(COMMANDS, Deno.args, interrupt);
Deno.exit(code || (sawStrayRejection ? 2 : 0));
