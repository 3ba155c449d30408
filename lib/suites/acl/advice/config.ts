/** Reads the `visual_grounding` and `design_audit` files. */
import type { Diagnostic, Source } from "../../../core/diagnostic.ts";
import { type ProviderSettings, readProviderSettings, readTimeout } from "../provider/settings.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { allowBlocks, onlyBlock } from "../syntax/blocks.ts";

const KB = 1024;
const MB = 1024 * KB;

export interface GroundingConfig extends ProviderSettings {
  timeout_ms: number;
  max_candidates: number;
  max_query_bytes: number;
  max_label_bytes: number;
}

export interface AuditConfig extends ProviderSettings {
  timeout_ms: number;
  max_findings: number;
  max_summary_bytes: number;
  max_rationale_bytes: number;
  max_recommendation_bytes: number;
  max_page_context_bytes: number;
}

function readConfig<T>(from: Attributes, readLimits: (from: Attributes) => T): T & ProviderSettings {
  allowBlocks(from, "provider");
  const config = { ...readProviderSettings(from), ...readLimits(from) };
  from.finish();
  return config;
}

export function readGroundingConfig(source: Source, warnings: Diagnostic[] = []): GroundingConfig {
  return readConfig(onlyBlock(source, "visual_grounding", { label: "none", warnings }), (from) => ({
    timeout_ms: readTimeout(from, 15_000),
    max_candidates: from.integer("max_candidates", 1, 256, 32),
    max_query_bytes: from.integer("max_query_bytes", 1, 64 * KB, 4 * KB),
    max_label_bytes: from.integer("max_label_bytes", 1, 64 * KB, KB),
  }));
}

export function readAuditConfig(source: Source, warnings: Diagnostic[] = []): AuditConfig {
  return readConfig(onlyBlock(source, "design_audit", { label: "none", warnings }), (from) => ({
    timeout_ms: readTimeout(from, 30_000),
    max_findings: from.integer("max_findings", 1, 500, 100),
    max_summary_bytes: from.integer("max_summary_bytes", 1, 64 * KB, 2 * KB),
    max_rationale_bytes: from.integer("max_rationale_bytes", 1, 64 * KB, 8 * KB),
    max_recommendation_bytes: from.integer("max_recommendation_bytes", 1, 64 * KB, 8 * KB),
    max_page_context_bytes: from.integer("max_page_context_bytes", 1, 32 * MB, 8 * MB),
  }));
}
