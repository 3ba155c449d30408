/** Validates a whole project, section by section, without sending anything. */
import { collecting, type Diagnostic, distinct, error, hasErrors, warning } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { counted, fitsPieces } from "../../../core/text.ts";
import { type Environment, readEnvironmentFile } from "../../../environment/file.ts";
import { Target } from "../../../environment/target.ts";
import { contractSections } from "../contract/checks.ts";
import type { Domain } from "../format/data.ts";
import { type Section, section } from "../format/section.ts";
import { scriptLine, type Template } from "../format/template.ts";
import { NO_TEMPLATE } from "../project/bound.ts";
import { readDomain, readTemplates, readVisualizers } from "../project/files.ts";
import { type Graph, readGraph } from "../project/graph.ts";
import { type Manifest, readManifest } from "../project/manifest.ts";
import { Project } from "../project/project.ts";
import { environmentPath } from "../project/target.ts";
import { checkGraph } from "./graph.ts";
import { checkTlsFiles, checkUploads } from "./named_files.ts";
import { layersSection, planSections, requireProjectVars } from "./plans.ts";
import { checkAdapter, checkPlaceholders } from "./templates.ts";
import { workflowSections } from "./workflows.ts";

/** Adds each environment that builds to `built`. */
function environmentSection(
  manifest: Manifest,
  nodes: string[],
  vars: Record<string, string>,
  built: Environment[],
): Section {
  return section("Environment", (problems) => {
    const path = environmentPath(manifest, undefined);
    const file = readEnvironmentFile(path, problems, spanOf(manifest, "environment"));
    const { isMulti, names, build } = file;
    const missing: Diagnostic[] = [];
    for (const name of names) {
      collecting(problems, () => {
        const environment = build(isMulti ? name : undefined, vars);
        problems.push(...new Target(environment).check(nodes));
        built.push({ ...environment, file });
        missing.push(...checkTlsFiles(environment));
      });
    }
    problems.push(...distinct(missing));
    const chosen = manifest.defaultEnvironment;
    if (isMulti && chosen && !names.includes(chosen)) {
      const message = `defaultEnvironment "${chosen}" is not an environment${
        suggestion(chosen, names, "environments")
      }`;
      problems.push(error("unknown-environment", message, spanOf(manifest, "defaultEnvironment")));
    }
    return isMulti ? `${counted(names.length, "environment")}: ${names.join(", ")}` : names[0];
  });
}

async function checkScripts(templates: Iterable<Template>): Promise<Diagnostic[]> {
  const scripted = [...templates].filter(({ response }) => response?.transform);
  if (scripted.length === 0) return [];
  const { luaSyntaxError } = await import("../lua/mod.ts");
  return scripted.flatMap((template) => {
    const fault = luaSyntaxError(template.response?.transform ?? "");
    return fault
      ? [error("lua-syntax", `Lua syntax error in the transform: ${fault.message}`, scriptLine(template, fault.line))]
      : [];
  });
}

/** What `validateGraph` checks. `oas` replaces the graph's own OpenAPI file. */
export interface GraphPaths {
  graph: string;
  templates?: string;
  domain?: string;
  oas?: string;
}

