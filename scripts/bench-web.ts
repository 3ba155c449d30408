/** Times the web UI's list, a search and a plan's history over 3,000 runs, on a server that has read none of them yet. */
import { scratchFolder } from "../lib/core/files.ts";
import { Run } from "../lib/run/run.ts";
import { serveWeb } from "../lib/serve/web/server.ts";
import { Shelf } from "../lib/serve/web/shelf.ts";
import { Body } from "../lib/transport/body.ts";

const RUNS = 3000;
const PLANS = 30;
const STEPS = 5;
const ROUNDS = 3;

const archives = scratchFolder();
const body = new Body(JSON.stringify({ text: "x".repeat(1000) }));
for (let number = 0; number < RUNS; number++) {
  const run = new Run({ archives, send: () => Promise.resolve({ status: 200, headers: {}, body }) });
  await run.perform({ language: "aat", planName: `plan-${number % PLANS}` }, async () => {
    for (let at = 0; at < STEPS; at++) {
      const step = run.step({ stepId: `s${at}`, node: "read", kind: "http", phase: "main" });
      await step.send({ method: "GET", url: "http://localhost/", headers: {} });
      step.end();
    }
    return { outcome: number === 7 ? "failed" : "passed" };
  });
}

async function timed(address: string): Promise<number> {
  const started = performance.now();
  const answer = await (await fetch(address)).json();
  if (!(answer.runs ?? answer).length) throw new Error(`${address} found nothing`);
  return Math.round(performance.now() - started);
}

const QUESTIONS = { list: "/search", search: "/search?q=plan-7+failed", history: "/plans/plan-7" };
for (const [name, path] of Object.entries(QUESTIONS)) {
  const first: number[] = [];
  const again: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const shelf = new Shelf(archives);
    await using web = serveWeb({ host: "127.0.0.1", port: 0, shelf, extras: () => ({ visualizers: [] }) });
    first.push(await timed(web.address(`/api${path}`)));
    again.push(await timed(web.address(`/api${path}`)));
  }
  console.log(`${name}, slowest of ${ROUNDS}: ${Math.max(...first)} ms at first, then ${Math.max(...again)} ms`);
}
