/** The draft of a project whose plans write their own requests. */
import type { ProjectDraft } from "../draft/model.ts";
import type { Credentials } from "./credentials.ts";

export interface InlineProject
  extends Pick<ProjectDraft, "title" | "contract" | "plans" | "warnings" | "gaps" | "notes"> {
  environments: Record<string, unknown>;
  credentials: Credentials;
}

export function inlineDraft({ environments, credentials, notes = [], ...rest }: InlineProject): ProjectDraft {
  const instructions = credentials.instructions.map((line) => `  ${line}`);
  const heading = instructions.length > 0
    ? ["No credential was written. Set these variables to the recorded values:"]
    : [];
  return {
    ...rest,
    nodes: [],
    environment: { environments },
    secrets: [],
    notes: [...notes, ...heading, ...instructions],
  };
}

/** A list that a plan leaves out when it is empty, and writes as its item when it has one. */
export function oneOrMore<T>(items: readonly T[]): T | readonly T[] | undefined {
  return items.length > 1 ? items : items.at(0);
}

export function unlessEmpty<T>(entries: Iterable<readonly [string, T]>): Record<string, T> | undefined {
  const all = [...entries];
  return all.length > 0 ? Object.fromEntries(all) : undefined;
}
