/** Reads a `contract_generation` file, and the sources that it names. */
import { type Diagnostic, problem, type Source } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { readBytes } from "../../../core/files.ts";
import { dirname, displayPath } from "../../../core/path.ts";
import { fileUnder, notUnder } from "../contract/load.ts";
import type { Context } from "../contract/model.ts";
import { readContext } from "../contract/read.ts";
import type { DraftSource } from "../provider/generation.ts";
import { type Provider, readProviderSettings, readTimeout } from "../provider/settings.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { allowBlocks, blocksOf, onlyBlock, readLeaf, readSection } from "../syntax/blocks.ts";

const MB = 1024 * 1024;

/** The sources and the limits under which a draft was made. The draft keeps them, for the review. */
export interface Admission {
  sources: DraftSource[];
  max_cost_microusd: number;
  timeout_ms: number;
  max_sources: number;
  max_source_bytes: number;
  max_candidates: number;
  max_elements: number;
  max_string_bytes: number;
}

export interface GenerationConfig {
  name: string;
  context: Context;
  provider: Provider;
  admission: Admission;
}

function readImageFacts(from: Attributes): Pick<DraftSource, "media_type" | "width" | "height"> {
  const media_type = from.text("media_type");
  if (!media_type.startsWith("image/")) {
    from.refuse("source_invalid", "media_type", "a design is an image, such as image/png");
  }
  return { media_type, width: from.integer("width", 1, 2 ** 32 - 1), height: from.integer("height", 1, 2 ** 32 - 1) };
}

function readDraftSource(from: Attributes, folder: string, mostBytes: number): DraftSource {
  const kind = from.choice("kind", ["prd", "design"], "source_kind");
  const written = from.text("path");
  const uri = from.has("uri") ? from.filledText("uri") : written;
  const image = kind === "design" ? readImageFacts(from) : {};
  from.finish(["media_type", "width", "height"]);
  const path = fileUnder(folder, written) ?? from.refuse("source_invalid", "path", notUnder(folder, written));
  const { size } = Deno.statSync(path);
  if (size === 0 || size > mostBytes) {
    from.refuse(
      "source_invalid",
      "path",
      `it has ${size} bytes, and a source has 1 to max_source_bytes (${mostBytes})`,
    );
  }
  return { id: from.block.labels[0], kind, uri, path, sha256: digestOf(readBytes(path, from.value("path"))), ...image };
}

export function readGenerationConfig(source: Source, warnings: Diagnostic[] = []): GenerationConfig {
  const from = onlyBlock(source, "contract_generation", { label: "name", warnings });
  allowBlocks(from, "context", "provider", "source");
  const { provider, max_cost_microusd } = readProviderSettings(from);
  const limits = {
    timeout_ms: readTimeout(from, 30_000),
    max_sources: from.integer("max_sources", 1, 32, 8),
    max_source_bytes: from.integer("max_source_bytes", 1, 32 * MB, 8 * MB),
    max_candidates: from.integer("max_candidates", 1, 256, 64),
    max_elements: from.integer("max_elements", 1, 5000, 1024),
    max_string_bytes: from.integer("max_string_bytes", 1, 65_536, 16_384),
  };
  from.finish();
  const context = readSection(from, "context", readContext);
  const blocks = blocksOf(from, "source", "id", 1);
  blocks.at(limits.max_sources)?.refuse("source_invalid", undefined, `max_sources is ${limits.max_sources}`);
  const read = (block: Attributes) => readDraftSource(block, dirname(source.path), limits.max_source_bytes);
  const sources = blocks.map((block) => readLeaf(block, read));
  return { name: from.block.labels[0], context, provider, admission: { sources, max_cost_microusd, ...limits } };
}

/** The bytes of each source, by id. Throws if one is no longer what it was. */
export function openSources({ sources }: Admission): Map<string, Uint8Array> {
  return new Map(sources.map(({ id, path, sha256 }) => {
    const bytes = readBytes(path);
    if (digestOf(bytes) === sha256) return [id, bytes];
    const message = `${displayPath(path)} has changed since the provider was asked`;
    throw problem("test.agent.contract_generation.source_mismatch", message, { advice: "generate the draft again" });
  }));
}
