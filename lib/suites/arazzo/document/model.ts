/** A checked document, ready to be linked and run. */
import { type Diagnostic, problem, type Source, type Span } from "../../../core/diagnostic.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Value } from "../expression/compiler.ts";
import type { Criterion } from "../expression/criterion.ts";
import type { Query } from "../expression/languages.ts";
import type { Document, WrittenParameter, WrittenSource, WrittenStep, WrittenWorkflow } from "../format/shapes.ts";

/** The specification's word for one Arazzo document. */
export interface Description {
  source: Source;
  document: Document;
  sources: Map<string, WrittenSource>;
  workflows: Map<string, Workflow>;
  /** What is wrong with the document itself. Its sources are checked by linking. */
  problems: Diagnostic[];
}

export interface Workflow {
  id: string;
  written: WrittenWorkflow;
  description: Description;
  dependsOn: WorkflowReference[];
  /** Credentials for every step, under the step's own parameters. */
  security: Security[];
  /** In the order they run, which is the written one unless `dependsOn` says otherwise. */
  steps: Step[];
  stepsById: Map<string, Step>;
  outputs: Output[];
}

export interface WorkflowReference {
  id: string;
  /** The source description that holds it, when that is another document. */
  source?: string;
  /** The workflow itself, when it is in the same document. */
  local?: Workflow;
  span?: Span;
}

export type OperationReference =
  & { span?: Span }
  & (
    | { by: "id"; id: string; source?: string }
    /** With no method, the path must have only one. */
    | { by: "route"; path: string; method?: string; source: string }
    /** `x-operation`. */
    | { by: "url"; url: string; method: string }
  );

export interface Step {
  id: string;
  written: WrittenStep;
  /** Its place in the workflow's `steps`. */
  index: number;
  /** A step has one of these two, unless it is an AsyncAPI step. */
  operation?: OperationReference;
  subWorkflow?: WorkflowReference;
  /** The workflow's and its own, merged. So are the actions. */
  parameters: Parameter[];
  security: Security[];
  body?: RequestBody;
  criteria: Criterion[];
  onSuccess: Action[];
  onFailure: Action[];
  outputs: Output[];
  /** What `dependsOn` names. A step of the same workflow has no `workflow`. */
  dependsOn: { workflow?: WorkflowReference; stepId: string; span?: Span }[];
  /** The steps of the same workflow that must end first: those it depends on, and those whose outputs it reads. */
  needs: Set<Step>;
}

export interface Parameter {
  name: string;
  in?: WrittenParameter["in"];
  value: Value;
  /** The value as it is written, expressions and all. */
  written?: Json;
  allowReserved?: boolean;
  span?: Span;
}

/** An item of `x-security`. It names a scheme of a source, or writes one out. */
export interface Security {
  schemeName?: string;
  source?: string;
  scheme?: Json;
  values: Map<string, Value>;
  writtenValues: JsonObject;
  span?: Span;
}

export interface RequestBody {
  contentType?: Value;
  payload?: Value;
  /** The payload as it is written, expressions and all. */
  written?: Json;
  /** The payload is written as text, rather than being an expression that may give some. */
  isText: boolean;
  /** That text is in the notation of JSON. */
  isJsonText: boolean;
  replacements: { target(isXml: boolean): Query; value: Value; span?: Span }[];
  span?: Span;
}

export interface Action {
  name: string;
  type: "end" | "goto" | "retry";
  /** A `goto` has one of these two, and a `retry` may. */
  stepId?: string;
  workflow?: WorkflowReference;
  parameters: Parameter[];
  retryAfter: number;
  retryLimit: number;
  criteria: Criterion[];
  span?: Span;
}

export interface Output {
  name: string;
  value: Value;
  written: Json;
  span?: Span;
}

export function workflowIn({ workflows }: Description, id: string): Workflow {
  const workflow = workflows.get(id);
  if (workflow) return workflow;
  throw problem("workflow-not-found", `workflow "${id}" not found${suggestion(id, workflows.keys(), "workflows")}`);
}

export function stepIn({ stepsById }: Workflow, id: string): Step {
  const step = stepsById.get(id);
  if (step) return step;
  throw problem("step-not-found", `step "${id}" not found${suggestion(id, stepsById.keys(), "steps")}`);
}
