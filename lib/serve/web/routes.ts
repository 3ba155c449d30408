/** The API under `/api`. A route gives a `Response`, or a value to send as JSON. */
import { problem } from "../../core/diagnostic.ts";
import { containedFile, kindOf } from "../../core/files.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { basename, dirname, join } from "../../core/path.ts";
import { percentEncode } from "../../core/text.ts";
import { VISUALIZER_POLICY } from "../../report/pages/shell.ts";
import { batchView, type Extras, latencyOf } from "../../report/pages/views/batch.ts";
import { type RunView, runView } from "../../report/pages/views/run.ts";
import { selectedView, stepView } from "../../report/pages/views/step.ts";
import { exportRecord, EXTENSIONS, importRecord } from "../../run/archive/bundle.ts";
import { findRecord } from "../../run/archive/find.ts";
import { isSaved, nameFromFile, renameFolder, savedName } from "../../run/archive/names.ts";
import { attemptsIn, isBeingWritten, openRun, stepsOf, type StoredRun } from "../../run/archive/read.ts";
import { attemptFile } from "../../run/archive/write.ts";
import type { Body } from "../../transport/body.ts";
import { notFound, type Shelf, stampOf } from "./shelf.ts";
import { listTraces, readTrace } from "./traces.ts";

export interface Site {
  shelf: Shelf;
  traces?: string;
  readOnly?: boolean;
  /** ApiRequest each time, so that an edit to a visualizer shows at once. */
  extras(): Extras;
}

/** A request, with the named parts of its path. */
type ApiRequest =
  & { site: Site; request: Request; query: URLSearchParams }
  & Record<"kinds" | "id" | "attempt" | "name", string>;

const kindIn = ({ kinds }: ApiRequest) => (kinds === "batches" ? "batch" : "run");
const folderOf = (api: ApiRequest): string => api.site.shelf.find(kindIn(api), api.id);

/** The run that was last looked at, since its page asks for one step after another. */
let last: { key: string; run: StoredRun; view?: RunView } | undefined;

function opened(api: ApiRequest): NonNullable<typeof last> {
  const folder = folderOf(api);
  const location = api.attempt ? join(folder, attemptFile(Number(api.attempt))) : folder;
  if (!kindOf(location)) throw notFound(`attempt ${api.attempt}`);
  const key = `${location} ${stampOf(folder)}`;
  if (last?.key !== key) last = { key, run: openRun(location) };
  return last;
}

function stepOf(api: ApiRequest) {
  const step = opened(api).run.steps.find(({ stepId }) => stepId === api.name);
  if (!step) throw notFound(`step "${api.name}"`);
  return step.load();
}

function stepsIn(api: ApiRequest) {
  return stepsOf(
    kindIn(api) === "run" ? [opened(api).run] : api.site.shelf.subject(folderOf(api)).tests.map(({ run }) => run),
  );
}

/** Whatever an API sent is handed over as a file to save, never as something for the browser to open. */
function download(bytes: Uint8Array<ArrayBuffer>, name: string, type: string = "application/octet-stream"): Response {
  return new Response(bytes, {
    headers: { "Content-Type": type, "Content-Disposition": `attachment; filename*=UTF-8''${percentEncode(name)}` },
  });
}

function extensionOf(body: Body): string {
  if (body.isJson) return "json";
  return body.isText ? "txt" : "bin";
}

function rename(api: ApiRequest, name: string | undefined): object {
  const folder = folderOf(api);
  const { shelf } = api.site;
  if (dirname(folder) !== shelf.folder) throw problem("bad-name", "a run of a batch is saved with its batch");
  const { live, batch } = kindIn(api) === "batch"
    ? shelf.batch(folder)
    : { live: isBeingWritten(folder), batch: undefined };
  if (live) throw problem("name-taken", "it is still running");
  const ref = name === undefined ? batch?.metadata.batchId ?? openRun(folder).metadata.runId : savedName(name);
  renameFolder(folder, ref);
  return { ref, name: name ?? "" };
}

async function upload({ request, site }: ApiRequest): Promise<object> {
  const size = Number(request.headers.get("Content-Length") ?? Infinity);
  if (!(size <= limit("UPLOAD_BYTES"))) throw overLimit("UPLOAD_BYTES", "the upload, or one of unknown length,");
  const file = (await request.formData().catch(() => undefined))?.get("file");
  if (!(file instanceof File)) throw problem("bad-import", 'send the archive as the multipart field "file"');
  const name = nameFromFile(file.name);
  const { kind, path } = importRecord(await file.bytes(), file.name, site.shelf.folder, name);
  return { ref: basename(path), name, type: kind };
}

