/** A checked document, ready to run. */
import type { Operation } from "../../../contract/openapi/operation.ts";
import type { Diagnostic, Source, Span } from "../../../core/diagnostic.ts";
import type { Value } from "../expression/compiler.ts";
import type { Criterion } from "../expression/criterion.ts";
import type { Query } from "../expression/languages.ts";
import type { Document, WrittenParameter, WrittenSource, WrittenStep, WrittenWorkflow } from "./shapes.ts";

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
  /** In the order they run, which is the written one unless `dependsOn` says otherwise. */
  steps: Step[];
  stepsById: Map<string, Step>;
  outputs: Output[];
}

export interface WorkflowReference {
  /** The source description that holds it, when that is another document. */
  source?: string;
  id: string;
  span?: Span;
  /** Set by linking. */
  workflow?: Workflow;
}

export interface OperationReference {
  source?: string;
  /** One of these two is set. */
  id?: string;
  route?: { path: string; method: string };
  span?: Span;
  /** Set by linking. */
  endpoint?: { operation: Operation; server: string; /** The parameters that carry API keys. */ keyNames: string[] };
}

export interface Step {
  id: string;
  written: WrittenStep;
  /** Its place in the workflow's `steps`. */
  index: number;
  /** An AsyncAPI step has neither of these two. */
  operation?: OperationReference;
  call?: WorkflowReference;
  /** The workflow's and its own, merged. So are the actions. */
  parameters: Parameter[];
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
  span?: Span;
}

export interface RequestBody {
  contentType?: Value;
  payload?: Value;
  /** The payload is written as text in the notation of JSON. */
  jsonText: boolean;
  /** The payload is written as text, rather than being an expression that may give some. */
  literal: boolean;
  replacements: { target(isXml: boolean): Query; value: Value; span?: Span }[];
  span?: Span;
}

export interface Action {
  name: string;
  type: "end" | "goto" | "retry";
  stepId?: string;
  call?: WorkflowReference;
  parameters: Parameter[];
  retryAfter: number;
  retryLimit: number;
  criteria: Criterion[];
  span?: Span;
}

export interface Output {
  name: string;
  value: Value;
  span?: Span;
}
