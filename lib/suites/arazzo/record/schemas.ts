/** JSON Schemas for what each command prints with `--json`, and for the files that `run` writes. */
import type { JsonObject } from "../../../core/json.ts";
import {
  anyOf,
  anything,
  boolean,
  exactly,
  integer,
  type Keys,
  listOf,
  number,
  object,
  objectOf,
  type Shape,
  string,
} from "../../../core/shape/mod.ts";
import { DOCUMENT } from "../format/shapes.ts";

const transportWarnings = listOf(object({ kind: string, "hosts?": listOf(string), message: string }));
const notes = { "warnings?": listOf(string), "transportWarnings?": transportWarnings };
const failure = { kind: exactly("error"), error: string, code: string };
const orError = (...forms: Shape<unknown>[]) => anyOf(...forms, object({ ...failure, ...notes }));

const issue = object({
  source: exactly("validation", "readFile", "parseYaml", "componentResolution"),
  message: string,
  "kind? path? advice? file? excerpt?": string,
  "line? column?": integer,
});
const workflows = listOf(object({ id: string, "summary?": string, inputs: listOf(string), outputs: listOf(string) }));
const sources = listOf(object({ name: string, url: string, type: string }));
const steps = listOf(object({
  stepId: string,
  position: integer,
  "description? url? operationId? channelPath? referencedWorkflow? action? correlationId?": string,
  "timeout?": integer,
  "dependsOn?": listOf(string),
}));

const request = { method: string, url: string, "headers?": objectOf(string), "body?": anything };
const response = {
  statusCode: integer,
  contentType: anyOf<unknown>(exactly("json", "xml"), object({ other: string })),
  bodyBytes: integer,
};
const decision = object({
  path: exactly("next", "done", "gotoStep", "gotoWorkflow", "retry", "error"),
  "actionType? targetStepId? targetWorkflowId?": string,
  "retryAfterSeconds? retryLimit?": number,
});
const head = {
  specPath: string,
  workflowId: string,
  "stepId?": string,
  parallel: boolean,
  dryRun: boolean,
  startedAt: string,
  finishedAt: string,
  durationMs: integer,
};
const file = (version: string) => ({
  schemaVersion: exactly(version),
  tool: object({ name: string, version: string }),
  inputs: objectOf(anything),
});
const verdict = { status: exactly("pass", "fail", "error"), durationMs: integer, "error?": string };

const SHAPES: Keys = {
  "validate": anyOf(
    object({
      valid: exactly(true),
      file: string,
      version: string,
      title: string,
      workflows: integer,
      sources: integer,
      "warnings?": listOf(issue),
    }),
    object({ ...failure, valid: exactly(false), file: string, errors: listOf(issue), "warnings?": listOf(issue) }),
    object(failure),
  ),
  "list": orError(workflows),
  "steps": orError(steps),
  "catalog": orError(
    listOf(object({ file: string, title: string, "description?": string, version: string, sources, workflows })),
  ),
  "show": orError(object({
    id: string,
    file: string,
    title: string,
    "summary?": string,
    step_count: integer,
    steps,
    inputs: objectOf(object({ type: string, required: boolean, "description?": string })),
    outputs: listOf(string),
    sources,
  })),
  "run": orError(
    object({ kind: exactly("success"), outputs: objectOf(anything), ...notes }),
    object({
      kind: exactly("dryRun"),
      requests: listOf(object({ stepId: string, ...request, "warnings?": listOf(string) })),
      ...notes,
    }),
  ),
  "replay": orError(object({ kind: exactly("success"), outputs: objectOf(anything), requestsChecked: integer })),
  "test": orError(object({
    kind: exactly("results"),
    summary: objectOf(integer),
    suites: listOf(object({
      file: string,
      name: string,
      durationMs: integer,
      "error?": string,
      tests: listOf(
        object({
          workflowId: string,
          ...verdict,
          "errorCode? quarantine?": string,
          "excused?": boolean,
          steps: listOf(object({ stepId: string, ...verdict, "statusCode?": integer })),
        }),
      ),
    })),
    "transportWarnings?": transportWarnings,
  })),
  "trace": object({
    ...file("trace.v1"),
    run: object({
      ...head,
      status: exactly("success", "failure"),
      timeoutMs: number,
      "error?": string,
      "transportWarnings?": transportWarnings,
      "sequentialFallbacks?": listOf(objectOf(string)),
      "headers? servers?": objectOf(string),
      "openapi?": listOf(string),
    }),
    steps: listOf(object({
      seq: integer,
      workflowId: string,
      stepId: string,
      attempt: integer,
      kind: exactly("http", "workflow"),
      "operationPath? workflowIdRef? error?": string,
      durationMs: integer,
      "request?": object({
        ...request,
        "redirects?": listOf(object({ statusCode: integer, from: string, to: string })),
      }),
      "response?": object({
        ...response,
        "headers?": objectOf(string),
        "bodyPreview? body?": string,
        "bodyLossy? bodyTruncated?": boolean,
      }),
      "criteria?": listOf(
        object({
          index: integer,
          type: string,
          condition: string,
          "context?": string,
          result: boolean,
          "warnings?": listOf(string),
        }),
      ),
      "warnings?": listOf(string),
      decision,
      "outputs?": objectOf(anything),
    })),
  }),
  "export-run": object({
    ...file("run.v1"),
    run: object({
      ...head,
      exportedAt: string,
      status: exactly("success", "failure", "dryRun"),
      "error?": object({ code: string, message: string }),
    }),
    outputs: objectOf(anything),
    workflows: objectOf(object({
      steps: objectOf(object({
        executions: listOf(object({
          sequence: integer,
          attempt: integer,
          outcome: exactly("success", "failure", "dryRun"),
          durationMs: integer,
          "request?": object({ method: string, url: string }),
          "response?": object(response),
          outputs: objectOf(anything),
          decision,
          "error?": string,
        })),
      })),
    })),
  }),
  "document": DOCUMENT,
};

export const SCHEMAS: Record<string, JsonObject> = Object.fromEntries(
  Object.entries(SHAPES).map(([name, shape]) => [name, shape.schema()]),
);