const EITHER = "/(?<kinds>runs|batches)/(?<id>[^/]+)";
const RUN = "/runs/(?<id>[^/]+)(?:/attempts/(?<attempt>\\d+))?";
const NAME = "(?<name>[^/]+)";

/** By method and path. The first match wins. */
export const ROUTES: Record<string, (api: ApiRequest) => unknown> = {
  "GET /abilities": ({ site }) => ({ writable: !site.readOnly }),
  "GET /(?<kinds>runs|batches)": (api) =>
    api.site.shelf.list(
      kindIn(api),
      Math.max(1, parseInt(api.query.get("limit") ?? "") || 50),
      api.query.get("saved") === "true",
    ),
  "GET /runs/latest": ({ site }) => {
    const { kind, path } = findRecord("latest", () => site.shelf.folder);
    const Location = `/api/${kind === "run" ? "runs" : "batches"}/${percentEncode(basename(path))}`;
    return new Response(null, { status: 302, headers: { Location } });
  },
  [`GET ${RUN}`]: (api) => {
    const folder = folderOf(api);
    const held = opened(api);
    const attempts = attemptsIn(folder);
    const batch = dirname(folder) === api.site.shelf.folder ? undefined : basename(dirname(folder));
    const live = held.run.unfinished && (isBeingWritten(folder) || !kindOf(held.run.path));
    return { ...held.view ??= runView(held.run), ref: api.id, saved: isSaved(api.id), live, batch, attempts };
  },
  [`GET ${RUN}/steps/${NAME}`]: (api) => stepView(stepOf(api), opened(api).run.metadata, api.site.extras().visualizers),
  [`GET ${RUN}/steps/${NAME}/body`]: (api) => {
    const side = api.query.get("side") === "request" ? "request" as const : "response" as const;
    const path = api.query.get("path");
    const body = stepOf(api)[side]?.body;
    if (!body) throw notFound(`${side} body`);
    return path ? selectedView(body, path) : download(body.bytes, `${api.name}-${side}.${extensionOf(body)}`);
  },
  [`GET ${RUN}/files/${NAME}`]: (api) => {
    const file = containedFile(folderOf(api), api.name);
    if (!file) throw notFound(`file "${api.name}"`);
    const image = /\.(png|jpe?g|webp|gif)$/i.exec(file)?.[1].toLowerCase().replace("jpg", "jpeg");
    return download(Deno.readFileSync(file), basename(file), image && `image/${image}`);
  },
  "GET /(?<kinds>batches)/(?<id>[^/]+)": (api) => {
    const folder = folderOf(api);
    const { shelf } = api.site;
    const { batch, ...state } = shelf.batch(folder);
    return { ...batchView(shelf.subject(folder, batch)), ...state, ref: api.id, saved: isSaved(api.id) };
  },
  [`GET ${EITHER}/latency`]: (api) => latencyOf(stepsIn(api)),
  [`GET ${EITHER}(?:/attempts/(?<attempt>\\d+))?/coverage`]: async (api) =>
    await api.site.extras().coverage?.(stepsIn(api)) ?? null,
  [`GET ${EITHER}/export`]: (api) =>
    download(
      exportRecord({ kind: kindIn(api), path: folderOf(api) }),
      api.id.replace(/^!/, "") + EXTENSIONS[kindIn(api)],
      "application/zip",
    ),
  [`PUT ${EITHER}/name`]: async (api) => {
    const name = (await api.request.json().catch(() => undefined))?.name;
    if (typeof name !== "string") throw problem("bad-name", 'send {"name": "…"}');
    return rename(api, name.trim());
  },
  [`DELETE ${EITHER}/name`]: (api) => rename(api, undefined),
  "POST /import": upload,
  "GET /traces": ({ site }) => listTraces(site.traces),
  [`GET /traces/${NAME}`]: ({ site, name }) => readTrace(site.traces, name),
  [`GET /visualizers/${NAME}`]: ({ site, name }) => {
    const html = site.extras().visualizers.find(({ id }) => id === name)?.html;
    if (html === undefined) throw notFound(`visualizer "${name}"`);
    const policy = `sandbox allow-scripts; frame-ancestors 'self'; ${VISUALIZER_POLICY}`;
    return new Response(html, {
      headers: { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy },
    });
  },
};
