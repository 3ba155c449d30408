/** The API under `/api`. A route gives a `Response`, or a value to send as JSON. */
import { problem } from "../../core/diagnostic.ts";
import { containedFile, kindOf } from "../../core/files.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { oncePer } from "../../core/memo.ts";
import { basename, join } from "../../core/path.ts";
import { percentEncode } from "../../core/text.ts";
import { VISUALIZER_POLICY } from "../../report/pages/shell.ts";
import { batchView, type Extras, latencyOf, liveBatchView } from "../../report/pages/views/batch.ts";
import { bodyFile, selectedView } from "../../report/pages/views/body.ts";
import { histories, historyOf } from "../../report/pages/views/history.ts";
import { type RunView, runView } from "../../report/pages/views/run.ts";
import { stepView } from "../../report/pages/views/step.ts";
import { exportRecord, EXTENSIONS, importRecord } from "../../run/archive/bundle.ts";
import { markAsBatch } from "../../run/archive/batch.ts";
import { idOf } from "../../run/archive/find.ts";
import { isSaved, renameFolder, savedName } from "../../run/archive/names.ts";
import { attemptsIn, isBeingWritten, openRun, stepsOf, type StoredRun } from "../../run/archive/read.ts";
import { attemptFile } from "../../run/archive/write.ts";
import { Catalog, type Search } from "./catalog.ts";
import { notFound, type Shelf, shelvedBatch, shelvedSubject, stampOf } from "./shelf.ts";
import { type OfferedSuite, SUITE_ROUTES } from "./suite.ts";
import { listTraces, readTrace } from "./traces.ts";

export interface Site {
  shelf: Shelf;
  traces?: string;
  readOnly?: boolean;
  suite?: OfferedSuite;
  /** Called each time, so that an edit to a visualizer shows at once. */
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
  if (kindIn(api) === "run") return stepsOf([opened(api).run]);
  const folder = folderOf(api);
  return stepsOf(shelvedSubject(folder, shelvedBatch(folder).batch).tests.map(({ run }) => run));
}

const catalogOfShelf = oncePer((shelf: Shelf) => new Catalog(shelf));

function catalogOf({ site: { shelf } }: ApiRequest): Catalog {
  return catalogOfShelf(shelf);
}

const PAGE_SIZE = 50;
/** How many of each plan's runs the list of plans shows. */
const RECENT_RUNS = 20;

function limitIn({ query }: ApiRequest): number {
  return Math.max(1, parseInt(query.get("limit") ?? "") || PAGE_SIZE);
}

function searchIn(api: ApiRequest): Search {
  return { text: api.query.get("q") ?? "", onlySaved: api.query.get("saved") === "true", limit: limitIn(api) };
}

/** Whatever an API sent is handed over as a file to save, never as something for the browser to open. */
function download(bytes: Uint8Array<ArrayBuffer>, name: string, type: string = "application/octet-stream"): Response {
  return new Response(bytes, {
    headers: { "Content-Type": type, "Content-Disposition": `attachment; filename*=UTF-8''${percentEncode(name)}` },
  });
}

function rename(api: ApiRequest, name: string | undefined): object {
  const path = folderOf(api);
  const kind = kindIn(api);
  if (api.site.shelf.batchOf(path)) throw problem("bad-name", "a run of a batch is saved with its batch");
  if (isBeingWritten(path)) throw problem("name-taken", "it is still running");
  if (kind === "batch") markAsBatch(path);
  const ref = name === undefined ? idOf({ kind, path }) ?? basename(path) : savedName(name);
  renameFolder(path, ref);
  return { ref, name: name ?? "" };
}

async function upload({ request, site }: ApiRequest): Promise<object> {
  const size = Number(request.headers.get("Content-Length") ?? Infinity);
  if (!(size <= limit("UPLOAD_BYTES"))) throw overLimit("UPLOAD_BYTES", "the upload, or one of unknown length,");
  const file = (await request.formData().catch(() => undefined))?.get("file");
  if (!(file instanceof File)) throw problem("bad-import", 'send the archive as the multipart field "file"');
  const { kind, path } = importRecord(await file.bytes(), file.name, site.shelf.folder);
  return { ref: basename(path), name: basename(path).replace(/^!/, ""), type: kind };
}

