/** Starts and removes the services of a Docker Compose file. */
import { problem } from "../../core/diagnostic.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { displayPath } from "../../core/path.ts";
import { findExecutable, killTree } from "../../transport/owned.ts";

const LINES_SHOWN = 10;
const KILL_MS = 5000;

export class Compose {
  readonly #docker: string;

  constructor(readonly file: string) {
    const docker = findExecutable("docker");
    if (!docker) throw problem("no-docker", "--compose needs docker, which is not on PATH", { kind: "runtime" });
    this.#docker = docker;
  }

  up(interrupt: AbortSignal): Promise<void> {
    return this.#run(["up", "-d"], interrupt);
  }

  /** Also removes the volumes. It is due even if `up` failed, which may have started some services. */
  down(): Promise<void> {
    return this.#run(["down", "-v"]);
  }

  async #run(words: string[], interrupt?: AbortSignal): Promise<void> {
    const what = `docker compose -f ${displayPath(this.file)} ${words.join(" ")}`;
    const late = AbortSignal.timeout(limit("COMPOSE_MS"));
    const child = new Deno.Command(this.#docker, {
      args: ["compose", "-f", this.file, ...words],
      stdin: "null",
      stdout: "null",
      stderr: "piped",
      // In a session of its own, so that Ctrl-C does not cut the removal short.
      detached: Deno.build.os !== "windows",
      signal: interrupt,
    }).spawn();
    // Compose is a child of docker, and would hold the pipe open if only docker were ended.
    late.onabort = () => killTree(child.pid, KILL_MS).catch(() => {});
    const { success, code, stderr } = await child.output();
    late.onabort = null;
    if (success) return;
    if (late.aborted) throw overLimit("COMPOSE_MS", what);
    const said = new TextDecoder().decode(stderr).trim().split("\n").slice(-LINES_SHOWN).join("\n");
    throw problem("compose-failed", `${what} exited with ${code}${said && `:\n${said}`}`, { kind: "runtime" });
  }
}
