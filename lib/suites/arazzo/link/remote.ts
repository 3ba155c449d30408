/** Fetches a remote source, for `--allow-remote`. No credential of the run goes with it. */
import { Problem, problem, type Source } from "../../../core/diagnostic.ts";
import { decodeSource } from "../../../core/files.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { Secrets } from "../../../core/secrets.ts";
import { isWebUrl } from "../../../core/text.ts";
import { send } from "../../../transport/send.ts";

function codeOf(thrown: unknown): string | undefined {
  return thrown instanceof Problem ? thrown.code : undefined;
}

/** Also fetches what the document's `$ref`s name, since those are followed later without waiting. */
export async function fetchWithReferences(
  url: string,
  fetched: Map<string, Source>,
  tried: Set<string> = new Set(fetched.keys()),
): Promise<Source> {
  const known = fetched.get(url);
  if (known) return known;
  tried.add(url);
  if (tried.size > limit("REMOTE_DOCUMENTS")) throw overLimit("REMOTE_DOCUMENTS", `fetching ${url}`);
  const context = { signal: new AbortController().signal, secrets: new Secrets(), stepId: "" };
  const options = { maxBodyBytes: limit("FILE_BYTES"), refuseDowngrade: true };
  const { status, body } = await send({ method: "GET", url, headers: {} }, { ...context, ...options })
    .catch((thrown) => Promise.reject(codeOf(thrown) === "response-too-large" ? overLimit("FILE_BYTES", url) : thrown));
  if (status !== 200) throw problem("fetch-failed", `cannot fetch ${url}: status ${status}`);
  const source = decodeSource(url, body?.bytes ?? new Uint8Array());
  fetched.set(url, source);
  for (const [, reference] of source.text.matchAll(/\$ref["']?\s*:\s*["']?([^#"'\s,}]+)/g)) {
    const target = URL.parse(reference, url);
    if (!target || !isWebUrl(target.href) || tried.has(target.href)) continue;
    // One that cannot be fetched matters only if a step needs it, and is reported then.
    await fetchWithReferences(target.href, fetched, tried).catch((thrown) => {
      if (codeOf(thrown) === "over-limit") throw thrown;
    });
  }
  return source;
}
