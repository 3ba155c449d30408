/** Takes the worker's credential out of its environment, so that no program that it starts can learn it. */
import { readRange, writeFully } from "../../core/files.ts";
import { toByteString } from "../../core/text.ts";
import { AUTHORIZATION_PREFIX, readAuthorization } from "../../suites/acl/remote/authorization.ts";

/** Where `env_start` is in /proc/self/stat, counting from the field after the program's name. `env_end` follows it. */
const ENV_START_FIELD = 47;

/**
 * Linux shows the environment that a process started with to its user's other processes, in /proc, whatever has been
 * deleted since. So the variables are also overwritten there.
 */
function eraseFromProc(names: readonly string[]): void {
  const fields = Deno.readTextFileSync("/proc/self/stat").replace(/^.*\) /s, "").split(" ");
  const start = Number(fields[ENV_START_FIELD]);
  const end = Number(fields[ENV_START_FIELD + 1]);
  using memory = Deno.openSync("/proc/self/mem", { read: true, write: true });
  let address = start;
  for (const entry of toByteString(readRange(memory, start, end - start)).split("\0")) {
    if (names.some((name) => entry.startsWith(`${name}=`))) {
      memory.seekSync(address, Deno.SeekMode.Start);
      writeFully(memory, new Uint8Array(entry.length));
    }
    address += entry.length + 1;
  }
}

/**
 * Removes this variable, if one is named, and those that hold other workers' credentials. Call it before any program
 * starts.
 */
export function hideCredentials(variable: string | undefined, warn: (message: string) => void): void {
  const names = Object.keys(Deno.env.toObject()).filter((name) =>
    name === variable || name.startsWith(AUTHORIZATION_PREFIX)
  );
  for (const name of names) Deno.env.delete(name);
  if (Deno.build.os !== "linux" || names.length === 0) return;
  try {
    eraseFromProc(names);
  } catch {
    warn(`this system keeps ${names.join(", ")} in /proc/${Deno.pid}/environ, where this user's programs can read it`);
  }
}

export function takeCredential(variable: string, warn: (message: string) => void): string {
  const credential = readAuthorization(variable);
  hideCredentials(variable, warn);
  return credential;
}
