/** The ways past each limit of a distributed run, for stated.ts. */
import { configOf, CREDENTIAL, Worker } from "../../acl/workers.ts";
import { deadUrl, Folder } from "../../support/mod.ts";
import { capped, MB, times } from "./capped.ts";

const SUITE = `suite "s" { scenario "a" { surface = "tui"
  terminal_recording "one" { path = "1.txt" } terminal_recording "two" { path = "2.txt" } } }`;

/** Runs the suite with additional inputs of these `sizes`. With `workerEnv`, a real worker is there to take it. */
async function distribute({ sizes = [], settings = "", workerEnv }) {
  const inputs = Object.fromEntries(sizes.map((size, n) => [`in/${n}`, new Uint8Array(size)]));
  using folder = new Folder({ "suite.acl": SUITE, ...inputs });
  await using worker = workerEnv && await Worker.start(folder, "w", ["--tui-executable", "sh"], workerEnv);
  const more = `additional_inputs = ${JSON.stringify(Object.keys(inputs))} ${settings}`;
  folder.write({ "ci.acl": configOf([worker ?? { id: "w", url: deadUrl() }], more) });
  return await capped(folder, "acl distributed run ci.acl", CREDENTIAL);
}

const onWorker = (options) => distribute({ workerEnv: {}, ...options });

export const OF_WORKERS = {
  BUNDLE_FILES: { "many inputs": () => distribute({ sizes: times(1024, () => 1) }) },
  BUNDLE_FILE_BYTES: { "a large input": () => distribute({ sizes: [16 * MB + 1] }) },
  BUNDLE_BYTES: { "large inputs": () => distribute({ sizes: [16 * MB, 16 * MB] }) },
  WORKER_REQUEST_BYTES: {
    "a job": () => distribute({ sizes: [4 * MB], workerEnv: { AAT_LIMIT_WORKER_REQUEST_BYTES: "5000" } }),
  },
  WORKER_FILES: { "many inputs": () => onWorker({ sizes: times(128, () => 1) }) },
  WORKER_FILE_BYTES: { "a large input": () => onWorker({ sizes: [4 * MB + 1] }) },
  WORKER_INPUT_BYTES: { "large inputs": () => onWorker({ sizes: times(4, () => 4 * MB) }) },
  WORKER_JOB_MS: { "a long timeout": () => onWorker({ settings: "job_timeout_ms = 3600001" }) },
  WORKER_LEASE_MS: { "a long lease": () => onWorker({ settings: "lease_ms = 300001" }) },
  WORKER_REPORT_BYTES: { "a report": () => distribute({ workerEnv: { AAT_LIMIT_WORKER_REPORT_BYTES: "100" } }) },
  WORKER_EVIDENCE_FILES: { "two files": () => distribute({ workerEnv: { AAT_LIMIT_WORKER_EVIDENCE_FILES: "1" } }) },
};
