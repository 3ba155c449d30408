/** A surface contract: the elements that a page must have, and the documents that say so. */
import { Buffer } from "node:buffer";
import { digestOf } from "../../../core/digest.ts";
import { utf8 } from "../../../core/text.ts";

export const MODES = ["persuade", "operate", "read", "experience"] as const;
export const PROVENANCE_KINDS = ["prd", "design", "manual", "official_docs"] as const;
export const SEVERITIES = ["blocking", "important", "suggestion"] as const;
export const THEMES = ["light", "dark", "unknown"] as const;
/** What an element may say of its node. */
export const TEXT_ATTRIBUTES = ["test_id", "component_id", "role", "name", "description"] as const;
export const STATE_ATTRIBUTES = [
  ...["visible", "enabled", "checked", "selected", "expanded", "readonly", "form_required", "invalid"],
] as const;

export type Severity = typeof SEVERITIES[number];

export interface Context {
  mode: typeof MODES[number];
  audience: string[];
  primary_outcome: string;
}

export interface Provenance {
  id: string;
  kind: typeof PROVENANCE_KINDS[number];
  /** A file, from the contract's folder. */
  uri: string;
  digest: string;
  status: "draft" | "reviewed";
  confidence: number;
}

/** A text, and where it lies in a document, in bytes. The end is excluded. */
export interface Quotation {
  quote: string;
  start: number;
  end: number;
}

export interface Citation extends Quotation {
  id: string;
  provenance: string;
}

export type ElementFacts =
  & { id: string; required: boolean; severity: Severity; /** Another element of the variant. */ parent?: string }
  & { [K in typeof TEXT_ATTRIBUTES[number]]?: string }
  & { [K in typeof STATE_ATTRIBUTES[number]]?: boolean };

export type ContractElement = ElementFacts & { citations: Citation[] };

export interface VariantFacts {
  id: string;
  state: string;
  min_width?: number;
  max_width?: number;
  theme?: typeof THEMES[number];
  language?: string;
}

export interface Variant extends VariantFacts {
  elements: ContractElement[];
}

export interface Contract {
  name: string;
  version: number;
  context: Context;
  provenance: Provenance[];
  variants: Variant[];
}

/** `<prefix>:` and a hash of the parts, each after its length, so that the same thing has the same id in every run. */
export function stableId(prefix: string, ...parts: string[]): string {
  const pieces = parts.map(utf8).flatMap((bytes) => {
    const length = Buffer.alloc(8);
    length.writeBigUInt64BE(BigInt(bytes.length));
    return [length, bytes];
  });
  return digestOf(Buffer.concat(pieces)).replace("sha256", prefix);
}

export function isQuotedFrom(document: Uint8Array, { quote, start, end }: Quotation): boolean {
  return end <= document.length && Buffer.compare(document.subarray(start, end), utf8(quote)) === 0;
}
