/** Which operations and documented statuses some runs reached. It reads requests, so it serves every language. */
import { operationFor } from "../../contract/openapi/matching.ts";
import type { Operation } from "../../contract/openapi/mod.ts";
import { documentedAs } from "../../contract/openapi/operation.ts";
import { exchangesOf, type StepRecord } from "../../run/record.ts";

export interface OperationCoverage {
  /** `GET /pets/{id}`, or a gRPC method's full name. */
  operation: string;
  operation_id?: string;
  /** Requests that got a response. */
  calls: number;
  /** Those that got a success which the test asked for. Only an operation with some is covered; the others were tried. */
  successes: number;
  /** Each documented status, such as `200`, `4XX` or `default`. */
  statuses: { status: string; calls: number }[];
  /** Statuses that came back and are not documented. For gRPC, which documents none, all that came. */
  other_statuses: { status: string; calls: number }[];
}

export interface Share {
  total: number;
  covered: number;
  /** Rounded down to one decimal, so that 100 means all. */
  percent: number;
}

export interface Coverage {
  version: 1;
  summary: { operations: Share; statuses: Share };
  operations: OperationCoverage[];
  /** Requests that match no operation. */
  unmatched: string[];
}

/** A step that failed, or that hoped for a refusal, did not get what it asked for. A fuzz case asks for nothing. */
function asksForSuccess({ passed, expectFailure, fuzz, responseBodyError }: StepRecord): boolean {
  return passed && !expectFailure && !fuzz && !responseBodyError;
}

function share(counts: readonly number[]): Share {
  const covered = counts.filter((count) => count > 0).length;
  return {
    total: counts.length,
    covered,
    percent: counts.length ? Math.floor(covered * 1000 / counts.length) / 10 : 0,
  };
}

export function coverageOf(
  steps: Iterable<StepRecord>,
  operations: readonly Operation[],
  rpcs: readonly string[],
): Coverage {
  const rows = new Map<Operation | string, OperationCoverage>();
  for (const one of operations) {
    const statuses = one.responses.map(({ status }) => ({ status, calls: 0 }));
    rows.set(one, { operation: one.route, operation_id: one.id, calls: 0, successes: 0, statuses, other_statuses: [] });
  }
  for (const name of rpcs) {
    rows.set(name, { operation: name, calls: 0, successes: 0, statuses: [], other_statuses: [] });
  }
  const unmatched = new Set<string>();
  for (const step of steps) {
    const checkedId = step.oasValidation?.operationId;
    const named = checkedId === undefined ? [] : operations.filter(({ id }) => id === checkedId);
    const checked = named.length === 1 ? named[0] : undefined;
    for (const { request, response } of exchangesOf(step)) {
      if (!response) continue;
      const isGrpc = request.protocol === "grpc";
      const operation = isGrpc ? request.method : checked ?? operationFor(request, operations);
      const row = operation && rows.get(operation);
      if (!row) {
        unmatched.add(isGrpc ? request.method : `${request.method} ${URL.parse(request.url)?.pathname ?? request.url}`);
        continue;
      }
      row.calls++;
      if (response.status < 400 && asksForSuccess(step)) row.successes++;
      const documented = documentedAs(row.statuses.map(({ status }) => status), response.status);
      const status = documented ?? response.grpcCode ?? String(response.status);
      const list = documented ? row.statuses : row.other_statuses;
      const entry = list.find((one) => one.status === status);
      if (entry) entry.calls++;
      else list.push({ status, calls: 1 });
    }
  }
  const all = [...rows.values()];
  const summary = {
    operations: share(all.map(({ successes }) => successes)),
    statuses: share(all.flatMap((row) => row.statuses).map(({ calls }) => calls)),
  };
  return { version: 1, summary, operations: all, unmatched: [...unmatched].sort() };
}
