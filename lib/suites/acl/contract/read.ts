/** Reads a `surface_contract` file. */
import type { Diagnostic, Source } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";
import { utf8 } from "../../../core/text.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { allowBlocks, blocksOf, onlyBlock, readLeaf, readSection } from "../syntax/blocks.ts";
import type { Citation, Context, Contract, ContractElement, Provenance, Variant } from "./model.ts";
import {
  isQuotedFrom,
  MODES,
  PROVENANCE_KINDS,
  SEVERITIES,
  STATE_ATTRIBUTES,
  TEXT_ATTRIBUTES,
  THEMES,
} from "./model.ts";
import { faultIn } from "./rules.ts";

/** Gives the bytes of a provenance's document, once they are known to have its digest. `from` is its block. */
export type OpenDocument = (provenance: Provenance, from: Attributes) => Uint8Array;

interface Sources {
  /** By id. The bytes are missing if the documents are not opened. */
  documents: Map<string, Uint8Array | undefined>;
  hasReviewed: boolean;
}

export function readContext(from: Attributes): Context {
  return {
    mode: from.choice("mode", MODES, "mode"),
    audience: from.texts("audience", 1),
    primary_outcome: from.filledText("primary_outcome"),
  };
}

function readProvenance(from: Attributes): Provenance {
  const digest = from.text("digest");
  if (!/^sha256:[\da-f]{64}$/.test(digest)) {
    from.refuse("provenance_digest_invalid", "digest", "a digest is sha256: and 64 hex digits in lower case");
  }
  return {
    id: from.block.labels[0],
    kind: from.choice("kind", PROVENANCE_KINDS, "provenance_kind"),
    uri: from.filledText("uri"),
    digest,
    status: from.choice("status", ["draft", "reviewed"], "provenance_status"),
    confidence: from.integer("confidence", 0, 100),
  };
}

/** Helps with the offsets, which nobody wants to count. */
function placeOf(quote: string, document: Uint8Array): string {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(document);
  const at = text.indexOf(quote);
  if (at < 0) return "the document does not have this text";
  const start = utf8(text.slice(0, at)).length;
  return `it is at start = ${start}, end = ${start + utf8(quote).length}`;
}

function readCitation(from: Attributes, { documents }: Sources): Citation {
  const citation = {
    id: from.block.labels[0],
    provenance: from.text("provenance"),
    quote: from.filledText("quote"),
    start: from.integer("start", 0, Infinity),
    end: from.integer("end", 0, Infinity),
  };
  const { provenance, quote, start, end } = citation;
  if (!documents.has(provenance)) {
    const message = `there is no provenance "${provenance}"${suggestion(provenance, documents.keys(), "there are")}`;
    from.refuse("citation_provenance_unknown", "provenance", message);
  }
  if (end <= start) from.refuse("citation_span_invalid", "end", "end must be greater than start");
  const document = documents.get(provenance);
  if (document && !isQuotedFrom(document, citation)) {
    const message = `bytes ${start} to ${end} of "${provenance}" are not this quote`;
    from.refuse("citation_span_mismatch", "quote", message, placeOf(quote, document));
  }
  return citation;
}

function readElement(from: Attributes, sources: Sources): ContractElement {
  allowBlocks(from, "citation");
  const element: ContractElement = {
    id: from.block.labels[0],
    required: from.boolean("required", true),
    severity: from.choice("severity", SEVERITIES, "severity", from.text("severity", "important")),
    parent: from.optionalText("parent"),
    citations: blocksOf(from, "citation", "id", 0).map((one) => readLeaf(one, () => readCitation(one, sources))),
  };
  for (const key of TEXT_ATTRIBUTES) if (from.has(key)) element[key] = from.filledText(key);
  for (const key of STATE_ATTRIBUTES) if (from.has(key)) element[key] = from.boolean(key);
  from.finish();
  if (element.severity === "blocking" && !sources.hasReviewed) {
    from.refuse(
      "provenance_unreviewed",
      "severity",
      "a blocking element needs a provenance that is reviewed, with confidence 100",
    );
  }
  return element;
}

function readVariant(from: Attributes, sources: Sources): Variant {
  allowBlocks(from, "element");
  const width = (key: string): number | undefined => from.has(key) ? from.integer(key, 1, Infinity) : undefined;
  const blocks = blocksOf(from, "element", "id", 1);
  const variant = {
    id: from.block.labels[0],
    state: from.filledText("state"),
    min_width: width("min_width"),
    max_width: width("max_width"),
    theme: from.has("theme") ? from.choice("theme", THEMES, "theme") : undefined,
    language: from.has("language") ? from.filledText("language") : undefined,
    elements: blocks.map((block) => readElement(block, sources)),
  };
  from.finish();
  const fault = faultIn(variant, variant.elements);
  if (fault) (fault.at === undefined ? from : blocks[fault.at]).refuse(fault.code, undefined, fault.message);
  return variant;
}

/** Without `open`, the digests and the quotes are taken as they are written. */
export function readContract(source: Source, warnings: Diagnostic[] = [], open?: OpenDocument): Contract {
  const from = onlyBlock(source, "surface_contract", { label: "name", warnings, family: "contract" });
  allowBlocks(from, "context", "provenance", "variant");
  const version = from.integer("version", 1, Infinity, 1);
  if (version !== 1) from.refuse("version_unsupported", "version", "1 is the only version");
  from.finish();
  const context = readSection(from, "context", readContext);
  const documents: Sources["documents"] = new Map();
  const provenance = blocksOf(from, "provenance", "id", 1).map((block) => {
    const read = readLeaf(block, readProvenance);
    documents.set(read.id, open?.(read, block));
    return read;
  });
  const hasReviewed = provenance.some(({ status, confidence }) => status === "reviewed" && confidence === 100);
  const variants = blocksOf(from, "variant", "id", 1).map((block) => readVariant(block, { documents, hasReviewed }));
  return { name: from.block.labels[0], version, context, provenance, variants };
}
