import assert from "node:assert/strict";
import { Triager } from "../../../lib/assist/triage/mod.ts";
import { instantClock } from "../../../lib/core/clock.ts";
import { openRun } from "../../../lib/run/archive/read.ts";
import { Run } from "../../../lib/run/run.ts";
import { startSandbox } from "../../../lib/sandbox/mod.ts";
import { Workspace } from "../../../lib/suites/graph/workspace.ts";
import { deadUrl, Folder, HANG, ROOT, serve } from "../../support/mod.ts";
import { BLIND_INJECTIONS } from "./blind.ts";
import { INJECTIONS, LATER_INJECTIONS } from "./injections.ts";

/** Runs the plan once as it is and once with the fault. Gives the class with that history, and without it. */
async function classesOf([, name, plan, where, what]) {
  await using sandbox = await startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: false, latency: 0 });
  using project = new Folder().copy(`${ROOT}/examples/shop`);
  project.write({ "env.yaml": project.read("env.yaml").replace("  settings:\n", "$&    requestTimeout: 3s\n") });
  let isFaulty = false;
  await using proxy = serve((request) => {
    const { method, path, headers } = request;
    const origin = path.includes("/payments/") ? sandbox.paymentsUrl : sandbox.shopUrl;
    headers.delete("content-length");
    const forward = (body = request.body) => fetch(origin + path, { method, headers, body: body || undefined });
    if (!isFaulty || typeof where === "string" || !where.test(`${method} ${path}`)) return forward();
    return what === "hang" ? HANG : what(forward, request);
  });
  const archives = project.at("runs");
  async function run(paymentsUrl = proxy.url) {
    const vars = { shopUrl: proxy.url, paymentsUrl };
    const workspace = new Workspace({ manifest: project.at("aat-project.yaml"), vars, autoOverlay: false });
    const newRun = () => new Run({ archives, clock: instantClock(), seed: 1 });
    return (await workspace.run(workspace.loadPlan(plan), newRun)).report;
  }
  assert.equal((await run()).result.outcome, "passed", name);
  isFaulty = true;
  if (typeof where === "string") project.write({ "openapi.yaml": project.read("openapi.yaml").replace(where, what) });
  const report = await run(what === "dead" ? deadUrl() : undefined);
  assert.notEqual(report.result.outcome, "passed", name);
  const judge = async (options) => (await new Triager(options).judge(openRun(report.directory)))[0].triage;
  return [await judge({ archives }), await judge({})];
}

/** Prints the misses and the score, and gives how many were right. */
async function score(title, injections) {
  const right = [0, 0];
  const undetermined = [0, 0];
  for (const injection of injections) {
    const [label, name] = injection;
    const verdicts = await classesOf(injection);
    verdicts.forEach(({ classification }, index) => {
      right[index] += Number(classification === label);
      undetermined[index] += Number(classification === "undetermined");
    });
    const { classification, rootCause } = verdicts[0];
    if (classification !== label) console.log(`  ${name}: ${label}, judged ${classification}: ${rootCause}`);
  }
  const [warm, cold] = right.map((count, at) =>
    `${count}/${injections.length} right, ${undetermined[at]} undetermined`
  );
  console.log(`${title}: ${warm}; with no passing run: ${cold}`);
  return right[0];
}

Deno.test("the rules class at least 85% of the failures that they were not tuned on rightly", async () => {
  assert.ok(await score("blind set", BLIND_INJECTIONS) / BLIND_INJECTIONS.length >= 0.85);
});

Deno.test("the rules class every failure that they were tuned on rightly", async () => {
  const tuned = [...INJECTIONS, ...LATER_INJECTIONS];
  assert.equal(await score("tuned set", tuned), tuned.length);
});
