/** The project as one call sees it. It is read afresh for each call, so edits show without a restart. */
import { collecting, type Diagnostic, problem } from "../../../core/diagnostic.ts";
import { Secrets } from "../../../core/secrets.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { required, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { prepareFuzzing } from "../../../explore/fuzz/mod.ts";
import { drawDiagnostics } from "../../../report/terminal/draw.ts";
import { PLAIN } from "../../../report/terminal/screen.ts";
import { Redactor } from "../../../run/redaction.ts";
import { Descriptions, loadProject } from "../../../suites/graph/check/mod.ts";
import {
  archiveFolder,
  type Graph,
  type GraphNode,
  type Manifest,
  type Project,
  readManifest,
  type Settings,
} from "../../../suites/graph/project/mod.ts";
import { Workspace } from "../../../suites/graph/mod.ts";
import { toolFor } from "../offer.ts";

export type ServerSettings = Settings & { manifest: string };

export class Context {
  readonly warnings: Diagnostic[] = [];
  readonly secrets = new Secrets();
  /** What runs sent and got goes to a model, so it is hidden by field name too. */
  readonly redactor = new Redactor(this.secrets);
  #opened?: { workspace?: Workspace };
  #project?: Project;
  #descriptions?: Descriptions;

  constructor(readonly settings: ServerSettings) {}

  /** Throws what is wrong with the project or its environment. */
  get workspace(): Workspace {
    return this.#tryOpening() ?? new Workspace(this.settings);
  }

  /** Needs no environment. */
  get project(): Project {
    return this.#project ??= this.#tryOpening()?.project ?? loadProject(this.settings);
  }

  get graph(): Graph {
    return this.project.graph;
  }

  get descriptions(): Descriptions {
    return this.#descriptions ??= new Descriptions(this.project);
  }

  /** Needs no graph, so that runs can be read while the project is broken. */
  get manifest(): Manifest {
    return readManifest(this.settings.manifest);
  }

  get archives(): string {
    return archiveFolder(undefined, () => this.manifest);
  }

  node(name: string): GraphNode {
    const { nodes } = this.graph;
    if (nodes[name]) return nodes[name];
    throw problem("unknown-node", `node "${name}" not found${suggestion(name, Object.keys(nodes), "nodes")}`);
  }

  /** The warnings so far, as a block. */
  get warningsBlock(): string {
    return fenced(drawDiagnostics(this.warnings, PLAIN).join("\n"));
  }

  hide(text: string): string {
    const nodes = Object.values((this.#tryOpening()?.project ?? this.#project)?.graph.nodes ?? {});
    for (const { name, default: { value } = {} } of nodes.flatMap(({ inputs }) => inputs)) {
      if (isSensitiveName(name) && typeof value === "string" && !value.includes("{{")) this.secrets.suspect(value);
    }
    return this.secrets.hide(text);
  }

  #tryOpening(): Workspace | undefined {
    if (!this.#opened) {
      const warn = (found: Diagnostic[]): void => void this.warnings.push(...found);
      this.#opened = { workspace: collecting([], () => new Workspace(this.settings, { warn, prepareFuzzing })) };
      this.#opened.workspace?.target.registerSecrets(this.secrets);
    }
    return this.#opened.workspace;
  }
}

export const tool = toolFor<Context>();

export const NODE = required(string, "The name of a node of the graph.");

/** A code block that its content cannot close. No text gives no block. */
export function fenced(text: string, language: string = "text"): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return text && `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function jsonBlock(value: unknown): string {
  return fenced(JSON.stringify(value, null, 2), "json");
}
