/** Reads an `agent_run` file: a goal, what a model may do to reach it, and the steps that prove that it did. */
import { type Diagnostic, locating, type Source, type Span } from "../../../core/diagnostic.ts";
import { OriginPolicy } from "../agent/policy.ts";
import { type ProviderSettings, readProviderSettings } from "../provider/settings.ts";
import { readStep } from "../suite/read.ts";
import type { SuiteStep } from "../suite/step.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { allowBlocks, blocksOf, onlyBlock, readerOf } from "../syntax/blocks.ts";
import { WEB_ACTIONS } from "../web/actions.ts";

export interface AgentRunConfig extends ProviderSettings {
  id: string;
  url: string;
  goal: string;
  success_criteria: string[];
  /** The types of action, as JSON names them. */
  allow_actions: string[];
  policy: OriginPolicy;
  max_turns: number;
  max_total_tokens: number;
  max_context_bytes: number;
  timeout_ms: number;
  verification: SuiteStep[];
  /** The head of the file's block. */
  span: Span;
}

const MOST_CRITERIA = 64;
const DAY_MS = 24 * 60 * 60 * 1000;
/** The steps that change nothing, so that they judge what the model did and do not finish its work. */
const VERIFYING_STEPS = ["snapshot", "wait", "screenshot", "accessibility", "console", "page_errors", "expect"];

function readVerification(from: Attributes): SuiteStep[] {
  allowBlocks(from, ...VERIFYING_STEPS);
  from.finish();
  const ids = new Set<string>();
  const steps = from.block.blocks.map((block) => {
    const step = readerOf(block, from.path, "id", from.family);
    const [id] = block.labels;
    if (ids.has(id)) step.refuse("step_duplicate", undefined, `another step is already called "${id}"`);
    ids.add(id);
    return readStep(step, false);
  });
  if (steps.some(({ action }) => action.type === "assert")) return steps;
  return from.refuse("expect_required", undefined, "verification needs an expect, since a model's word proves nothing");
}

function readCriteria(from: Attributes): string[] {
  const criteria = from.texts("success_criteria", 1);
  if (criteria.length <= MOST_CRITERIA && criteria.every((text) => text.trim())) return criteria;
  return from.refuse("criteria_invalid", "success_criteria", `give 1 to ${MOST_CRITERIA} texts, none of them empty`);
}

function readPolicy(from: Attributes, url: string): OriginPolicy {
  const list = (key: string): string[] => from.has(key) ? from.texts(key) : [];
  const origins = list("allow_origins");
  const domains = list("allow_domains");
  return locating(from.block, () => new OriginPolicy([url, ...origins], domains));
}

export function readAgentRun(source: Source, warnings: Diagnostic[] = []): AgentRunConfig {
  const from = onlyBlock(source, "agent_run", { label: "id", warnings });
  allowBlocks(from, "provider", "verification");
  const url = from.text("url");
  const actions = [...Object.keys(WEB_ACTIONS), "assert"];
  const config = {
    id: from.block.labels[0],
    url,
    goal: from.filledText("goal"),
    success_criteria: readCriteria(from),
    allow_actions: from.texts("allow_actions", 1).map((type) => from.choice("allow_actions", actions, "action", type)),
    policy: readPolicy(from, url),
    max_turns: from.integer("max_turns", 1, 256, 12),
    max_total_tokens: from.integer("max_total_tokens", 1, Number.MAX_SAFE_INTEGER, 64_000),
    max_context_bytes: from.integer("max_context_bytes", 1, 64 * 1024 * 1024, 524_288),
    timeout_ms: from.integer("timeout_ms", 1, DAY_MS, 120_000),
    ...readProviderSettings(from),
    span: from.block,
  };
  from.finish();
  return { ...config, verification: readVerification(blocksOf(from, "verification", "none", 1)[0]) };
}
