/** Binds steps to the operations and workflows that they name in other documents, before anything is sent. */
import type { Operation } from "../../../contract/openapi/operation.ts";
import type { Spec } from "../../../contract/openapi/spec.ts";
import { type Diagnostic, Problem, problem, warning } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Description, OperationReference, Step, Workflow, WorkflowReference } from "../document/model.ts";
import { tidied } from "../document/read.ts";
import type { WrittenSource } from "../document/shapes.ts";
import { isRemote, type Sources } from "./sources.ts";

function sourceOf({ source, id, span }: OperationReference, { sources }: Description): WrittenSource {
  const apis = source
    ? [sources.get(source)!]
    : [...sources.values()].filter(({ type }) => (type ?? "openapi") === "openapi");
  if (apis.length > 1) {
    const message = `with several OpenAPI sources, an operationId names its source: $sourceDescriptions.NAME.${id}`;
    throw problem("operation-id-ambiguous", message, {
      span,
      advice: `the sources are ${apis.map((api) => api.name).join(", ")}`,
    });
  }
  const found = apis[0] ?? [...sources.values()][0];
  if (found.type !== "arazzo") return found;
  const message = `the source "${found.name}" is an Arazzo document, which has workflows and no operations`;
  throw problem("unsupported-source-description-type", message, { span });
}

function operationIn(spec: Spec, { id, route, span }: OperationReference, source: string): Operation {
  const found = route ? spec.operationAt(route.method, route.path) : spec.operation(id!);
  if (found) return found;
  const wanted = route ? `${route.method.toUpperCase()} ${route.path}` : id!;
  const known = spec.operations.flatMap((operation) => (route ? operation.route : operation.id) ?? []);
  const hint = id?.startsWith(`${source}.`)
    ? ` (write $sourceDescriptions.${id})`
    : suggestion(wanted, known, "operations");
  throw problem("operation-id-not-found", `the source "${source}" has no operation "${wanted}"${hint}`, { span });
}

/** A `--server` for the source replaces the declared one, but a bare origin keeps a relative server's path. */
function serverOf(operation: Operation, spec: Spec, source: string, { options: { servers } }: Sources): string {
  const declared = operation.servers[0]?.url ?? "/";
  const origin = servers && URL.parse(declared)?.origin;
  const moved = origin && own(servers, origin);
  const named = own(servers, source);
  if (moved) return moved + declared.replace(/^\w+:\/\/[^/]*/, "");
  if (named && (isRemote(declared) || new URL(named).pathname !== "/")) return named;
  const base = named ?? [spec.path, spec.root.text("$self") ?? ""].find(isRemote);
  return base && !isRemote(declared) ? URL.parse(declared, base)?.href ?? declared : declared;
}

function checkPath(step: Step, operation: Operation, problems: Diagnostic[]): void {
  const given = step.parameters.filter((parameter) => parameter.in === "path").map(({ name }) => name);
  for (const [, name] of operation.path.matchAll(/\{([^{}]+)\}/g)) {
    if (given.includes(name)) continue;
    const message = `step "${step.id}" gives no path parameter "${name}", which ${operation.route} needs`;
    const advice = given.length > 0 ? `it gives ${given.join(", ")}` : undefined;
    problems.push(warning("missing-parameter-value", message, step.operation!.span, advice));
  }
}

/** Links `roots` and every workflow that they can reach, and gives what is wrong. */
export async function link(roots: Iterable<Workflow>, sources: Sources): Promise<Diagnostic[]> {
  const problems: Diagnostic[] = [];
  const reached = new Set(roots);
  const specs = new Map<WrittenSource, Promise<Spec>>();
  const endpoints = new Map<string, OperationReference["endpoint"]>();
  const note = (thrown: unknown) => {
    if (!(thrown instanceof Problem)) throw thrown;
    problems.push(...thrown.diagnostics);
  };

  async function linkWorkflow(reference: WorkflowReference, owner: Description): Promise<void> {
    const { source, id, span } = reference;
    const written = source === undefined ? undefined : owner.sources.get(source);
    if (written && (written.type ?? "arazzo") !== "arazzo") {
      throw problem("unsupported-source-description-type", `the source "${source}" is not of type arazzo`, { span });
    }
    const workflows = written && (await sources.description(written, owner)).workflows;
    if (workflows && !(reference.workflow = workflows.get(id))) {
      const hint = suggestion(id, workflows.keys(), "workflows");
      throw problem("workflow-not-found", `workflow "${id}" not found in the source "${source}"${hint}`, { span });
    }
    if (reference.workflow) reached.add(reference.workflow);
  }

  async function linkOperation(step: Step, reference: OperationReference, owner: Description): Promise<void> {
    const written = sourceOf(reference, owner);
    if (written.type === "asyncapi") return;
    if (!specs.has(written)) specs.set(written, sources.spec(written, owner));
    const spec = await specs.get(written)!;
    const operation = operationIn(spec, reference, written.name);
    const key = `${owner.source.path} ${written.name} ${operation.route}`;
    if (!endpoints.has(key)) {
      const server = serverOf(operation, spec, written.name, sources).replace(/\/$/, "");
      endpoints.set(key, { operation, server, keyNames: spec.securitySchemes.flatMap(({ key }) => key?.name ?? []) });
    }
    const { server } = reference.endpoint = endpoints.get(key)!;
    checkPath(step, operation, problems);
    if (isRemote(server)) return;
    const message = `the source "${written.name}" declares no absolute server URL`;
    problems.push(warning("no-server", message, spanOf(written, "url"), `pass --server ${written.name}=URL`));
  }

  for (const { description, dependsOn, steps } of reached) {
    const references = [...dependsOn];
    for (const step of steps) {
      const { operation, call, onSuccess, onFailure } = step;
      // A reference that the document's own check refused has nothing to link.
      const sound = (operation?.id ?? operation?.route) && description.sources.size > 0 &&
        (!operation!.source || description.sources.has(operation!.source));
      if (sound) await linkOperation(step, operation!, description).catch(note);
      const others = [
        call,
        ...[...onSuccess, ...onFailure].map((a) => a.call),
        ...step.dependsOn.map((d) => d.workflow),
      ];
      references.push(...others.filter((other) => other !== undefined));
    }
    for (const reference of references) await linkWorkflow(reference, description).catch(note);
  }
  return tidied(problems);
}
