/** The traces that `aat prompt` leaves: a `trace-…` folder each, holding `plan-trace.json`. */
import { TRACE_FILE } from "../../assist/draft/trace.ts";
import { messageOf } from "../../core/diagnostic.ts";
import { containedFile, listFolder } from "../../core/files.ts";
import { isObject, type JsonObject, parseJson } from "../../core/json.ts";
import { isPlainName } from "../../core/path.ts";
import { readingStored } from "../../run/archive/read.ts";
import { notFound } from "./shelf.ts";

function fileOf(folder: string, id: string): string | undefined {
  return id.startsWith("trace-") && isPlainName(id) ? containedFile(folder, `${id}/${TRACE_FILE}`) : undefined;
}

export function readTrace(folder: string | undefined, id: string): JsonObject {
  const file = folder && fileOf(folder, id);
  if (!file) throw notFound(`trace "${id}"`);
  return readingStored(file, () => {
    const trace = parseJson(Deno.readTextFileSync(file));
    if (!isObject(trace)) throw new Error("it is not an object");
    return { ...trace, calls: Array.isArray(trace.calls) ? trace.calls.filter(isObject) : [] };
  });
}

/** Newest first. */
export function listTraces(folder: string | undefined): { id: string }[] {
  return (folder ? listFolder(folder) : []).filter(({ name }) => fileOf(folder!, name)).reverse().map(
    ({ name: id }) => {
      const row = {
        id,
        title: id,
        timestamp: Deno.statSync(fileOf(folder!, id)!).mtime?.toISOString(),
        inputTokens: 0,
        outputTokens: 0,
      };
      try {
        const { prompt, calls, error } = readTrace(folder, id);
        const sums = ["durationMs", "inputTokens", "outputTokens"]
          .map((key) => [key, (calls as JsonObject[]).reduce((sum, call) => sum + (Number(call[key]) || 0), 0)]);
        return {
          ...row,
          ...Object.fromEntries(sums),
          title: typeof prompt === "string" ? prompt : id,
          error: typeof error === "string" ? error : undefined,
        };
      } catch (thrown) {
        return { ...row, error: messageOf(thrown) };
      }
    },
  );
}
