// Finds and runs the outside programs that the real tests need. scripts/install-test-programs.sh installs them.
import { delimiter, join, resolve } from "node:path";
import { ROOT } from "../../support/command.ts";

function isFile(path) {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

/** The program's full path: on PATH, or else in $AAT_TOOLS/bin. Throws if it is in neither. */
export function findProgram(name) {
  const tools = resolve(Deno.env.get("AAT_TOOLS") || join(ROOT, ".tools"), "bin");
  const file = Deno.build.os === "windows" ? `${name}.exe` : name;
  const folders = [...(Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean), tools];
  const found = folders.map((folder) => resolve(folder, file)).find(isFile);
  if (!found) throw new Error(`${name} is not on PATH or in ${tools}: run scripts/install-test-programs.sh`);
  return found;
}

/** Distinct loopback ports that were free a moment ago. */
export function freePorts(count) {
  const listeners = Array.from({ length: count }, () => Deno.listen({ hostname: "127.0.0.1", port: 0 }));
  for (const listener of listeners) listener.close();
  return listeners.map(({ addr }) => addr.port);
}

/** Runs a command line to its end and gives its stdout. Throws, with all its output, if it fails. */
export async function runProgram([program, ...args], options = {}) {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, ...options }).output();
  const out = new TextDecoder().decode(stdout);
  const err = new TextDecoder().decode(stderr);
  if (!success) throw new Error(`${program} ${args.join(" ")} failed:\n${out}${err}`);
  return out;
}

const START_MS = 90_000;
const STOP_MS = 10_000;

async function answers(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(2000) });
    await response.body?.cancel();
    return response.ok;
  } catch {
    return false;
  }
}

async function listens(port) {
  try {
    (await Deno.connect({ hostname: "127.0.0.1", port })).close();
    return true;
  } catch {
    return false;
  }
}

/**
 * Starts a server in a temporary folder of its own, and waits until it answers. `prepare(folder)` gives
 * `{command, options?, readyUrl, details}`, or a `readyPort` that need only
 * listen. The result is `details`, plus `stop()`, which `await using` also calls:
 * it ends that one process and removes the folder.
 */
export async function startServer(name, prepare) {
  const folder = await Deno.makeTempDir({ prefix: `aat-${name}-` });
  let child;
  let ended;
  let stopping;
  let running = false;
  let log = "";
  const stop = () =>
    stopping ??= (async () => {
      if (running) child.kill("SIGTERM");
      const impatience = setTimeout(() => running && child.kill("SIGKILL"), STOP_MS);
      await ended;
      clearTimeout(impatience);
      await Deno.remove(folder, { recursive: true });
    })();
  const keep = async (stream) => {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) log = (log + text).slice(-4000);
  };
  try {
    const { command: [program, ...args], options, readyUrl, readyPort, details } = await prepare(folder);
    const pipes = { stdin: "null", stdout: "piped", stderr: "piped" };
    child = new Deno.Command(program, { args, cwd: folder, ...pipes, ...options }).spawn();
    running = true;
    ended = child.status.then(() => running = false);
    const drained = Promise.all([keep(child.stdout), keep(child.stderr)]);
    const isReady = () => (readyPort ? listens(readyPort) : answers(readyUrl));
    for (const deadline = Date.now() + START_MS; !await isReady();) {
      if (!running) await drained;
      if (!running || Date.now() > deadline) throw new Error(`${name} did not start:\n${log}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return { ...details, stop, [Symbol.asyncDispose]: stop };
  } catch (thrown) {
    await stop();
    throw thrown;
  }
}
