/** Where a source's requests go. */
import type { Spec } from "../../../contract/openapi/spec.ts";
import { Problem, problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Description } from "../document/model.ts";
import type { WrittenSource } from "../format/shapes.ts";
import type { FoundOperation } from "./operation.ts";
import { isRemote, type Sources } from "./sources.ts";

/** What the source's `x-serverUrl` says, if it has one. */
function chosenServer(source: WrittenSource | undefined, spec: Spec): string | undefined {
  const written = source?.["x-serverUrl"];
  if (written === undefined) return undefined;
  const index = /^\$servers\.(\d+)(?:\.url)?$/.exec(written)?.[1];
  const url = index === undefined ? written : spec.servers.at(Number(index))?.url;
  if (url !== undefined && (index !== undefined || (isRemote(url) && URL.canParse(url)))) return url;
  const message = "x-serverUrl must be an http or https URL, or $servers.N for one of the source's servers";
  throw problem("source-description-parse", message, { span: spanOf(source, "x-serverUrl") });
}

/** `--server` comes first, then `x-serverUrl`, then the description. A bare origin keeps a relative server's path. */
export function baseUrlOf({ operation, spec, source }: FoundOperation, { options: { servers } }: Sources): string {
  const named = source && own(servers, source.name);
  const declared = chosenServer(source, spec) ?? operation.servers[0]?.url ?? "/";
  const origin = URL.parse(declared)?.origin;
  const moved = origin && own(servers, origin);
  if (moved) return moved + declared.replace(/^\w+:\/\/[^/]*/, "");
  if (named && (isRemote(declared) || new URL(named).pathname !== "/")) return named;
  const base = named ?? [spec.path, spec.root.text("$self") ?? ""].find(isRemote);
  return base && !isRemote(declared) ? URL.parse(declared, base)?.href ?? declared : declared;
}

/** A source that does not load is reported if a step needs it, so here it gives nothing. */
function ifLoaded<T>(loading: Promise<T>): Promise<T | undefined> {
  return loading.catch((thrown) => thrown instanceof Problem ? undefined : Promise.reject(thrown));
}

async function withThoseTheyUse(descriptions: readonly Description[], sources: Sources): Promise<Description[]> {
  const reached = new Set(descriptions);
  for (const description of reached) {
    for (const source of description.sources.values()) {
      const other = source.type === "arazzo" && await ifLoaded(sources.description(source, description));
      if (other) reached.add(other);
    }
  }
  return [...reached];
}

async function serverUrlsOf(description: Description, sources: Sources): Promise<string[]> {
  const steps = description.document.workflows.flatMap((workflow) => workflow.steps);
  const urls = steps.flatMap((step) => step["x-operation"]?.url ?? []);
  for (const source of description.sources.values()) {
    const spec = (source.type ?? "openapi") === "openapi" && await ifLoaded(sources.spec(source, description));
    if (!spec) continue;
    const servers = [...spec.servers, ...spec.operations.flatMap((operation) => operation.servers)];
    urls.push(source["x-serverUrl"] ?? "", ...new Set(servers.map(({ url }) => url)));
  }
  return urls;
}

/** A misspelt `--server` would send the requests to the very server that the user meant to avoid. */
export async function checkServerNames(descriptions: readonly Description[], sources: Sources): Promise<void> {
  const given = Object.keys(sources.options.servers ?? {});
  if (given.length === 0 || descriptions.length === 0) return;
  const reached = await withThoseTheyUse(descriptions, sources);
  const names = reached.flatMap((description) => [...description.sources.keys()]);
  const origins = new Set<string>();
  for (const description of given.some(isRemote) ? reached : []) {
    const urls = await serverUrlsOf(description, sources);
    for (const url of urls.filter(isRemote)) origins.add(URL.parse(url)?.origin ?? url);
  }
  for (const name of given.filter((each) => !names.includes(each) && !origins.has(each))) {
    const message = isRemote(name)
      ? `--server names no server's origin: "${name}"${suggestion(name, origins, "origins")}`
      : `--server names no source: "${name}"${suggestion(name, names, "sources")}`;
    throw problem("usage", message, { kind: "usage" });
  }
}
