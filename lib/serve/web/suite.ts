/** The API under `/api/suite`, with which the pages show a SpecTest suite, update it and run it. */
import { problem } from "../../core/diagnostic.ts";
import type { PreviewView, SuiteView } from "../../report/pages/views/suite.ts";
import type { SuiteDesk, UpdateRequest } from "../spectest/desk.ts";
import { notFound } from "./shelf.ts";

/** The one suite that a server offers. A page chooses neither it nor where reports go. */
export interface OfferedSuite {
  desk: SuiteDesk;
  file: string;
  reportDir: string;
}

interface SuiteRequest {
  site: { suite?: OfferedSuite };
  request: Request;
  query: URLSearchParams;
  id: string;
}

/** A foreign origin has been refused already. What acts must also have one, as a browser's request does. */
function suiteOf({ site, request }: SuiteRequest): OfferedSuite {
  if (!site.suite) throw notFound("suite here; aat spectest ui shows one");
  if (request.method !== "GET" && !request.headers.has("Origin")) {
    throw problem("foreign-request", "this server acts only for its own pages");
  }
  return site.suite;
}

/** The values of a field in which commas separate them. */
function listIn({ query }: SuiteRequest, name: string): string[] {
  return (query.get(name) ?? "").split(",").map((item) => item.trim()).filter(Boolean);
}

function updateIn(api: SuiteRequest): UpdateRequest {
  const { desk, file } = suiteOf(api);
  const apis = listIn(api, "apis").map((written) => {
    const [server, ...path] = written.split("=");
    if (path.length === 0) throw problem("bad-api", `write "${written}" as alias=file`);
    return { server: server.trim(), path: path.join("=").trim() };
  });
  return { apis, output_dir: desk.folderOf(file), requirements_path: api.query.get("requirements") ?? undefined };
}

function overview(api: SuiteRequest): SuiteView {
  const { desk, file } = suiteOf(api);
  return desk.overview(file);
}

export const SUITE_ROUTES: Record<string, (api: SuiteRequest) => unknown> = {
  "GET /suite": overview,
  "GET /suite/preview": (api): Promise<PreviewView> => suiteOf(api).desk.planUpdate(updateIn(api)),
  "POST /suite/updates": (api) => suiteOf(api).desk.startUpdate(updateIn(api)),
  "POST /suite/runs": (api) => {
    const { desk, file, reportDir } = suiteOf(api);
    const targets = listIn(api, "targets");
    return desk.startRun({
      file,
      reportDir,
      targets,
      triage: api.query.has("triage"),
      onlyChanged: api.query.has("changed"),
    });
  },
  "GET /suite/jobs/(?<id>[^/]+)": (api) => suiteOf(api).desk.jobs.get(api.id),
  "DELETE /suite/jobs/(?<id>[^/]+)": (api) => ({ cancelled: suiteOf(api).desk.jobs.cancel(api.id) }),
};
