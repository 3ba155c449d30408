/** JSON Schemas for what each command prints with `--json`, and for the files that `run` writes. */
import type { JsonObject } from "../../../core/json.ts";
import { anything, count, flag, list, map, number, object, optional, text, word } from "../../../core/schema.ts";
import { DOCUMENT } from "../format/shapes.ts";

const transportWarnings = list(object({ kind: text, "hosts?": list(text), message: text }));
const notes = { "warnings?": list(text), "transportWarnings?": transportWarnings };
const failure = { kind: word("error"), error: text, code: text };
const orError = (...forms: JsonObject[]) => ({ oneOf: [...forms, object({ ...failure, ...notes })] });

const issue = object({
  source: word("validation", "readFile", "parseYaml", "componentResolution"),
  message: text,
  ...optional("kind path advice file excerpt", text),
  ...optional("line column", count),
});
const workflows = list(object({ id: text, "summary?": text, inputs: list(text), outputs: list(text) }));
const sources = list(object({ name: text, url: text, type: text }));
const steps = list(object({
  stepId: text,
  position: count,
  ...optional("description url operationId channelPath referencedWorkflow action correlationId", text),
  "timeout?": count,
  "dependsOn?": list(text),
}));

const request = { method: text, url: text, "headers?": map(text), "body?": anything };
const response = {
  statusCode: count,
  contentType: { anyOf: [word("json", "xml"), object({ other: text })] },
  bodyBytes: count,
};
const decision = object({
  path: word("next", "done", "gotoStep", "gotoWorkflow", "retry", "error"),
  ...optional("actionType targetStepId targetWorkflowId", text),
  ...optional("retryAfterSeconds retryLimit", number),
});
const head = {
  specPath: text,
  workflowId: text,
  "stepId?": text,
  parallel: flag,
  dryRun: flag,
  startedAt: text,
  finishedAt: text,
  durationMs: count,
};
const file = (version: string) => ({
  schemaVersion: word(version),
  tool: object({ name: text, version: text }),
  inputs: map(anything),
});
const verdict = { status: word("pass", "fail", "error"), durationMs: count, "error?": text };

export const SCHEMAS: Record<string, JsonObject> = {
  "validate": {
    oneOf: [
      object({
        valid: { const: true },
        file: text,
        version: text,
        title: text,
        workflows: count,
        sources: count,
        "warnings?": list(issue),
      }),
      object({ ...failure, valid: { const: false }, file: text, errors: list(issue), "warnings?": list(issue) }),
      object(failure),
    ],
  },
  "list": orError(workflows),
  "steps": orError(steps),
  "catalog": orError(
    list(object({ file: text, title: text, "description?": text, version: text, sources, workflows })),
  ),
  "show": orError(object({
    id: text,
    file: text,
    title: text,
    "summary?": text,
    step_count: count,
    steps,
    inputs: map(object({ type: text, required: flag, "description?": text })),
    outputs: list(text),
    sources,
  })),
  "run": orError(
    object({ kind: word("success"), outputs: map(anything), ...notes }),
    object({
      kind: word("dryRun"),
      requests: list(object({ stepId: text, ...request, "warnings?": list(text) })),
      ...notes,
    }),
  ),
  "replay": orError(object({ kind: word("success"), outputs: map(anything), requestsChecked: count })),
  "test": orError(object({
    kind: word("results"),
    summary: map(count),
    suites: list(object({
      file: text,
      name: text,
      durationMs: count,
      "error?": text,
      tests: list(
        object({
          workflowId: text,
          ...verdict,
          "errorCode?": text,
          steps: list(object({ stepId: text, ...verdict, "statusCode?": count })),
        }),
      ),
    })),
    "transportWarnings?": transportWarnings,
  })),
  "trace": object({
    ...file("trace.v1"),
    run: object({
      ...head,
      status: word("success", "failure"),
      timeoutMs: number,
      "error?": text,
      "transportWarnings?": transportWarnings,
      "sequentialFallbacks?": list(map(text)),
      ...optional("headers servers", map(text)),
      "openapi?": list(text),
    }),
    steps: list(object({
      seq: count,
      workflowId: text,
      stepId: text,
      attempt: count,
      kind: word("http", "workflow"),
      ...optional("operationPath workflowIdRef error", text),
      durationMs: count,
      "request?": object({ ...request, "redirects?": list(object({ statusCode: count, from: text, to: text })) }),
      "response?": object({
        ...response,
        "headers?": map(text),
        ...optional("bodyPreview body", text),
        ...optional("bodyLossy bodyTruncated", flag),
      }),
      "criteria?": list(
        object({ index: count, type: text, condition: text, "context?": text, result: flag, "warnings?": list(text) }),
      ),
      "warnings?": list(text),
      decision,
      "outputs?": map(anything),
    })),
  }),
  "export-run": object({
    ...file("run.v1"),
    run: object({
      ...head,
      exportedAt: text,
      status: word("success", "failure", "dryRun"),
      "error?": object({ code: text, message: text }),
    }),
    outputs: map(anything),
    workflows: map(object({
      steps: map(object({
        executions: list(object({
          sequence: count,
          attempt: count,
          outcome: word("success", "failure", "dryRun"),
          durationMs: count,
          "request?": object({ method: text, url: text }),
          "response?": object(response),
          outputs: map(anything),
          decision,
          "error?": text,
        })),
      })),
    })),
  }),
  "document": DOCUMENT.schema(),
};
