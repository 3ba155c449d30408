/** Starts a program that is spoken to on two further pipes, which no other process can reach. */
import { IS_WINDOWS } from "./executable.ts";
import { type OwnedOptions, OwnedProcess } from "./owned.ts";

export interface Pipe {
  /** Writes to the program's file descriptor 3. What is written after the program has ended is dropped. */
  write(text: string): void;
  /** Reads from its file descriptor 4, until that closes. */
  listen(onText: (text: string) => void, onClose: () => void): void;
  close(): void;
}

export async function startPiped(
  program: string,
  options: OwnedOptions,
): Promise<{ process: OwnedProcess; pipe: Pipe }> {
  const { args, cwd, env, folder, onOutput } = options;
  // `Deno.Command` has only the three standard streams.
  const { spawn } = await import("node:child_process");
  const { Readable, Writable } = await import("node:stream");
  try {
    const child = spawn(program, args, {
      cwd,
      env: { ...Deno.env.toObject(), ...env },
      stdio: ["ignore", "ignore", onOutput ? "pipe" : "ignore", "pipe", "pipe"],
      detached: !IS_WINDOWS,
    });
    const exit = new Promise<number>((resolve) => child.once("exit", (code) => resolve(code ?? 1)));
    const failure = new Promise<Error>((resolve) => child.once("error", resolve));
    const [, , errors, input, output] = child.stdio;
    if (child.pid === undefined) throw await failure;
    const process = new OwnedProcess(child.pid, exit, folder);
    if (!(input instanceof Writable && output instanceof Readable)) {
      await process.stop(0).catch(() => {});
      throw new Error("this runtime gives a program no further pipes");
    }
    if (onOutput) errors?.on("data", onOutput);
    for (const stream of [input, output]) stream.on("error", () => {});
    const pipe: Pipe = {
      write: (text) => void input.write(text),
      listen(onText, onClose) {
        output.setEncoding("utf8").on("data", onText).once("close", onClose);
        exit.then(onClose);
      },
      close() {
        for (const stream of [input, output, errors]) stream?.destroy();
      },
    };
    return { process, pipe };
  } catch (thrown) {
    if (folder) await Deno.remove(folder, { recursive: true }).catch(() => {});
    throw thrown;
  }
}
