/** Reads a step's outputs from its response: the template's extract rules, then its Lua transform. */
import { messageOf, Problem, problem } from "../../../core/diagnostic.ts";
import { bareObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { kindName } from "../../../expr/values.ts";
import { fromDollarPath, gjson, gjsonRaw } from "../../../query/gjson/mod.ts";
import { items } from "../../../query/gjson/scan.ts";
import type { Step } from "../../../run/step.ts";
import type { Response } from "../../../transport/message.ts";
import { type ExtractRule, scriptLine, type Template } from "../format/template.ts";
import { coerce } from "../format/types.ts";
import type { BoundNode } from "../project/bound.ts";
import { type GraphNode, outputOf } from "../project/graph.ts";
import { responseHeader } from "../resolve/response.ts";

const ONLY_KEYS = /^[\w-]+(?:\.[\w-]+)*$/;

/** The value at a path of a JSON body. The path `@this` also reads a body that is other text. */
export function bodyValue({ body }: Response, path: string): Json | undefined {
  if (!body?.isJson) return path === "@this" && body?.isText ? body.text : undefined;
  const query = fromDollarPath(path);
  const found = ONLY_KEYS.test(query) ? body.shortcutTo(query.split(".")) : undefined;
  return found === undefined ? gjson(body.text, query) : found;
}

/** Rebuilds each element of a list with only the mapped fields, without building the rest of it. */
function projected(response: Response, path: string, fields: Record<string, string>): Json | undefined {
  const raw = response.body?.isJson ? gjsonRaw(response.body.text, fromDollarPath(path)) : undefined;
  if (raw === undefined || raw === "null") return raw && null;
  if (raw[0] !== "[") {
    throw problem(
      "extract-failed",
      `fields needs a list, but "${path}" is a ${kindName(bodyValue(response, path) ?? null)}`,
    );
  }
  const paths = Object.entries(fields).map(([name, at]) => [name, fromDollarPath(at)]);
  return items(raw).map((element) =>
    Object.fromEntries(paths.map(([name, at]) => [name, gjson(element, at)]).filter(([, value]) => value !== undefined))
  );
}

function extractOne(name: string, rule: ExtractRule, node: GraphNode, response: Response): Json | undefined {
  const { path, header, fields } = rule;
  const output = outputOf(node, name);
  const text = header && responseHeader(response, header);
  const found = path
    ? (fields ? projected(response, path, fields) : bodyValue(response, path))
    : text && coerce(text, output?.type ?? "string");
  // A body that is not JSON is more likely a proxy's error page than a response that leaves the field out.
  const isGarbled = path !== undefined && response.body !== undefined && !response.body.isJson && found === undefined;
  if (rule.default !== undefined && !isGarbled) return found ?? rule.default;
  if (found !== undefined || ((rule.optional || output?.optional) && !isGarbled)) return found;
  const why = isGarbled ? ": the body is not JSON" : path && !response.body ? ": it has no body" : "";
  throw problem(
    "extract-failed",
    `extract ${path ? "path" : "header"} "${name}" (${path ?? header}) not found in response${why}`,
  );
}

async function transform(
  template: Template,
  script: string,
  outputs: JsonObject,
  response: Response,
  step: Step,
): Promise<JsonObject> {
  const { runTransform, LuaError } = await import("../lua/mod.ts");
  const { run, record } = step;
  let random: Random | undefined;
  record.transformScript = script;
  try {
    return runTransform(script, {
      outputs,
      jsonPath: (path) => bodyValue(response, path),
      header: (name) => responseHeader(response, name),
      print: (line) => run.log(line),
      random: () => (random ??= run.random(record.stepId, "lua")).next(),
    });
  } catch (cause) {
    const span = scriptLine(template, cause instanceof LuaError ? cause.line : undefined);
    throw problem("transform-failed", `extracting outputs: transform: ${messageOf(cause)}`, { span, cause });
  }
}

/** After a `problem`, `outputs` still holds all that could be extracted, so that cleanup can use it. */
export interface Extraction {
  outputs: JsonObject;
  problem?: Problem;
}

export async function readOutputs(
  node: BoundNode,
  inputs: JsonObject,
  response: Response,
  step: Step,
): Promise<Extraction> {
  const { template } = node;
  const { extract = {}, transform: script } = template.response ?? {};
  const result: Extraction = { outputs: bareObject() };
  for (const name in extract) {
    try {
      const value = extractOne(name, extract[name], node, response);
      if (value !== undefined) result.outputs[name] = value;
    } catch (cause) {
      if (!(cause instanceof Problem)) throw cause;
      result.problem ??= problem(cause.code, `extracting outputs: ${cause.message}`, {
        span: spanOf(extract, name),
        cause,
      });
    }
  }
  try {
    if (script && !result.problem) result.outputs = await transform(template, script, result.outputs, response, step);
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    result.problem = thrown;
  }
  for (const { name, fromInput } of node.outputs) {
    const sent = fromInput === undefined ? undefined : own(inputs, fromInput);
    if (sent !== undefined) result.outputs[name] = sent;
  }
  return result;
}
