/** gRPC statuses and the HTTP codes that they stand for, so that one plan can read against either protocol. */

/** In order of their gRPC number. */
const HTTP_CODES = {
  OK: 200,
  CANCELLED: 499,
  UNKNOWN: 500,
  INVALID_ARGUMENT: 400,
  DEADLINE_EXCEEDED: 504,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  PERMISSION_DENIED: 403,
  RESOURCE_EXHAUSTED: 429,
  FAILED_PRECONDITION: 400,
  ABORTED: 409,
  OUT_OF_RANGE: 400,
  UNIMPLEMENTED: 501,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  DATA_LOSS: 500,
  UNAUTHENTICATED: 401,
} as const;

export type GrpcStatus = keyof typeof HTTP_CODES;

/** Indexed by gRPC status number. */
export const GRPC_STATUSES = Object.keys(HTTP_CODES) as GrpcStatus[];

export function httpCodeOf(status: GrpcStatus): number {
  return HTTP_CODES[status];
}

const BY_LETTERS = new Map(GRPC_STATUSES.map((name) => [name.replaceAll("_", ""), name])).set("CANCELED", "CANCELLED");

/** Reads a name in any common spelling: `NOT_FOUND`, `NotFound`, `not-found`. */
export function grpcStatusNamed(text: string): GrpcStatus | undefined {
  return BY_LETTERS.get(text.replace(/[-_ ]/g, "").toUpperCase());
}

/** A code (`404`), a class (`"4xx"`) or a gRPC name. */
export type StatusPattern = number | string;

/** On an HTTP response, a gRPC name matches the code that it stands for. */
export function statusMatches(pattern: StatusPattern, status: number, grpcCode?: string): boolean {
  if (typeof pattern === "number") return pattern === status;
  if (/^[1-5]xx$/i.test(pattern)) return Number(pattern[0]) === Math.floor(status / 100);
  const name = grpcStatusNamed(pattern);
  return name !== undefined && (grpcCode ? name === grpcCode : httpCodeOf(name) === status);
}

/** The lowest HTTP code that a pattern matches, or `undefined` if it is no pattern. */
export function lowestStatus(pattern: StatusPattern): number | undefined {
  if (typeof pattern === "number") return pattern >= 100 && pattern <= 599 ? pattern : undefined;
  if (/^[1-5]xx$/i.test(pattern)) return Number(pattern[0]) * 100;
  const name = grpcStatusNamed(pattern);
  return name && httpCodeOf(name);
}
