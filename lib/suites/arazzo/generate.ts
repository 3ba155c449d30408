/** Writes an Arazzo document with a create, read, update and delete workflow for each resource of an API. */
import { type Operation, preferredMedia, type SecurityScheme, type Spec } from "../../contract/openapi/mod.ts";
import {
  type Echo,
  type Gap,
  inferLifecycles,
  type Key,
  type Lifecycle,
  type OperationCall,
} from "../../contract/resources/mod.ts";
import { type Field, wordsOf } from "../../contract/resources/mod.ts";
import { problem } from "../../core/diagnostic.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { toYaml } from "../../core/yaml/mod.ts";
import { formatPointer } from "../../query/pointer.ts";

type GeneratedStep = JsonObject & { stepId: string };

const SOURCE = "api";
const slug = (name: string) => wordsOf(name).join("-").replace(/[^\w-]/g, "") || "resource";
const outputName = (name: string) => name.replace(/[^\w-]/g, "_");
const idFor = (verb: string, { name }: { name: string }) => `${verb}-${slug(name)}`;

function target(operation: Operation, spec: Spec): JsonObject {
  const { id, written } = operation;
  if (id && /^[^\s{}#]+$/.test(id) && spec.operation(id) === operation) {
    return { operationId: `$sourceDescriptions.${SOURCE}.${id}` };
  }
  const own = written.keys.slice(written.parent?.key === "additionalOperations" ? -2 : -1);
  const keys = ["paths", operation.path, ...own];
  const pointer = encodeURI(formatPointer(keys)).replaceAll("#", "%23");
  return { operationPath: `{$sourceDescriptions.${SOURCE}.url}#${pointer}` };
}

/** The parameter that carries a scheme's credential, and the input that it comes from. */
function credential({ kind, key, name }: SecurityScheme) {
  const header = (value: string) => ({ name: "Authorization", in: "header", value });
  if (kind === "basic") {
    return { input: "credentials", about: "user:password in base64", parameter: header("Basic {$inputs.credentials}") };
  }
  if (!key) return { input: "token", about: "A bearer token", parameter: header("Bearer {$inputs.token}") };
  const input = outputName(name);
  return { input, about: `The ${key.name} ${key.in} parameter`, parameter: { ...key, value: `$inputs.${input}` } };
}

function originExpression({ origin }: Key): string {
  if (origin.from === "header") return `$response.header.${origin.name}`;
  if (origin.from === "location") return "$response.header.Location";
  if (origin.from === "body") return `$response.body#${formatPointer(origin.path)}`;
  return origin.in === "path" ? `$request.path.${origin.name}` : `$request.body#${formatPointer([origin.name])}`;
}

function workflowOf(lifecycle: Lifecycle, spec: Spec): JsonObject {
  const { resource, parents, create, read, update, remove } = lifecycle;
  const inputs: JsonObject = {};
  const steps: GeneratedStep[] = [];
  const outputs = new Map<string, JsonObject>();

  /** Declares an output on an earlier step, and gives the expression that reads it. */
  function carried(stepId: string, name: string, expression: string): string {
    outputs.set(stepId, { ...outputs.get(stepId), [outputName(name)]: expression });
    return `$steps.${stepId}.outputs.${outputName(name)}`;
  }
  const sent = (stepId: string, name: string) =>
    carried(stepId, `sent_${name}`, `$request.body#${formatPointer([name])}`);

  function valueOf({ value }: Field, owner: Lifecycle, verb: string): Json {
    const created = idFor("create", owner.resource);
    switch (value.kind) {
      case "literal":
        return value.value;
      case "key":
        return carried(idFor("create", value.key.resource), value.key.name, originExpression(value.key));
      case "sent":
        return sent(created, value.name);
      case "returned":
        return carried(created, value.path.join("_"), `$response.body#${formatPointer(value.path)}`);
      case "unique":
        // Arazzo has no random values, so names are told apart by an input, and by the step that sends them.
        inputs.unique = {
          type: "string",
          default: "001",
          description: "Three letters or digits that set a run's names apart",
        };
        return `${value.prefix}${verb[0].padEnd(value.length - 3, "0")}{$inputs.unique}${value.suffix}`;
    }
  }

  function addStep(
    verb: string,
    owner: Lifecycle,
    { operation, fields }: OperationCall,
    conditions: string[] = [],
    status?: string,
  ): string {
    const stepId = idFor(verb, owner.resource);
    const schemes = spec.securitySchemes.filter(({ name, kind }) =>
      kind !== "other" && operation.security[0]?.includes(name)
    );
    const parameters: Json[] = schemes.map(credential).map(({ input, about, parameter }) => {
      inputs[input] = { type: "string", format: "password", description: about };
      return parameter;
    });
    const body = fields.filter((field) => field.in === "body");
    for (const field of fields.filter((each) => each.in !== "body")) {
      parameters.push({ name: field.name, in: field.in, value: valueOf(field, owner, verb) });
    }
    const properties = Object.fromEntries(body.map((field) => [field.name, valueOf(field, owner, verb)]));
    const type = preferredMedia(operation.body?.content ?? [])?.type;
    const codes = operation.responses.map((response) => response.status).filter((code) => /^2\d\d$/.test(code));
    const success = status ??
      (codes.map((code) => `$statusCode == ${code}`).join(" || ") || "$statusCode >= 200 && $statusCode < 300");
    steps.push({
      stepId,
      ...target(operation, spec),
      ...parameters.length > 0 && { parameters },
      ...type && (body.length > 0 || operation.body?.required) && {
        requestBody: {
          contentType: type.includes("*") ? "application/json" : type,
          payload: properties[""] ?? properties,
        },
      },
      successCriteria: [success, ...conditions].map((condition) => ({ condition })),
    });
    return stepId;
  }

  const echoed = (stepId: string, echoes: Echo[]) =>
    echoes.filter(({ path }) => path.every((key) => /^[\w.@$-]+$/.test(key)))
      .map(({ name, path }) => `$response.body#${formatPointer(path)} == ${sent(stepId, name)}`);

  for (const parent of parents) addStep("create", parent, parent.create);
  const created = addStep("create", lifecycle, create);
  if (read) addStep("read", lifecycle, read, echoed(created, read.echoes));
  const updated = update && addStep("update", lifecycle, update);
  if (updated && read) addStep("read-updated", lifecycle, read, echoed(updated, [update.echo]));
  if (remove) addStep("delete", lifecycle, remove);
  if (remove && read) addStep("read-deleted", lifecycle, read, [], "$statusCode == 404 || $statusCode == 410");
  for (const parent of parents.toReversed()) if (parent.remove) addStep("delete", parent, parent.remove);
  const keys = resource.keys.map((key) => [outputName(key.name), carried(created, key.name, originExpression(key))]);

  const required = Object.keys(inputs).filter((name) => name !== "unique");
  const withOutputs = (step: GeneratedStep) => {
    const own = outputs.get(step.stepId);
    return own ? { ...step, outputs: own } : step;
  };
  return {
    workflowId: idFor("crud", resource),
    summary: `The life of one ${wordsOf(resource.name).join(" ")}`,
    ...Object.keys(inputs).length > 0 &&
      { inputs: { type: "object", ...required.length > 0 && { required }, properties: inputs } },
    steps: steps.map(withOutputs),
    outputs: Object.fromEntries(keys),
  };
}

/** `url` is how the document will refer to `spec`. `gaps` are the resources that are tested only in part, or not at all. */
export function generateDocument(spec: Spec, url: string): { yaml: string; workflows: number; gaps: Gap[] } {
  const { lifecycles: inferred, gaps } = inferLifecycles(spec.operations);
  const lifecycles = inferred.filter(({ leak }) => !leak);
  if (lifecycles.length === 0) {
    const advice = gaps.map(({ subject, reason }) => `${subject}: ${reason}`).join("\n") || undefined;
    throw problem("no-resources", "found no resource that one operation creates and another reads or deletes", {
      advice,
    });
  }
  const yaml = toYaml({
    arazzo: "1.0.1",
    info: { title: `${spec.title ?? "API"} CRUD workflows`, version: "1.0.0" },
    sourceDescriptions: [{ name: SOURCE, url, type: "openapi" }],
    workflows: lifecycles.map((lifecycle) => workflowOf(lifecycle, spec)),
  });
  return { yaml, workflows: lifecycles.length, gaps };
}
