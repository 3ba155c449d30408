/** Checks the files that name no suite: contracts, and the configurations of providers. */
import { type Diagnostic, type Source, throwErrors } from "../../core/diagnostic.ts";

type Reader = (source: Source, warnings: Diagnostic[]) => unknown;

/** By the name of the file's block. */
const READERS = {
  agent_run: async () => (await import("./autonomous/config.ts")).readAgentRun,
  contract_generation: async () => (await import("./drafting/config.ts")).readGenerationConfig,
  contract_review: async () => (await import("./drafting/choices.ts")).readReview,
  design_audit: async () => (await import("./advice/config.ts")).readAuditConfig,
  visual_grounding: async () => (await import("./advice/config.ts")).readGroundingConfig,
  async surface_contract(): Promise<Reader> {
    const { loadContract } = await import("./contract/load.ts");
    return ({ path }, warnings) => loadContract(path, warnings);
  },
} satisfies Record<string, () => Promise<Reader>>;

export function isCheckedAlone(kind: string | undefined): kind is keyof typeof READERS {
  return kind !== undefined && Object.hasOwn(READERS, kind);
}

/** Throws what is wrong, and gives the warnings. With `strict`, those are errors too. */
export async function checkFile(kind: keyof typeof READERS, source: Source, strict: boolean): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  const read: Reader = await READERS[kind]();
  read(source, warnings);
  if (strict) throwErrors(warnings.map((found) => ({ ...found, severity: "error" })));
  return warnings;
}
