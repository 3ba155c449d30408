/** Times `aat run show` on a 300 MB archive against reading that file, each in a process of its own. */
import { scratchFolder } from "../lib/core/files.ts";
import { basename, dirname, join } from "../lib/core/path.ts";
import { Run } from "../lib/run/run.ts";
import { Body } from "../lib/transport/body.ts";
import { ROOT } from "./root.ts";

const folder = join(scratchFolder(), "run");
const body = new Body(JSON.stringify(Array.from({ length: 10_000 }, (_, id) => ({ id, text: "x".repeat(85) }))));
const run = new Run({
  archives: dirname(folder),
  id: basename(folder),
  send: () => Promise.resolve({ status: 200, headers: {}, body }),
});
await run.perform({ language: "aat", planName: "large" }, async () => {
  for (let at = 0; at < 300; at++) {
    const step = run.step({ stepId: `s${at}`, node: "list", kind: "http", phase: "main" });
    await step.send({ method: "GET", url: "http://localhost/", headers: {} });
    step.end();
  }
  return { outcome: "passed" };
});

function timed(args: string[]): number {
  const started = performance.now();
  if (!new Deno.Command(Deno.execPath(), { args }).outputSync().success) throw new Error(`${args.join(" ")} failed`);
  return performance.now() - started;
}

const file = join(folder, "archive.json");
const show = ["run", "-q", "-A", join(ROOT, "main.ts"), "run", "show", folder];
const read = ["eval", "Deno.readFileSync(Deno.args[0])", file];
const rounds = Array.from({ length: 5 }, () => ({ reading: timed(read), showing: timed(show) }));
const reading = Math.round(Math.min(...rounds.map((round) => round.reading)));
const showing = Math.round(Math.min(...rounds.map((round) => round.showing)));
const size = Math.round(Deno.statSync(file).size / 2 ** 20);
console.log(
  `${size} MB, best of 5: read ${reading} ms, run show ${showing} ms, ratio ${(showing / reading).toFixed(2)}`,
);