const EITHER = "/(?<kinds>runs|batches)/(?<id>[^/]+)";
const RUN = "/runs/(?<id>[^/]+)(?:/attempts/(?<attempt>\\d+))?";
const NAME = "(?<name>[^/]+)";

/** By method and path. The first match wins. */
export const ROUTES: Record<string, (api: ApiRequest) => unknown> = {
  "GET /abilities": ({ site }) => ({ writable: !site.readOnly, suite: site.suite && true }),
  ...SUITE_ROUTES,
  "GET /(?<kinds>runs|batches)": (api) => catalogOf(api).search({ ...searchIn(api), type: kindIn(api) }),
  "GET /search": (api) => catalogOf(api).search(searchIn(api)),
  "GET /plans": (api) => histories(catalogOf(api).runs(), RECENT_RUNS),
  [`GET /plans/${NAME}`]: (api) =>
    historyOf(api.name, catalogOf(api).runs().filter(({ title }) => title === api.name), limitIn(api)),
  "GET /runs/latest": ({ site }) => {
    const { kind, path } = site.shelf.latest();
    const Location = `/api/${kind === "run" ? "runs" : "batches"}/${percentEncode(basename(path))}`;
    return new Response(null, { status: 302, headers: { Location } });
  },
  [`GET ${RUN}`]: (api) => {
    const folder = folderOf(api);
    const held = opened(api);
    const attempts = attemptsIn(folder);
    const batch = api.site.shelf.batchOf(folder);
    const ref = basename(folder);
    const live = held.run.unfinished && (isBeingWritten(folder) || !kindOf(held.run.path));
    return { ...held.view ??= runView(held.run), ref, saved: isSaved(ref), live, batch, attempts };
  },
  [`GET ${RUN}/steps/${NAME}`]: (api) => stepView(stepOf(api), opened(api).run.metadata, api.site.extras().visualizers),
  [`GET ${RUN}/steps/${NAME}/body`]: (api) => {
    const side = api.query.get("side") === "request" ? "request" as const : "response" as const;
    const path = api.query.get("path");
    const message = stepOf(api)[side];
    if (message?.body && path) return selectedView(message.body, path);
    const file = message && bodyFile(message);
    if (!file) throw notFound(`${side} body`);
    return download(file.bytes, `${api.name}-${side}.${file.extension}`);
  },
  [`GET ${RUN}/files/${NAME}`]: (api) => {
    const file = containedFile(folderOf(api), api.name);
    if (!file) throw notFound(`file "${api.name}"`);
    const image = /\.(png|jpe?g|webp|gif)$/i.exec(file)?.[1].toLowerCase().replace("jpg", "jpeg");
    return download(Deno.readFileSync(file), basename(file), image && `image/${image}`);
  },
  "GET /(?<kinds>batches)/(?<id>[^/]+)": (api) => {
    const folder = folderOf(api);
    const { batch, live } = shelvedBatch(folder);
    const ref = basename(folder);
    return { ...live ? liveBatchView(batch) : batchView(shelvedSubject(folder, batch)), ref, saved: isSaved(ref) };
  },
  [`GET ${EITHER}/latency`]: (api) => latencyOf(stepsIn(api)),
  [`GET ${EITHER}(?:/attempts/(?<attempt>\\d+))?/coverage`]: async (api) =>
    await api.site.extras().coverage?.(stepsIn(api)) ?? null,
  [`GET ${EITHER}/export`]: (api) =>
    download(
      exportRecord({ kind: kindIn(api), path: folderOf(api) }),
      basename(folderOf(api)).replace(/^!/, "") + EXTENSIONS[kindIn(api)],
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
