/** Checks that the parts of a graph agree: names, defaults, cleanup pairings, tokens and workflow declarations. */
import { type Diagnostic, distinct } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { parsePlainPredicate } from "../../../expr/parse.ts";
import { fieldsReadBy } from "../../../expr/reads.ts";
import type { Domain } from "../format/data.ts";
import type { Workflow } from "../format/graph.ts";
import type { Input, Pairing } from "../format/node.ts";
import { ProblemList } from "../format/problems.ts";
import { splitReference, type ValueSource } from "../format/value.ts";
import { cleanupChain, type Graph, type GraphNode, inputOf, namesOf, outputOf, sameName } from "../project/graph.ts";
import { workflowNamed } from "../project/graph.ts";
import { checkSource } from "./source.ts";
import { checkTokens } from "./tokens.ts";

function checkDefault(graph: Graph, input: Input, source: ValueSource, found: ProblemList): void {
  if (source.from === undefined) {
    if (source.select) found.error("invalid-selection", "select needs from", spanOf(source, "select"));
    return;
  }
  const [name, outputName] = splitReference(source.from);
  const span = spanOf(source, "from");
  const producer = graph.nodes[name];
  const output = producer && outputOf(producer, outputName);
  if (!producer) {
    found.unknown(
      "node",
      `default from "${source.from}": node "${name}" not found in graph`,
      name,
      Object.keys(graph.nodes),
      span,
    );
  } else if (!output) {
    found.unknown(
      "output",
      `node "${name}" has no output "${outputName}"`,
      outputName,
      namesOf(producer.outputs),
      span,
    );
  } else if (output.optional && !input.optional) {
    found.warn("optional-source", `required input "${input.name}" takes the optional output ${source.from}`, span);
  }
}

function checkCleanup(graph: Graph, node: GraphNode, pairing: Pairing, found: ProblemList): void {
  const { releasedBy = [] } = pairing;
  const complain = (key: string, message: string): void =>
    found.error("invalid-cleanup", message, spanOf(pairing, key));
  for (const [key, name] of [["node", pairing.node], ...releasedBy.map((other) => ["releasedBy", other])]) {
    if (name === node.name) complain(key, `the cleanup of "${name}" names the node itself`);
    else if (!graph.nodes[name]) {
      found.unknown(
        "node",
        `cleanup: node "${name}" not found in graph`,
        name,
        Object.keys(graph.nodes),
        spanOf(pairing, key),
      );
    }
  }
  if (new Set(releasedBy).size < releasedBy.length) complain("releasedBy", "releasedBy lists a node twice");
  const chain = cleanupChain(graph, node);
  if (chain.length > 1 && chain.at(-1) === node) {
    complain("node", `cleanup cycle: ${namesOf([node, ...chain]).join(" → ")}`);
  }
  for (const name of pairing.when ? fieldsReadBy(parsePlainPredicate(pairing.when)) : []) {
    if (outputOf(node, name)) continue;
    found.unknown(
      "output",
      `when reads "${name}", which is not an output of ${node.name}`,
      name,
      namesOf(node.outputs),
      spanOf(pairing, "when"),
    );
  }
}

function checkNode(graph: Graph, node: GraphNode, domain: Domain | undefined, found: ProblemList): void {
  for (const [kind, items] of [["input", node.inputs], ["output", node.outputs]] as const) {
    const seen = new Set<string>();
    for (const item of items) {
      if (seen.has(item.name)) {
        found.error("duplicate-name", `duplicate ${kind} "${item.name}" on ${node.name}`, spanOf(item, "name"));
      }
      seen.add(item.name);
    }
  }
  for (const input of node.inputs) {
    if (!input.default) continue;
    checkSource(input.default, { node, input, domain }, found);
    checkDefault(graph, input, input.default, found);
  }
  for (const output of node.outputs) {
    const { fromInput } = output;
    if (fromInput === undefined || inputOf(node, fromInput)) continue;
    found.unknown(
      "input",
      `${node.name} has no input "${fromInput}"`,
      fromInput,
      namesOf(node.inputs),
      spanOf(output, "fromInput"),
    );
  }
  if (node.cleanup) checkCleanup(graph, node, node.cleanup, found);
  if (node.oas && node.proto) {
    found.error("invalid-value", "a node takes oas or proto, not both", spanOf(node, "proto"));
  }
}

function checkWorkflow(graph: Graph, workflow: Workflow, found: ProblemList): void {
  const { name, kind, after = [], priority = 0 } = workflow;
  const warn = (key: string, message: string): void =>
    found.warn("odd-workflow", `workflow "${name}": ${message}`, spanOf(workflow, key));
  if (workflowNamed(graph, name) !== workflow) {
    found.error("duplicate-name", `duplicate workflow "${name}"`, spanOf(workflow, "name"));
  }
  if (workflow.inject && kind !== "slot") {
    found.error("invalid-value", "inject applies to slot options only", spanOf(workflow, "inject"));
  }
  if (kind && kind !== "slot" && kind !== "addon") warn("kind", `unknown kind "${kind}"; use slot or addon`);
  if (priority < 0) warn("priority", "its priority is negative");
  if (after.length > 0 && kind !== "addon") warn("after", "after applies to addons only");
  for (const node of after) if (!graph.nodes[node]) warn("after", `after names "${node}", which is not a node`);
  for (const slot of workflow.slots ?? []) {
    const { options = [], default: chosen } = slot;
    const faults = options.filter((option) => workflowNamed(graph, option)?.kind !== "slot")
      .map((option) => ["options", `the option "${option}" is not a workflow of kind slot`]);
    if (options.length === 0) faults.push(["name", "it has no options"]);
    if (chosen && !options.some((option) => sameName(option, chosen))) {
      faults.push(["default", `the default "${chosen}" is not an option`]);
    }
    for (const [key, fault] of faults) found.warn("odd-workflow", `slot "${slot.name}": ${fault}`, spanOf(slot, key));
  }
}

export function checkGraph(graph: Graph, domain: Domain | undefined): Diagnostic[] {
  const found = new ProblemList();
  const nodes = Object.values(graph.nodes);
  if (nodes.length === 0) found.warn("no-nodes", "the graph has no nodes", spanOf(graph, "nodes"));
  for (const node of nodes) checkNode(graph, node, domain, found);
  for (const workflow of graph.workflows) checkWorkflow(graph, workflow, found);
  for (const condition of graph.conditions ?? []) {
    for (const name of [...condition.require ?? [], ...condition.before ?? []].filter((one) => !graph.nodes[one])) {
      found.unknown(
        "node",
        `condition: node "${name}" not found in graph`,
        name,
        Object.keys(graph.nodes),
        spanOf(condition),
      );
    }
  }
  checkTokens(graph, found);
  return distinct(found.all);
}
