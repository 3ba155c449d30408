/** The values that the protocols between a coordinator and its workers have in common. */
import { isPlainName, UNFIT_FOR_WINDOWS } from "../../../core/path.ts";
import { boolean, type Infer, integerFrom, oneOf, scalar, type Shape, string } from "../../../core/shape/mod.ts";
import { object } from "../suite/tagged.ts";

export const ID_PATTERN = /^[A-Za-z0-9_-]{1,128}$/;
export const ID_RULE = "1 to 128 ASCII letters, digits, _ or -";
export const DIGEST_PATTERN = /^sha256:[0-9a-f]{64}$/;
export const DIGEST_RULE = "sha256: and 64 hex digits in lower case";
export const MOST_LANES = 64;

function matching(pattern: RegExp, rule: string): Shape<string> {
  const schema = { type: "string", pattern: pattern.source };
  return scalar(rule, schema, (value) => typeof value === "string" && pattern.test(value) ? value : undefined);
}

export const id = matching(ID_PATTERN, ID_RULE);
export const digest = matching(DIGEST_PATTERN, DIGEST_RULE);
/** A count, a size, or a time in milliseconds. */
export const amount = integerFrom(0);
export const lanes = integerFrom(1, MOST_LANES);

/** In the order that the protocols list them. */
export const SURFACES = ["web", "gui", "tui"] as const;
export const surface = oneOf(SURFACES);
export type SurfaceName = Infer<typeof surface>;

export const IDENTITY = object("a worker's identity", { instance_id: id, image_digest: digest });
export type Identity = Infer<typeof IDENTITY>;

export const REMOTE_ERROR = object("an error", { code: string, message: string, retryable: boolean });
export type RemoteError = Infer<typeof REMOTE_ERROR>;

/** What names a job in every request about it. */
export const JOB_KEYS = { job_id: id, dispatch_id: id };
export type JobKeys = { job_id: string; dispatch_id: string };

const LONGEST_PATH = 1024;
const LONGEST_NAME = 255;

/** Whether a path lies inside a job's folder and means the same file on every system. */
export function isPortablePath(path: string): boolean {
  const isPortableName = (name: string): boolean =>
    isPlainName(name) && !UNFIT_FOR_WINDOWS.test(name) && name.length <= LONGEST_NAME && name.isWellFormed();
  return path.length <= LONGEST_PATH && path.split("/").every(isPortableName);
}
