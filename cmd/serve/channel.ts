/** Standard input and output as a protocol's channel. */
import { Screen, stdout } from "../../lib/report/terminal/screen.ts";
import type { Channel } from "../../lib/serve/framing.ts";

/** From now on anything else that is printed goes to standard error, so that it cannot break the protocol. */
export function standardChannel(signal: AbortSignal): Channel {
  const wire = new Screen(Deno.stdout);
  stdout.divert(Deno.stderr);
  return { input: Deno.stdin.readable, write: (text) => wire.write(text), signal };
}