/** The sections on the graph and its templates, and the project if there is enough of one to check the rest. */
export async function validateGraph(
  manifest: Manifest | undefined,
  paths: GraphPaths,
): Promise<{ sections: Section[]; graph?: Graph; project?: Project }> {
  const read: { domain?: Domain; graph?: Graph } = {};
  const { domain: domainPath } = paths;
  const sections = domainPath === undefined ? [] : [section("Domain", (problems) => {
    read.domain = readDomain(domainPath, problems, spanOf(manifest, "domain"));
    const { concepts = {}, types = {}, valuePools = {} } = read.domain ?? {};
    const counts = Object.entries({ concept: concepts, type: types, "value pool": valuePools });
    return read.domain && counts.map(([noun, all]) => counted(Object.keys(all).length, noun)).join(", ");
  })];
  const lacksDomain = paths.domain !== undefined && !read.domain;
  sections.push(section("Graph structure", (problems) => {
    read.graph = readGraph(
      paths.graph,
      problems,
      paths.graph === manifest?.graph ? spanOf(manifest, "graph") : undefined,
    );
    // Plans that write their own requests need no nodes.
    const excused = [lacksDomain && "unknown-pool", manifest?.plans && "no-nodes"];
    problems.push(...checkGraph(read.graph, read.domain).filter(({ code }) => !excused.includes(code)));
    return counted(Object.keys(read.graph.nodes).length, "node");
  }));
  const { graph, domain } = read;
  if (!graph || hasErrors(sections.at(-1)?.diagnostics ?? [])) return { sections, graph };
  const problems: Diagnostic[] = [];
  const templates = paths.templates
    ? readTemplates(paths.templates, problems, spanOf(manifest, "templates"))
    : new Map<string, Template>();
  // A template that does not load would only be reported again, as missing, by every node and plan that uses it.
  const hasTemplates = paths.templates !== undefined && !hasErrors(problems);
  const project = new Project(manifest, graph, templates, domain, hasTemplates);
  sections.push(...await contractSections(project, { oas: paths.oas }));
  if (paths.templates !== undefined) {
    const nodes = Object.values(graph.nodes).filter((node) => hasTemplates || templates.has(node.adapter));
    problems.push(...nodes.flatMap((node) => checkAdapter(project, node)), ...await checkScripts(templates.values()));
    problems.push(...[...templates.values()].flatMap(checkUploads));
    const placeholders = nodes.flatMap((node) => checkPlaceholders(node, templates.get(node.adapter) ?? NO_TEMPLATE));
    sections.push({
      name: "Adapter outputs",
      detail: counted(templates.size, "template"),
      diagnostics: distinct(problems),
    });
    sections.push({ name: "Template inputs", diagnostics: distinct(placeholders) });
  }
  return { sections, graph, project: lacksDomain ? undefined : new Project(manifest, graph, templates, domain, false) };
}

function visualizersSection(folder: string, graph: Graph | undefined): Section {
  return section("Visualizers", (problems) => {
    const visualizers = readVisualizers(folder, problems);
    for (const { id, match } of visualizers) {
      if (!graph || match?.node === undefined || graph.nodes[match.node]) continue;
      const message = `the visualizer "${id}" is never shown: there is no node "${match.node}"`;
      problems.push(
        warning("unknown-node", message + suggestion(match.node, Object.keys(graph.nodes)), spanOf(match, "node")),
      );
    }
    return counted(visualizers.length, "visualizer");
  });
}

function exploreSection(block: NonNullable<Manifest["explore"]>, nodes: readonly string[]): Section {
  return section("Explore", (problems) => {
    const named = { silence: Object.keys(block.silence ?? {}), allow: block.allow ?? [], skip: block.skip ?? [] };
    for (const [key, patterns] of Object.entries(named)) {
      const strays = patterns.filter((pattern) => !nodes.some((node) => fitsPieces(pattern.split("*"), node)));
      for (const stray of strays) {
        const message = `explore.${key}: the graph has no node "${stray}"${suggestion(stray, nodes)}`;
        problems.push(error("unknown-node", message, spanOf(block, key)));
      }
    }
    return undefined;
  });
}

/** A manifest or a graph that does not load ends the list. */
export async function validateProject(manifestPath: string, vars: Record<string, string> = {}): Promise<Section[]> {
  const read: { manifest?: Manifest } = {};
  const sections = [
    section("Manifest", () => (read.manifest = readManifest(manifestPath)).name && `project: ${read.manifest.name}`),
  ];
  const { manifest } = read;
  if (!manifest) return sections;
  const { graph, project, sections: ofGraph } = await validateGraph(manifest, { ...manifest, oas: undefined });
  const environments: Environment[] = [];
  const nodes = Object.keys(graph?.nodes ?? {});
  if (manifest.environment) sections.push(environmentSection(manifest, nodes, vars, environments));
  if (manifest.domain) sections.push(...ofGraph.splice(0, 1));
  const { visualizers, layers, plans } = manifest;
  if (visualizers) sections.push(visualizersSection(visualizers, graph));
  sections.push(...ofGraph);
  if (graph && manifest.explore) sections.push(exploreSection(manifest.explore, nodes));
  if (!project) return sections;
  const ofVars = section("Vars", () => {
    requireProjectVars(project, environments.at(0)?.file?.knownVars ?? [], vars);
    return undefined;
  });
  if (ofVars.diagnostics.length > 0) sections.push(ofVars);
  return [
    ...sections,
    ...workflowSections(project),
    ...layers ? [layersSection(project, layers)] : [],
    ...plans ? await planSections(project, environments) : [],
  ];
}
