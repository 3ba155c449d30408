// At its default value, each limit stops hostile input within a cap on memory and processor time.
import assert from "node:assert/strict";
import { api, document, step } from "../suites/arazzo/project.ts";
import { Project } from "../suites/graph/project.ts";
import { AAT, reply, resultOf, serve } from "../support/mod.ts";
import { findProgram } from "./servers/programs.ts";

const CAPS = [`--data=${1536 * 2 ** 20}`, "--cpu=40"];
const zeros = (chunks) =>
  new ReadableStream({
    pull: (controller) => chunks-- > 0 ? controller.enqueue(new Uint8Array(2 ** 20)) : controller.close(),
  });

Deno.test("bombs, depth, endless bodies and runaway code each end with the limit's name", async (test) => {
  const bomb = await new Response(zeros(2048).pipeThrough(new CompressionStream("gzip"))).bytes();
  const entities = Array.from({ length: 12 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join("");
  const answers = {
    "/bomb": () => new Response(bomb, { headers: { "Content-Encoding": "gzip" } }),
    "/endless": () => new Response(zeros(Infinity)),
    "/deep": () => reply(200, `{"a": ${"[".repeat(200_000)}1.10${"]".repeat(200_000)}}`),
    "/a": () => reply(200, `${"a".repeat(50)}!`),
    "/b": () => reply(200, `<!DOCTYPE r [<!ENTITY e0 "x">${entities}]><r>&e12;</r>`, { "Content-Type": "text/xml" }),
  };
  await using server = serve(({ path }) => answers[path]?.());
  const nodes = {
    bomb: { call: "GET /bomb" },
    endless: { call: "GET /endless" },
    deep: { call: "GET /deep", outputs: { a: "any" } },
    spin: { call: "GET /", transform: "while true do pcall(function() while true do end end) end" },
    grow: { call: "GET /", transform: 'local s = "x" while true do s = s .. s end' },
  };
  const aliases = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`).join("\n");
  const criterion = (
    id,
    type,
    condition,
  ) => [step(id, { successCriteria: [{ type, context: "$response.body", condition }] })];
  using project = new Project(server, {
    nodes,
    plans: {
      ...Object.fromEntries(Object.keys(nodes).map((node) => [node, [{ node }]])),
      aliases: `l0: &l0 x\n${aliases}`,
      nested: `a: ${"[".repeat(1e6)}`,
    },
    files: {
      "api.yaml": api(server.url),
      "flow.arazzo.yaml": document({
        regex: criterion("a", "regex", "^(a+)+$"),
        xml: criterion("b", "xpath", "/r"),
        loop: [step("c", { onSuccess: [{ name: "again", type: "goto", stepId: "c" }] })],
      }),
    },
  });
  const cases = {
    "run plan aliases": "YAML_ALIAS_NODES",
    "run plan nested": "NESTING",
    "run plan deep": "NESTING",
    "run plan bomb": "BODY_BYTES",
    "run plan endless": "BODY_BYTES",
    "run plan spin": "SCRIPT_MS",
    "run plan grow": "SCRIPT_BYTES",
    "arazzo run flow.arazzo.yaml regex": "REGEX_MS",
    "arazzo run flow.arazzo.yaml xml": "XML_ENTITY_CHARACTERS",
    "arazzo run flow.arazzo.yaml loop": "WORKFLOW_STEPS",
  };
  for (const [command, name] of Object.entries(cases)) {
    await test.step(command, async () => {
      const options = {
        args: [...CAPS, ...AAT, ...command.split(" ")],
        cwd: project.path,
        env: { NO_PROXY: "127.0.0.1" },
        stdout: "piped",
        stderr: "piped",
      };
      const { code, output } = await resultOf(new Deno.Command(findProgram("prlimit"), options).spawn());
      assert.ok([1, 2].includes(code) && output.includes(`AAT_LIMIT_${name}`), `exit ${code}: ${output.slice(-1500)}`);
    });
  }
});
