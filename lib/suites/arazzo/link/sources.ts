/** Finds and loads the documents that `sourceDescriptions` name. Nothing is fetched unless the user allows it. */
import { parseDocument } from "../../../contract/openapi/files.ts";
import { parseSpec, type Spec } from "../../../contract/openapi/spec.ts";
import { Problem, problem, type Source, throwErrors } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import type { Json } from "../../../core/json.ts";
import { dirname, resolve } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { percentDecode } from "../../../core/text.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Description } from "../document/model.ts";
import { readDescription } from "../document/read.ts";
import type { WrittenSource } from "../format/shapes.ts";

export interface SourceOptions {
  /** Paths of documents that stand in for the sources whose URL is their `$self`. */
  provided?: readonly string[];
  allowRemote?: boolean;
  /** Base URLs, by the name of a source or by the origin that they replace. */
  servers?: Readonly<Record<string, string>>;
}

export function isRemote(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/** Gives a failure to load the code by which arazzo-cli knows it, and points it at the source's `url`. */
function recoded(code: string, thrown: unknown, written?: WrittenSource): unknown {
  if (!(thrown instanceof Problem)) return thrown;
  return new Problem(
    thrown.diagnostics.map((found) => ({ ...found, code, span: found.span ?? spanOf(written, "url") })),
  );
}

/** A URL, or an absolute path. What a remote document names is never a local file. */
function located(reference: string, base: string): string {
  if (isRemote(reference) || isRemote(base)) {
    const url = URL.parse(reference, isRemote(base) ? base : undefined)?.href ?? "";
    if (!isRemote(url)) throw problem("bad-url", `"${reference}" is not an http or https URL`);
    return url;
  }
  const path = reference.replace(/#.*/, "").replace(/^file:\/\/(?:\/(?=[A-Za-z]:))?/, "");
  return resolve(dirname(base), percentDecode(path));
}

/** Loads each document once. */
export class Sources {
  #provided = new Map<string, Source>();
  #fetched = new Map<string, Source>();
  /** By their path, since several documents may name one file. */
  #specs = new Map<string, Spec>();
  #specsByEntry = new Map<WrittenSource, Promise<Spec>>();
  #descriptions = new Map<string, Description>();

  constructor(readonly options: SourceOptions = {}) {
    for (const path of options.provided ?? []) {
      try {
        const source = readSource(path);
        const self = valueAt(parseDocument(source) as Json, ["$self"]);
        this.#provided.set(typeof self === "string" ? located(self, source.path) : source.path, source);
      } catch (thrown) {
        throw recoded("openapi-read-file", thrown);
      }
    }
  }

  async #read(written: WrittenSource, { document, source }: Description): Promise<Source> {
    try {
      const identity = located(written.url, document.$self ? located(document.$self, source.path) : source.path);
      const provided = this.#provided.get(identity);
      if (provided) return provided;
      // A document that was copied with its sources still has the `$self` of where it came from.
      const location = located(written.url, source.path);
      if (!isRemote(location) && !(isRemote(identity) && this.options.allowRemote)) {
        return readSource(location);
      }
      if (this.options.allowRemote) {
        return await (await import("./remote.ts")).fetchWithReferences(identity, this.#fetched);
      }
    } catch (thrown) {
      throw recoded("source-description-load", thrown, written);
    }
    throw problem("remote-source", `the source "${written.name}" is remote, and is not fetched`, {
      span: spanOf(written, "url"),
      advice: "pass --allow-remote, or --openapi with a copy whose $self is this URL",
    });
  }

  spec(written: WrittenSource, owner: Description): Promise<Spec> {
    const spec = this.#specsByEntry.get(written) ?? this.#loadSpec(written, owner);
    this.#specsByEntry.set(written, spec);
    return spec;
  }

  async #loadSpec(written: WrittenSource, owner: Description): Promise<Spec> {
    const source = await this.#read(written, owner);
    try {
      const spec = this.#specs.get(source.path) ?? parseSpec(source, (url) => this.#fetched.get(url));
      this.#specs.set(source.path, spec);
      return spec;
    } catch (thrown) {
      throw recoded("source-description-parse", thrown, written);
    }
  }

  async description(written: WrittenSource, owner: Description): Promise<Description> {
    const source = await this.#read(written, owner);
    this.#descriptions.set(owner.source.path, owner);
    try {
      const description = this.#descriptions.get(source.path) ?? await readDescription(source);
      this.#descriptions.set(source.path, description);
      throwErrors(description.problems);
      return description;
    } catch (thrown) {
      throw recoded("source-description-parse", thrown, written);
    }
  }
}
