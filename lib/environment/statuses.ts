/** The shapes of the statuses that a file expects. */
import { error } from "../core/diagnostic.ts";
import { listOf, refine, scalar, type Shape } from "../core/shape/mod.ts";
import { lowestStatus, type StatusPattern } from "../transport/status.ts";

const STATUS_SCHEMA = { type: ["integer", "string"] };

/** A code, a class or a gRPC name, standing for no status below `least` or above `most`. */
export function statusFrom(least: number, most: number = 599): Shape<StatusPattern> {
  const label = `an unquoted status from ${least} to ${most}, a class such as 4xx, or a gRPC status name in that range`;
  return scalar(label, STATUS_SCHEMA, (value) => {
    const lowest = typeof value === "number" || typeof value === "string" ? lowestStatus(value) : undefined;
    return lowest !== undefined && lowest >= least && lowest <= most ? value as StatusPattern : undefined;
  });
}

export const failureStatuses: Shape<StatusPattern[]> = refine(listOf(statusFrom(400)), (statuses, node, problems) => {
  if (statuses.length === 0) problems.push(error("invalid-value", "list at least one status", node));
  return statuses;
});
