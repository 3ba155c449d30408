// Pages on loopback, suites written inline, and a check that a run leaves nothing behind.
import assert from "node:assert/strict";
import { Folder, reply, serve } from "../../support/mod.ts";

/** Serves `pages` by path: text as HTML, and a function as a handler. */
export function site(pages) {
  return serve((request) => {
    const page = pages[request.url.pathname];
    if (typeof page !== "string") return page ? page(request) : reply(404, "not found");
    return reply(200, `<!doctype html><meta charset=utf-8>${page}`, { "content-type": "text/html" });
  });
}

/** Each line is a step with no id, such as `click { target = css("#a") }`. It gets `s` and its number as one. */
export function suite(scenarios, head = 'surface = "web"') {
  const blocks = Object.entries(scenarios).map(([id, text]) => {
    const steps = text.trim().split("\n").map((line, at) => line.trim().replace(/^\w+(?= \{)/, `$& "s${at + 1}"`));
    return `scenario "${id}" {\n${head}\n${steps.join("\n")}\n}`;
  });
  return `suite "test" {\n${blocks.join("\n")}\n}\n`;
}

/** The ids of the processes whose command line holds `text`. */
export function processesWith(text) {
  const { stdout } = new Deno.Command("ps", { args: ["-Aww", "-o", "pid=,state=,args="] }).outputSync();
  return new TextDecoder().decode(stdout).split("\n").filter((line) => line.includes(text) && !/^\s*\d+ Z/.test(line))
    .map((line) => parseInt(line));
}

export async function until(isTrue, what) {
  for (const deadline = Date.now() + 30_000; !await isTrue(); await new Promise((wake) => setTimeout(wake, 50))) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
  }
}

/** A folder with a temporary folder of its own, by which the processes and files of its commands can be told. */
export class Bench extends Folder {
  temporary = Deno.makeTempDirSync({ prefix: "t", dir: "/tmp" });
  env = { TMPDIR: this.temporary };

  aat(args, options = {}) {
    return super.aat(args, { ...options, env: { ...this.env, ...options.env } });
  }

  /** Runs a suite with `--json`, and checks that it left nothing. */
  async run(text, flags = [], options = {}) {
    this.write({ "suite.acl": text });
    const result = await this.aat(["acl", "run", "suite.acl", "--json", ...flags], options);
    this.assertClean();
    return result;
  }

  async passes(text, flags = [], options = {}) {
    const result = await this.run(text, flags, options);
    assert.match(result.stdout, /"scenarios"/, result.output);
    const problems = result.json.scenarios.flatMap(({ id, error, steps }) =>
      [{ id: "start", error }, ...steps].filter((one) => one.error).map((one) =>
        `${id} ${one.id}: ${one.error.message}`
      )
    );
    assert.deepEqual(problems, []);
    assert.equal(result.code, 0);
    return result.json;
  }

  get leftovers() {
    return [...processesWith(`${this.temporary}/`), ...[...Deno.readDirSync(this.temporary)].map(({ name }) => name)];
  }

  assertClean() {
    assert.deepEqual(this.leftovers, []);
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.temporary, { recursive: true });
    super[Symbol.dispose]();
  }
}

/** The error of each scenario's last step, by scenario id. */
export function errorsOf({ scenarios }) {
  return Object.fromEntries(scenarios.map(({ id, steps, error }) => [id, error ?? steps.at(-1).error]));
}
