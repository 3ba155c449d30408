/** What a contract or a design audit has found. None of it reaches the ledger unless a person sends it. */
import type { Rect } from "../../context/protocol.ts";
import type { Revisions } from "./revisions.ts";

export interface Suggestion {
  source: "Contract" | "Design audit";
  text: string;
  nodeId?: string;
  /** As fractions of the viewport. */
  region?: Rect;
}

export interface QualityReport {
  findings: { message: string; observed_node_id?: string }[];
}

export interface AuditReport {
  provenance: { surface_revision: number };
  findings: { summary: string; recommendation: string; target: { node_id?: string; region?: Rect } }[];
}

export class Suggestions {
  all: Suggestion[] = [];
  onChange?: () => void;

  constructor(readonly revisions: Revisions) {
    // An audit's advice is about the page as it looked.
    revisions.onChange(() => {
      if (this.all.some(({ source }) => source === "Design audit")) this.#replace("Design audit", []);
    });
  }

  reportQuality({ findings }: QualityReport): boolean {
    const source = "Contract";
    this.#replace(source, findings.map(({ message, observed_node_id: nodeId }) => ({ source, text: message, nodeId })));
    return true;
  }

  reportAudit({ provenance, findings }: AuditReport): boolean {
    const source = "Design audit";
    if (provenance.surface_revision !== this.revisions.current) return false;
    this.#replace(
      source,
      findings.map(({ summary, recommendation, target: { node_id: nodeId, region } }) => {
        return { source, text: `${summary}\n${recommendation}`, nodeId, region };
      }),
    );
    return true;
  }

  drop(suggestion: Suggestion): void {
    this.all = this.all.filter((other) => other !== suggestion);
    this.onChange?.();
  }

  #replace(source: Suggestion["source"], found: Suggestion[]): void {
    this.all = [...this.all.filter((other) => other.source !== source), ...found];
    this.onChange?.();
  }
}
