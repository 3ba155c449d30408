/** Binds steps to the operations and workflows that they name in other documents, before anything is sent. */
import type { Operation } from "../../../contract/openapi/operation.ts";
import { type Diagnostic, Problem, problem, warning } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { identityOf } from "../document/compiler.ts";
import type { Description, OperationReference, Parameter, Security, Step } from "../document/model.ts";
import type { Workflow, WorkflowReference } from "../document/model.ts";
import { sortedProblems } from "../document/read.ts";
import { findOperation, type FoundOperation } from "./operation.ts";
import { type CredentialParameter, credentialParameter } from "./security.ts";
import { baseUrlOf } from "./servers.ts";
import { isRemote, type Sources } from "./sources.ts";

/** All that is known of a step's request before its values are. */
export interface Endpoint {
  operation: Operation;
  /** False for an `x-operation`, which no description can be checked against. */
  isDescribed: boolean;
  baseUrl: string;
  /** The step's parameters, merged with those of `x-security`. */
  parameters: (Parameter | CredentialParameter)[];
  /** The identities of the parameters that the description declares as API keys. */
  apiKeys: string[];
}

/** The code of the warning about a source with no server. A run that sends requests must treat it as an error. */
export const NO_SERVER = "no-server";

export class Links {
  readonly problems: Diagnostic[] = [];
  /** All that were reached. */
  readonly workflows: Set<Workflow> = new Set();
  readonly #endpoints = new Map<Step, Endpoint>();
  readonly #foreignWorkflows = new Map<WorkflowReference, Workflow>();

  private constructor(readonly sources: Sources) {}

  /** Links `roots` and every workflow that they can reach. What is wrong is in the result's `problems`. */
  static async of(roots: Iterable<Workflow>, sources: Sources): Promise<Links> {
    const links = new Links(sources);
    for (const root of roots) links.workflows.add(root);
    for (const workflow of links.workflows) {
      for (const step of workflow.steps) {
        if (step.operation) await links.#noting(links.#linkStep(step, step.operation, workflow));
      }
      for (const reference of referencesIn(workflow)) {
        const other = reference.local ?? await links.#noting(links.#linkWorkflow(reference, workflow.description));
        if (other) links.workflows.add(other);
      }
    }
    links.problems.push(...sortedProblems(links.problems.splice(0)));
    return links;
  }

  /** An AsyncAPI step has none, nor has one that calls a workflow. */
  endpointOf(step: Step): Endpoint | undefined {
    return this.#endpoints.get(step);
  }

  workflowOf(reference: WorkflowReference): Workflow {
    const workflow = reference.local ?? this.#foreignWorkflows.get(reference);
    if (workflow) return workflow;
    throw problem("workflow-not-found", `workflow "${reference.id}" not found`, { span: reference.span });
  }

  #noting<T>(work: Promise<T>): Promise<T | undefined> {
    return work.catch((thrown) => {
      if (!(thrown instanceof Problem)) throw thrown;
      this.problems.push(...thrown.diagnostics);
      return undefined;
    });
  }

  async #linkWorkflow(reference: WorkflowReference, owner: Description): Promise<Workflow | undefined> {
    const { source: name, id, span } = reference;
    const source = name === undefined ? undefined : owner.sources.get(name);
    if (!source) return undefined;
    if ((source.type ?? "arazzo") !== "arazzo") {
      throw problem("unsupported-source-description-type", `the source "${name}" is not of type arazzo`, { span });
    }
    const { workflows } = await this.sources.description(source, owner);
    const workflow = workflows.get(id);
    if (!workflow) {
      const hint = suggestion(id, workflows.keys(), "workflows");
      throw problem("workflow-not-found", `workflow "${id}" not found in the source "${name}"${hint}`, { span });
    }
    this.#foreignWorkflows.set(reference, workflow);
    return workflow;
  }

  async #credentials(items: Security[], found: FoundOperation, owner: Description): Promise<CredentialParameter[]> {
    const parameters: CredentialParameter[] = [];
    for (const security of items) {
      const source = security.source === undefined ? undefined : owner.sources.get(security.source);
      parameters.push(credentialParameter(security, source ? await this.sources.spec(source, owner) : found.spec));
    }
    return parameters;
  }

  async #linkStep(
    step: Step,
    reference: OperationReference,
    { description: owner, security }: Workflow,
  ): Promise<void> {
    const { sources, problems } = this;
    const found = await findOperation(reference, { owner, sources, problems });
    if (!found) return;
    const { operation, spec, source } = found;
    const weakestFirst = [
      ...await this.#credentials(security, found, owner),
      ...step.parameters,
      ...await this.#credentials(step.security, found, owner),
    ];
    const parameters = [...new Map(weakestFirst.map((parameter) => [identityOf(parameter), parameter])).values()];
    const apiKeys = spec.securitySchemes.flatMap(({ key }) =>
      key ? identityOf(key as Pick<Parameter, "name" | "in">) : []
    );
    const baseUrl = baseUrlOf(found, sources);
    this.#endpoints.set(step, { operation, isDescribed: source !== undefined, baseUrl, parameters, apiKeys });
    problems.push(...missingPathParameters(step, operation));
    if (source && !isRemote(baseUrl)) {
      const message = `the source "${source.name}" declares no absolute server URL`;
      problems.push(warning(NO_SERVER, message, spanOf(source, "url"), `pass --server ${source.name}=URL`));
    }
  }
}

function referencesIn({ dependsOn, steps }: Workflow): WorkflowReference[] {
  const ofSteps = steps.flatMap((step) => {
    const others = [...step.onSuccess, ...step.onFailure, ...step.dependsOn];
    return [step.subWorkflow, ...others.map(({ workflow }) => workflow)];
  });
  return [...dependsOn, ...ofSteps.filter((reference) => reference !== undefined)];
}

function missingPathParameters(step: Step, operation: Operation): Diagnostic[] {
  const given = step.parameters.filter((parameter) => parameter.in === "path").map(({ name }) => name);
  const wanted = [...operation.path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name);
  const advice = given.length > 0 ? `it gives ${given.join(", ")}` : undefined;
  return wanted.filter((name) => !given.includes(name)).map((name) => {
    const message = `step "${step.id}" gives no path parameter "${name}", which ${operation.route} needs`;
    return warning("missing-parameter-value", message, step.operation?.span, advice);
  });
}
