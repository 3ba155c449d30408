/** Starts and removes the services of a Docker Compose file. */
import { problem } from "../../core/diagnostic.ts";
import { readBytes } from "../../core/files.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { displayPath } from "../../core/path.ts";
import { findExecutable } from "../../transport/process/executable.ts";
import { runToEnd } from "../../transport/process/run.ts";

const LINES_SHOWN = 10;

export class Compose {
  readonly #docker: string;
  #isOurs = false;

  /** Throws if the file cannot be read, or there is no docker. */
  constructor(readonly file: string) {
    readBytes(file);
    const docker = findExecutable("docker");
    if (!docker) throw problem("no-docker", "--compose needs docker, which is not on PATH", { kind: "runtime" });
    this.#docker = docker;
  }

  async up(interrupt: AbortSignal): Promise<void> {
    const containers = await this.#run(["ps", "-a", "-q"], interrupt);
    this.#isOurs = containers.trim() === "";
    await this.#run(["up", "-d"], interrupt);
  }

  /**
   * Also removes the volumes, so it does nothing if the file had containers before `up`: their data is the user's. It
   * is due even if `up` failed, which may have started some services.
   */
  async down(): Promise<void> {
    if (this.#isOurs) await this.#run(["down", "-v"]);
  }

  async #run(words: string[], interrupt?: AbortSignal): Promise<string> {
    const what = `docker compose -f ${displayPath(this.file)} ${words.join(" ")}`;
    const late = AbortSignal.timeout(limit("COMPOSE_MS"));
    const signal = interrupt ? AbortSignal.any([interrupt, late]) : late;
    const { code, stdout, stderr } = await runToEnd(this.#docker, ["compose", "-f", this.file, ...words], { signal })
      .catch((thrown) => Promise.reject(late.aborted ? overLimit("COMPOSE_MS", what) : thrown));
    if (code === 0) return stdout;
    const said = stderr.trim().split("\n").slice(-LINES_SHOWN).join("\n");
    throw problem("compose-failed", `${what} exited with ${code}${said && `:\n${said}`}`, { kind: "runtime" });
  }
}
