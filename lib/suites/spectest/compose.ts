/** Starts and removes the services of a Docker Compose file. */
import { problem } from "../../core/diagnostic.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { displayPath } from "../../core/path.ts";
import { findExecutable } from "../../transport/owned.ts";

const LINES_SHOWN = 10;

export class Compose {
  readonly #docker: string;

  constructor(readonly file: string) {
    const docker = findExecutable("docker");
    if (!docker) throw problem("no-docker", "--compose needs docker, which is not on PATH", { kind: "runtime" });
    this.#docker = docker;
  }

  up(interrupt: AbortSignal): Promise<void> {
    return this.#run(["up", "-d"], [interrupt]);
  }

  /** Also removes the volumes. It is due even if `up` failed, which may have started some services. */
  down(): Promise<void> {
    return this.#run(["down", "-v"], []);
  }

  async #run(words: string[], stops: AbortSignal[]): Promise<void> {
    const [what, late] = [
      `docker compose -f ${displayPath(this.file)} ${words.join(" ")}`,
      AbortSignal.timeout(limit("COMPOSE_MS")),
    ];
    const { success, code, stderr } = await new Deno.Command(this.#docker, {
      args: ["compose", "-f", this.file, ...words],
      stdin: "null",
      stdout: "null",
      stderr: "piped",
      // In a session of its own, so that Ctrl-C does not cut the removal short.
      detached: Deno.build.os !== "windows",
      signal: AbortSignal.any([late, ...stops]),
    }).spawn().output();
    if (success) return;
    if (late.aborted) throw overLimit("COMPOSE_MS", what);
    const said = new TextDecoder().decode(stderr).trim().split("\n").slice(-LINES_SHOWN).join("\n");
    throw problem("compose-failed", `${what} exited with ${code}${said && `:\n${said}`}`, { kind: "runtime" });
  }
}
