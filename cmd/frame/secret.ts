/** Asks for a secret, which is not shown as it is typed. */
import { readStandardInput } from "../../lib/core/files.ts";
import { stderr } from "../../lib/report/terminal/screen.ts";
import { usageProblem } from "./command.ts";

const CTRL_C = "\x03";
const DELETE = "\x7f";

/** With no terminal, it is all of standard input. */
export function readSecret(question: string): string {
  if (!Deno.stdin.isTerminal()) return readStandardInput().text.trim();
  stderr.write(question);
  Deno.stdin.setRaw(true);
  try {
    const buffer = new Uint8Array(4096);
    let typed = "";
    for (let size; (size = Deno.stdin.readSync(buffer));) {
      for (const character of new TextDecoder().decode(buffer.subarray(0, size))) {
        if (character === CTRL_C) throw usageProblem("interrupted");
        if (character === "\r" || character === "\n") return typed.trim();
        typed = character === DELETE ? typed.slice(0, -1) : typed + character;
      }
    }
    return typed.trim();
  } finally {
    Deno.stdin.setRaw(false);
    stderr.line("");
  }
}
