/** Every bound on input, time and memory. Each is raised with the environment variable `AAT_LIMIT_<NAME>`. */
import { type Problem, problem, type Span } from "./diagnostic.ts";

const MB = 1024 * 1024;

export const LIMITS = {
  FILE_BYTES: { value: 128 * MB, doc: "bytes in a project file, suite or API description" },
  YAML_ALIAS_NODES: { value: 1_000_000, doc: "YAML nodes that aliases may add to one file" },
  NESTING: { value: 256, doc: "levels of nesting in a file, response, query, expression or XML document" },
  BODY_BYTES: { value: 256 * MB, doc: "bytes in a response body, after decompression" },
  BUILT_CHARACTERS: { value: 64 * MB, doc: "characters in a value that placeholders build from others" },
  TEMPLATE_ITEMS: { value: 1_000_000, doc: "elements that the list blocks of one request may write" },
  REDIRECTS: { value: 20, doc: "redirects followed for one request" },
  REPEATS: { value: 1000, doc: "requests of one repeating step" },
  DATA_ROWS: { value: 100_000, doc: "rows of one plan, or items of one step's each" },
  BATCH_RUNS: { value: 100_000, doc: "runs of one batch, counting each layer permutation and data row" },
  PARALLEL_ITEMS: { value: 500, doc: "items that one step sends together" },
  REGEX_MS: { value: 2000, doc: "milliseconds for one regular expression match" },
  SCRIPT_MS: { value: 5000, doc: "milliseconds for one Lua transform" },
  SCRIPT_BYTES: { value: 512 * MB, doc: "bytes of memory that one Lua transform may add" },
  QUERY_STEPS: { value: 50_000_000, doc: "steps of one JSONPath or XPath query, or of one GJSON pattern" },
  EXPRESSION_STEPS: { value: 10_000_000, doc: "steps of one expression, counting each item that it walks or builds" },
  XML_ENTITY_CHARACTERS: { value: 10 * MB, doc: "characters that entities may add to one XML document" },
  STREAM_MESSAGES: { value: 100_000, doc: "messages that one step reads from a stream, or that wait to be read" },
  STREAM_BYTES: { value: 64 * MB, doc: "bytes that one step reads from a stream, or that wait to be read" },
  STREAM_MESSAGE_BYTES: { value: 16 * MB, doc: "bytes in one message of a stream" },
  WORKFLOW_STEPS: { value: 10_000, doc: "step attempts in one Arazzo workflow, gotos and retries included" },
  CALL_DEPTH: { value: 32, doc: "levels of plans using plans, or of Arazzo workflows calling workflows" },
  REMOTE_DOCUMENTS: { value: 200, doc: "documents fetched for the remote sources of an Arazzo run" },
  ACL_BYTES: { value: 1 * MB, doc: "bytes in an ACL file" },
  ACL_NESTING: { value: 64, doc: "levels of nesting in an ACL file" },
  ACL_ITEMS: { value: 10_000, doc: "items in one ACL block or list" },
  ACL_TOKEN_BYTES: { value: 256 * 1024, doc: "bytes in one ACL string or name" },
  BROWSER_LOG_ENTRIES: { value: 10_000, doc: "console messages, page errors or HAR entries kept for a browser" },
  DESKTOP_ELEMENTS: { value: 20_000, doc: "elements of a desktop application, counting every cell of a table" },
  SCREENSHOT_BYTES: { value: 32 * MB, doc: "bytes in a screenshot" },
  BUNDLE_FILES: { value: 1024, doc: "files that a distributed run sends" },
  BUNDLE_FILE_BYTES: { value: 16 * MB, doc: "bytes in one file that a distributed run sends" },
  BUNDLE_BYTES: { value: 32 * MB, doc: "bytes in all the files that a distributed run sends" },
  WORKER_REQUEST_BYTES: { value: 24 * MB, doc: "bytes in one request to a worker" },
  WORKER_FILES: { value: 128, doc: "files in a worker's job" },
  WORKER_FILE_BYTES: { value: 4 * MB, doc: "bytes in one file of a worker's job" },
  WORKER_INPUT_BYTES: { value: 16 * MB, doc: "bytes in all the files of a worker's job" },
  WORKER_JOB_MS: { value: 3_600_000, doc: "milliseconds for a worker's job" },
  WORKER_LEASE_MS: { value: 300_000, doc: "milliseconds of one lease on a worker's job" },
  WORKER_REPORT_BYTES: { value: 16 * MB, doc: "bytes in the report of a worker's job" },
  WORKER_EVIDENCE_FILES: { value: 4096, doc: "files of evidence that the steps of a worker's job save" },
  REPAIR_LEDGER_BYTES: { value: 64 * MB, doc: "bytes in the repair ledger of one session" },
  CLEANUP_MS: { value: 30_000, doc: "milliseconds that cleanup gets after an interrupt" },
  HAR_BYTES: { value: 500 * MB, doc: "bytes in a HAR file that generate reads" },
  IMPORT_BYTES: { value: 500 * MB, doc: "bytes in an imported archive, unpacked" },
  IMPORT_ENTRIES: { value: 10_000, doc: "files in an imported archive" },
  UPLOAD_BYTES: { value: 100 * MB, doc: "bytes in an archive uploaded to the web UI" },
  MESSAGE_BYTES: { value: 32 * MB, doc: "bytes in one MCP or debugger message" },
  RESULT_CHARACTERS: { value: 60_000, doc: "characters in one result of an MCP tool" },
  SPECTEST_BODY_BYTES: { value: 1 * MB, doc: "bytes read of a response in a SpecTest suite; the rest is cut" },
  COMPOSE_MS: { value: 900_000, doc: "milliseconds for one docker compose command" },
  MODEL_MS: { value: 600_000, doc: "milliseconds for one request to a model" },
  MODEL_TOKENS: { value: 16_000, doc: "tokens in an Anthropic-style answer, the model's thinking included" },
  MODEL_REPLY_BYTES: { value: 4 * MB, doc: "bytes in a model's reply" },
  MODEL_TEXT: { value: 4000, doc: "characters of one body that triage shows a model" },
  MODEL_QUESTIONS: { value: 25, doc: "failures that one command puts to a model" },
  SANDBOX_REQUEST_BYTES: { value: 1 * MB, doc: "bytes in the headers, or the body, of a request to the sandbox" },
} as const;

export type LimitName = keyof typeof LIMITS;

const inForce = new Map<LimitName, number>();

/** The value in force. */
export function limit(name: LimitName): number {
  let value = inForce.get(name);
  if (value === undefined) {
    const text = Deno.env.get(`AAT_LIMIT_${name}`);
    if (text && !/^[1-9]\d*$/.test(text)) {
      throw problem("bad-limit", `AAT_LIMIT_${name} must be a positive whole number, not "${text}"`, { kind: "usage" });
    }
    value = text ? Number(text) : LIMITS[name].value;
    inForce.set(name, value);
  }
  return value;
}

/** The refusal for `what` having passed a limit. It names the limit and how to raise it. */
export function overLimit(name: LimitName, what: string, span?: Span): Problem {
  const message = `${what} is over the limit of ${limit(name)} ${LIMITS[name].doc}; set AAT_LIMIT_${name} to raise it`;
  return problem("over-limit", message, { span });
}

/** Stops placeholders that feed each other, which can double a value with every line. */
export function checkBuilt(characters: number): void {
  if (characters > limit("BUILT_CHARACTERS")) throw overLimit("BUILT_CHARACTERS", "the value");
}
