// A small app under `aat acl dev`, a person at its overlay, and an assistant at the command line.
import assert from "node:assert/strict";
import { OUTPUTS } from "../../../lib/serve/schemas/outputs.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import { reply, serve, spawnAat } from "../../support/mod.ts";
import { fits } from "../../support/schema.ts";
import { Bench, until } from "./support.ts";

export const role = (role, name) => ({ type: "role", role, name });
export const css = (selector) => ({ type: "css", selector });
export const text = (value) => ({ type: "text", value, exact: false });

export const SHOP = `<!doctype html><html lang=en><meta charset=utf-8><title>Cart</title>
<style>
  :root { color-scheme: light; font: 16px/1.5 system-ui, sans-serif }
  body { margin: 0; padding: 28px 44px }
  main { width: 400px }
  li, .total { display: flex; justify-content: space-between; padding: 12px 0; margin: 0; border-top: 1px solid #8884 }
  ul { padding: 0; margin: 0 }
  .total { font-weight: 700 }
  button { margin-top: 16px; padding: 10px 28px; border: 0; border-radius: 8px; font: inherit; background: #0f766e; color: #fff }
</style>
<main data-aat-component=cart data-aat-source=index.html:11>
  <h1>Your cart</h1>
  <ul><li><span>Wool socks</span><span>$12.00</span><li><span>Rain hat</span><span>$30.00</span></ul>
  <p class=total><span>Total</span><span data-testid=total>$42</span></p>
  <p id=note>Shipping is calculated later.</p>
  <button id=pay onclick="document.title = 'Paid'">Pay nwo</button>
</main>`;

function profileFor(url, required) {
  const program = JSON.stringify(Deno.execPath());
  const check = 'if (Deno.readTextFileSync("index.html").includes("TODO")) throw new Error("a TODO is left")';
  return `project "shop" {
    version = 1 root = ".."
    dev_server { executable = ${program} args = [] url = "${url}/" }
    browser { session = "dev" headed = false }
    testkit { required = ${required} }
    verification { check "lint" { tier = "regression" executable = ${program} args = ["eval", ${
    JSON.stringify(check)
  }] } }
  }`;
}

/** The app is `index.html` in a folder, served as it is on the disk, with no hot updates. */
export class Review {
  bench = new Bench();
  /** What `dev --json` has printed. */
  events = [];
  #requests = 0;
  #dev;

  /** `answer` may answer a request in the page's place. */
  constructor(page = SHOP, { required = false, answer = () => {} } = {}) {
    const html = { "content-type": "text/html" };
    this.server = serve((request) => answer(request) ?? reply(200, this.bench.read("index.html"), html));
    this.bench.write({ "index.html": page, ".a3s-test/project.acl": profileFor(this.server.url, required) });
  }

  async start() {
    const { path: cwd, env } = this.bench;
    const child = spawnAat("acl dev --json", { cwd, env });
    const stderr = new Response(child.stderr).text();
    const events = this.events = [];
    let unfinished = "";
    const write = (chunk) => {
      const lines = (unfinished + chunk).split("\n");
      unfinished = lines.pop();
      events.push(...lines.map((line) => JSON.parse(line)));
    };
    let isOver = false;
    const ended = child.stdout.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }))
      .then(() => isOver = true).then(async () => ({ code: (await child.status).code, stderr: await stderr }));
    this.#dev = { child, ended, isOver: () => isOver };
    await until(() => events.length > 0 || isOver, "dev is ready");
    if (events.length === 0) assert.fail((await ended).stderr);
    return events[0];
  }

  async stop(signal = "SIGINT") {
    if (!this.#dev.isOver()) this.#dev.child.kill(signal);
    const result = await this.#dev.ended;
    for (const event of this.events) fits(OUTPUTS["acl dev"], event, "dev");
    await until(() => this.bench.leftovers.length === 0, "nothing is left of dev");
    return result;
  }

  edit(from, to) {
    const source = this.bench.read("index.html");
    assert.ok(source.includes(from), `index.html has no ${from}`);
    this.bench.write({ "index.html": source.replace(from, to) });
  }

  /** The person's mouse and keyboard. */
  async act(action) {
    const { error } = await sendRequest(this.bench.path, "dev", { kind: "act", action });
    assert.equal(error, undefined);
  }

  click = (target) => this.act({ type: "click", target });
  press = async (...keys) => {
    for (const key of keys) await this.act({ type: "press", key });
  };
  type = (value) => this.act({ type: "insert_text", value });
  sees = (value) => this.act({ type: "wait", condition: { type: "text", value } });

  /** Writes and sends the note that is open, and gives the finding as `dev` reports it. */
  async send(instruction, criteria) {
    const before = this.events.length;
    await this.type(instruction);
    if (criteria) await this.press("Tab").then(() => this.type(criteria));
    await this.press("Control+Enter");
    await until(() => this.events.length > before, "dev reports the finding");
    return this.events.at(-1).repairs[0].finding;
  }

  /** Runs `aat acl agent repair-…`. */
  async run(command, finding, ...flags) {
    const needsId = !/^(?:inbox|inspect|watch)$/.test(command) && !flags.includes("--request-id");
    const words = [
      `repair-${command}`,
      ...finding ? [finding] : [],
      ...needsId ? ["--request-id", `r${++this.#requests}`] : [],
    ];
    const result = await this.bench.aat(["acl", "agent", ...words, "--session", "dev", ...flags]);
    if (flags.includes("--json") && result.stdout) fits(OUTPUTS[`acl agent repair-${command}`], result.json, command);
    return result;
  }

  async json(command, finding, ...flags) {
    const result = await this.run(command, finding, ...flags, "--json");
    assert.ok(result.stdout, result.output);
    return result.json;
  }

  /** Claims a finding and reports `index.html` as changed. */
  async complete(finding) {
    const attempt = ["--attempt-id", (await this.json("claim", finding)).repair.attempt_id];
    await this.json("progress", finding, ...attempt);
    await this.json("complete", finding, ...attempt, "--changed-file", "index.html");
  }

  verify(finding, ...flags) {
    const usual = [
      "--changed-file",
      "index.html",
      "--summary",
      "Edited index.html",
      "--success-criteria-passed",
      "true",
    ];
    return this.run("verify", finding, ...usual, ...flags);
  }

  async [Symbol.asyncDispose]() {
    if (this.#dev) await this.stop();
    await this.server[Symbol.asyncDispose]();
    this.bench[Symbol.dispose]();
  }
}
