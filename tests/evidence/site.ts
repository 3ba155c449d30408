// The web UI over a folder of archives, and runs made up for it without any API.
import { Run } from "../../lib/run/run.ts";
import { serveWeb } from "../../lib/serve/web/server.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";

export function site(archives, more = {}) {
  const web = serveWeb({
    host: "127.0.0.1",
    port: 0,
    shelf: new Shelf(archives),
    extras: () => ({ visualizers: [] }),
    ...more,
  });
  const fetchApi = (path, init) => fetch(web.address(`/api${path}`), init);
  return Object.assign(web, { fetch: fetchApi, ask: async (path, init) => (await fetchApi(path, init)).json() });
}

/** A run of one step, which began `minutesAgo`. */
export function pastRun(archives, planName, outcome, minutesAgo, description = {}) {
  const clock = { now: () => Date.now() - minutesAgo * 60_000, sleep: () => Promise.resolve() };
  const run = new Run({ archives, clock });
  return run.perform({ language: "aat", planName, ...description }, () => {
    const step = run.step({ stepId: "only", node: "only", kind: "http", phase: "main" });
    if (outcome === "failed") step.fail("returned status 500");
    step.end();
    return Promise.resolve({ outcome, error: step.record.failure });
  });
}

/** The address that a child running `aat web` prints. */
export async function printedAddress(child) {
  const reader = child.stdout.getReader();
  const { value } = await reader.read();
  reader.releaseLock();
  return /http:\S+/.exec(new TextDecoder().decode(value))[0];
}
