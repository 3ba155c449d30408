/** One folder that says the same thing in each HTTP language, and runs it in each through the real command. */
import assert from "node:assert/strict";
import { parseJson } from "../../lib/core/json.ts";
import { api, document } from "../suites/arazzo/project.ts";
import { Project } from "../suites/graph/project.ts";

/** `scenarios` maps each id to its steps. */
export function spectestSuite(scenarios, more = {}) {
  const listed = Object.entries(scenarios).map(([id, steps]) => ({ id, name: id, steps }));
  return { version: 1, input: "openapi", servers: ["api"], apis: [], scenarios: listed, ...more };
}

/** An OpenAPI operation for each `id: "METHOD /path"`, or `id: ["METHOD /path", more]`. */
export function paths(operations) {
  const found = {};
  for (const [operationId, one] of Object.entries(operations)) {
    const [call, more] = Array.isArray(one) ? one : [one];
    const [method, path] = call.split(" ");
    (found[path] ??= {})[method.toLowerCase()] = { operationId, ...more };
  }
  return found;
}

export const parameter = (place, name, value) => ({ name, in: place, value });

export class Languages extends Project {
  /** Each of `aat` (as for `Project`), `arazzo` (`operations` and `workflows`) and `spectest` is optional. */
  constructor(server, { aat, arazzo, spectest, files }) {
    const url = server.url ?? server;
    super(url, {
      nodes: {},
      ...aat,
      files: {
        "api.yaml": arazzo && api(url, paths(arazzo.operations)),
        "flow.arazzo.yaml": arazzo && document(arazzo.workflows),
        "tests/spectest.yaml": spectest && spectestSuite(spectest),
        ...files,
      },
    });
    this.server = server;
    this.commands = {
      ...aat && { aat: ["run", "batch", "--output", "out/aat"] },
      ...arazzo && { arazzo: ["arazzo", "test", "flow.arazzo.yaml", "--output", "out/arazzo"] },
      ...spectest && { spectest: ["spectest", "run", "-t", url, "--report-dir", "out/spectest"] },
    };
  }

  /** Runs every test of a language. `sent` has the requests that it made, and `steps` their archived records. */
  async run(language, flags = [], options) {
    const before = new Set(this.list("out"));
    const result = await this.aat([...this.commands[language], ...flags], options);
    const archives = this.list("out", /^archive\.json$/).filter((name) => !before.has(name));
    const steps = archives.flatMap((name) => parseJson(this.read(name)).steps);
    // SpecTest asks for "/" to see that its target is up.
    const sent = this.server.requests?.splice(0).filter(({ path }) => path !== "/");
    return Object.assign(result, { sent, steps, archives });
  }

  /** Runs each language as a step of `test`, and hands `check` the result. `code` and `flags` may go by language. */
  async each(test, { code = 0, flags = [], ...options }, check) {
    for (const language of Object.keys(this.commands)) {
      await test.step(language, async () => {
        const result = await this.run(language, Array.isArray(flags) ? flags : flags[language], options);
        assert.equal(result.code, code[language] ?? code, result.output);
        await check(result, language);
      });
    }
  }
}
