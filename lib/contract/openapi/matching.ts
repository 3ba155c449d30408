/** Finds the operation that a request calls, when nothing names it. */
import type { Operation } from "./operation.ts";
import { matchPath } from "./paths.ts";

function pathOf(url: string): string {
  return URL.parse(url, "http://localhost")?.pathname.replace(/\/$/, "") ?? "";
}

function segmentsOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** How well an operation whose template matches the end of `path` fits it. */
function fitOf(operation: Operation, path: string): { isExact: boolean; fixed: number; length: number } {
  const template = segmentsOf(operation.path);
  const baseLengths = [0, ...operation.servers.map(({ url }) => segmentsOf(pathOf(url)).length)];
  const fixed = template.filter((segment) => !segment.includes("{")).length;
  const isExact = baseLengths.includes(segmentsOf(path).length - template.length);
  return { isExact, fixed, length: fixed > 0 ? template.length : 0 };
}

/**
 * A path that is exactly a server's base and a template wins, fixed segments before parameters. Failing that the base
 * is unknown, and a template with a fixed segment may match the path's end.
 */
export function operationFor(
  request: { method: string; url: string },
  operations: readonly Operation[],
): Operation | undefined {
  const path = pathOf(request.url);
  const fits = operations
    .filter((operation) => operation.method === request.method.toUpperCase() && matchPath(operation.path, path))
    .map((operation) => ({ operation, ...fitOf(operation, path) }))
    .filter(({ isExact, fixed }) => isExact || fixed > 0);
  fits.sort((a, b) => Number(b.isExact) - Number(a.isExact) || b.fixed - a.fixed || b.length - a.length);
  return fits.at(0)?.operation;
}
