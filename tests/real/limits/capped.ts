/** Runs the command under a cap on memory and processor time, in a folder that says one thing in some language. */
import { Languages } from "../../pitfalls/languages.ts";
import { api, step } from "../../suites/arazzo/project.ts";
import { AAT, Folder, reply, resultOf, serve } from "../../support/mod.ts";
import { findProgram } from "../servers/programs.ts";

export const MB = 2 ** 20;
const CAPS = [`--data=${1536 * MB}`, "--cpu=30"];

export function spawnCapped(folder, args, env = {}, stdin = "null") {
  return new Deno.Command(findProgram("prlimit"), {
    args: [...CAPS, ...AAT, ...typeof args === "string" ? args.split(" ") : args],
    cwd: folder.path,
    env: { NO_PROXY: "127.0.0.1", ...env },
    stdin,
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

export const capped = (folder, args, env) => resultOf(spawnCapped(folder, args, env));

export async function withFiles(files, args, env) {
  using folder = new Folder(files);
  return await capped(folder, args, env);
}

export async function readUntil(stream, pattern) {
  let said = "";
  for await (const chunk of stream.values({ preventCancel: true })) {
    if (pattern.test(said += new TextDecoder().decode(chunk))) break;
  }
  return said;
}

/** Starts a server command, and hands `use` the first address that it prints. Gives what `use` gives, as output. */
export async function whileServing(args, use) {
  using folder = new Folder();
  const child = spawnCapped(folder, args);
  const [url] = /http:\/\/[\d.:]+/.exec(await readUntil(child.stdout, /http:.*\n/));
  const output = await use(url).finally(() => child.kill("SIGINT"));
  return { code: (await resultOf(child)).code, output };
}

/** `answer` is the server's handler, or the JSON text that it answers with. */
async function inLanguage(answer, describe, command, env) {
  const json = () => reply(200, answer, { "Content-Type": "application/json" });
  await using server = serve(typeof answer === "string" ? json : answer);
  using folder = new Languages(server, describe(server.url));
  return await capped(folder, command ?? Object.values(folder.commands)[0], env);
}

/** A plan of one step, on the node `a`. */
export function aatStep({ answer, node, step, command = "run plan p", variables, files, ...project }) {
  const aat = { nodes: { a: { call: "GET /a", ...node } }, plans: { p: [{ node: "a", ...step }] }, ...project };
  return inLanguage(answer, () => ({ aat, files }), command, variables);
}

/** The same, with the response held to an OpenAPI schema. */
export function aatSchema(schema, answer) {
  const responses = { 200: { description: "ok", content: { "application/json": { schema } } } };
  const files = { "api.json": JSON.stringify(api("/", { "/a": { get: { operationId: "a", responses } } })) };
  const project = { graph: { oas: "api.json" }, env: { settings: { oasValidation: "strict" } }, files };
  return aatStep({ answer, node: { oas: { operationId: "a" } }, ...project });
}

export function arazzoFlow(workflows, { answer, flags = "", variables, files } = {}) {
  const arazzo = { operations: { a: "GET /a" }, workflows };
  return inLanguage(answer, () => ({ arazzo, files }), `arazzo run flow.arazzo.yaml main ${flags}`.trim(), variables);
}

export function arazzoCriterion(type, condition, answer) {
  const context = type === "simple" ? undefined : "$response.body";
  return arazzoFlow({ main: [step("a", { successCriteria: [{ type, context, condition }] })] }, { answer });
}

export function spectestScenario(steps, answer, files) {
  return inLanguage(answer, () => ({ spectest: { p: steps }, files }));
}

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

export function zeros(megabytes) {
  const pull = (controller) => megabytes-- > 0 ? controller.enqueue(new Uint8Array(MB)) : controller.close();
  return new ReadableStream({ pull });
}
