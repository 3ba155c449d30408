// Measures generate, learn and two batches on an empty real server, and whether its data is then as it was.
// Usage: deno run -A --no-check tests/real/measure_learn.ts SERVER [FOLDER]. FOLDER keeps the project and learn's report.
import { join } from "node:path";
import { aat } from "../support/command.ts";
import { SUBJECTS } from "./servers/described.ts";

const [name, folder = Deno.makeTempDirSync({ prefix: "aat-learn-" })] = Deno.args;
const start = SUBJECTS.get(name);
if (!start) throw new Error(`name one of ${[...SUBJECTS.keys()].join(", ")}`);
await using subject = await start();
Deno.mkdirSync(folder, { recursive: true });
Deno.writeTextFileSync(join(folder, "api.json"), subject.description);

async function timed(command) {
  const started = performance.now();
  const result = await aat(command, { cwd: folder, env: subject.env });
  console.log(`aat ${command}: exit ${result.code}, ${Math.round((performance.now() - started) / 1000)} s`);
  if (result.code > 1) throw new Error(result.output);
  return result;
}

const before = await subject.data();
await timed(`generate --oas api.json --project . --server ${subject.url}`);
if (subject.auth) {
  const file = join(folder, "env.yaml");
  Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replace("    apiBaseUrl:", `    auth: ${subject.auth}\n$&`));
}
const learnt = await timed("learn --json");
Deno.writeTextFileSync(join(folder, "learn.json"), learnt.stdout);
console.log(learnt.json.summary);
for (const _ of [1, 2]) console.log((await timed("run batch --json")).json.summary);
console.log((await timed("coverage --json")).json.summary.operations);
const after = await subject.data();
const changed = Object.keys(before).filter((key) => before[key] !== after[key]);
console.log(`${changed.length} of ${Object.keys(before).length} listings changed`);
for (const key of changed) console.log(`${key}\n  before: ${before[key]}\n  after:  ${after[key]}`);
