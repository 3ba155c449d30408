// Real workers on loopback, the configurations that name them, and requests sent to them directly.
import assert from "node:assert/strict";
import { digestOf } from "../../lib/core/digest.ts";
import { utf8 } from "../../lib/core/text.ts";
import { PROTOCOL_SCHEMAS } from "../../lib/serve/schemas/protocols.ts";
import { spawnAat } from "../support/mod.ts";
import { fits } from "../support/schema.ts";

export const IMAGE = `sha256:${"a".repeat(64)}`;
export const VARIABLE = "A3S_TEST_WORKER_AUTHORIZATION_POOL";
export const SECRET = "correct-horse-battery";
export const CREDENTIAL = { [VARIABLE]: `Bearer ${SECRET}` };

const SERVICES = {
  jobs: { path: "/v1/worker", ...PROTOCOL_SCHEMAS.jobs() },
  artifacts: { path: "/v1/artifacts", ...PROTOCOL_SCHEMAS.artifacts() },
};

/** `workers` have an `id` and a `url`, and may have `more` attributes. */
export function configOf(workers, more = "") {
  const blocks = workers.map(({ id, url, more = "" }) =>
    `  worker "${id}" { endpoint = "${url}" image_digest = "${IMAGE}" authorization_env = "${VARIABLE}" ${more} }`
  );
  return `distributed_run "ci" {\n  manifest = "suite.acl"\n  poll_interval_ms = 50\n  ${more}\n${
    blocks.join("\n")
  }\n}\n`;
}

export function fileOf(path, text) {
  return { path, sha256: digestOf(text), contents_base64: utf8(text).toBase64() };
}

export function serveArguments(id) {
  const identity = ["--instance-id", id, "--image-digest", IMAGE, "--authorization-env", VARIABLE];
  return ["acl", "worker", "serve", "--compact", "--state-root", `state/${id}`, ...identity];
}

export class Worker {
  /** Resolves once it listens. Its state is under `state/` in `folder`. */
  static async start(folder, id, flags, env = {}) {
    const child = spawnAat([...serveArguments(id), ...flags], {
      cwd: folder.path,
      env: { ...CREDENTIAL, ...folder.env, ...env },
    });
    const log = new Response(child.stderr).text();
    let line = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      line += text;
      if (line.endsWith("\n")) return new Worker(id, child, JSON.parse(line), log);
    }
    assert.fail(await log);
  }

  constructor(id, child, ready, log) {
    Object.assign(this, { id, child, ready, log, url: `http://${ready.listen}` });
  }

  post(path, body, headers = {}) {
    const usual = { "Authorization": CREDENTIAL[VARIABLE], "Content-Type": "application/json" };
    return fetch(this.url + path, { method: "POST", body, headers: { ...usual, ...headers } });
  }

  /** Gives the outcome, once the reply has been held to the published schema. */
  async ask(service, command) {
    const { path, protocol, response_schema } = SERVICES[service];
    const response = await this.post(path, JSON.stringify({ protocol, request_id: "r1", command }));
    const reply = await response.json();
    assert.equal(response.status, 200, reply.message);
    fits(response_schema, reply, command.operation);
    return reply.outcome;
  }

  /** A job for the scenario `a` of a terminal suite, which `changes` alter. */
  job(id, suite, changes = {}) {
    const now = Date.now();
    return {
      job_id: id,
      dispatch_id: `d-${id}`,
      worker_instance: this.id,
      required_image_digest: IMAGE,
      required_inventory_digest: this.ready.worker.inventory_digest,
      issued_at_ms: now,
      deadline_ms: now + 120_000,
      lease_expires_at_ms: now + 60_000,
      max_parallel_scenarios: 1,
      required_surfaces: ["tui"],
      scenario_ids: ["a"],
      input: { manifest: "suite.acl", files: [fileOf("suite.acl", suite)] },
      ...changes,
    };
  }

  submit(job) {
    return this.ask("jobs", { operation: "submit", job });
  }

  /** The job, once it has ended. */
  async ended({ job_id, dispatch_id }) {
    while (true) {
      const { job } = await this.ask("jobs", { operation: "status", job_id, dispatch_id });
      if (job.finished_at_ms) return job;
      await new Promise((wake) => setTimeout(wake, 25));
    }
  }

  async stop(signal = "SIGTERM") {
    if (!this.status) this.child.kill(signal);
    this.status ??= this.child.status;
    await this.log;
    return await this.status;
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
  }
}

/** A folder's `bin/tmux` that never starts a session, so that a job stays running, and needs only a shell. */
export function stuckTmux(folder) {
  folder.write({ "bin/tmux": "#!/bin/sh\nexec sleep 60\n" });
  Deno.chmodSync(folder.at("bin/tmux"), 0o755);
  return { PATH: `${folder.at("bin")}:${Deno.env.get("PATH")}` };
}
