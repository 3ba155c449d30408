/**
 * Explores the sound version of the tests' tracker: `seeds` under 20 seeds of 2,000 requests (or `seeds N`), and `memory` for 100,000
 * requests, with the heap that is still in use at each tenth. Run it with `--v8-flags=--expose-gc`.
 */
import { explore, prepareExploring } from "../../lib/explore/sequences/mod.ts";
import type { Listener } from "../../lib/run/events.ts";
import { Run } from "../../lib/run/run.ts";
import { Workspace } from "../../lib/suites/graph/mod.ts";
import { generateProject, Tracker } from "./tracker.ts";
import { Folder } from "../support/mod.ts";

await using tracker = new Tracker();
using folder = new Folder();
await generateProject(folder, tracker);
const workspace = new Workspace({ manifest: folder.at("aat-project.yaml") });

async function run(seed: number, maxRequests: number, archives?: string, listeners: Listener[] = []): Promise<void> {
  const options = { maxRequests, settleMs: 3000, stranger: "other" };
  const map = await prepareExploring(workspace, options);
  const { report, summary } = await explore(
    workspace,
    map,
    options,
    (more) => new Run({ ...more, seed, archives, listeners }),
  );
  const { outcome, findings = [] } = report.result;
  console.log(`seed ${seed}: ${outcome}, ${summary.requests} requests, ${tracker.liveBoards.length} left`);
  for (const { explanation, sequence } of findings) console.log(explanation, sequence);
}

if (Deno.args[0] === "seeds") {
  for (let seed = 1; seed <= 20; seed++) await run(seed, Number(Deno.args[1] ?? 2000));
} else {
  let next = 10_000;
  await run(1, 102_000, folder.at("runs"), [() => {
    if (tracker.requests < next) return;
    gc();
    const { heapUsed, rss } = Deno.memoryUsage();
    console.log(`${next} requests: heap ${(heapUsed / 1e6).toFixed(1)} MB, resident ${(rss / 1e6).toFixed(0)} MB`);
    next += 10_000;
  }]);
}
