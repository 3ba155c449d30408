/** `contract generate`: asks a provider for candidates, and writes them as a draft. No draft is a contract yet. */
import { checkOutput, type Output, writeOutput } from "../../../core/output.ts";
import { ProviderFailed } from "../provider/answer.ts";
import { askOnce } from "../provider/client.ts";
import { connectionTo } from "../provider/connection.ts";
import { GENERATION } from "../provider/generation.ts";
import { admitCandidates, decisionsOf, isSame } from "./admit.ts";
import { type Conflict, conflictsAmong, entriesOf, type Entry } from "./candidates.ts";
import type { GenerationConfig } from "./config.ts";
import { type Workflow, workflowText } from "./draft.ts";

export interface Generated {
  draft: Workflow["generated"];
  entries: Entry[];
  conflicts: Conflict[];
}

export async function generateDraft(config: GenerationConfig, output: Output, signal: AbortSignal): Promise<Generated> {
  const { name, context, admission } = config;
  const { sources } = admission;
  checkOutput(output);
  const terms = { ...admission, provider: connectionTo(config.provider) };
  const response = await askOnce(GENERATION, terms, { request: { contract_name: name, context, sources }, signal });
  const { identity, source_digests, candidates, usage, request_id } = response;
  const provenance = sources.map(({ id, kind, uri, sha256 }) => ({ source_id: id, kind, uri, sha256 }));
  const isRepeated = (sent: object): boolean => source_digests.some((repeated) => isSame(repeated, sent));
  if (source_digests.length !== provenance.length || !provenance.every(isRepeated)) {
    const message = "the provider did not repeat the digests of the sources that it was sent";
    throw new ProviderFailed(GENERATION, "response_mismatch", message);
  }
  admitCandidates(candidates, context, admission);
  const entries = entriesOf(candidates);
  const conflicts = conflictsAmong(entries);
  const found = { provenance, candidates, conflicts, unresolved_decisions: decisionsOf(candidates) };
  const draft = { name, version: 1 as const, context, ...found, usage, provider: identity, request_id };
  writeOutput(output, workflowText({ stage: "generated", admission, generated: draft }));
  return { draft, entries, conflicts };
}
