/** The traces that `aat prompt` leaves: a `trace-…` folder each, holding `plan-trace.json`. */
import { TRACE_FILE } from "../../assist/draft/trace.ts";
import { messageOf } from "../../core/diagnostic.ts";
import { containedFile, listFolder, modifiedAt } from "../../core/files.ts";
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

/** What the list of traces says of one. */
function describeTrace(folder: string, id: string): object {
  try {
    const { prompt, calls, error } = readTrace(folder, id);
    const sumOf = (key: string): number =>
      (calls as JsonObject[]).reduce((sum, call) => sum + (Number(call[key]) || 0), 0);
    return {
      title: typeof prompt === "string" ? prompt : id,
      durationMs: sumOf("durationMs"),
      inputTokens: sumOf("inputTokens"),
      outputTokens: sumOf("outputTokens"),
      error: typeof error === "string" ? error : undefined,
    };
  } catch (thrown) {
    return { title: id, inputTokens: 0, outputTokens: 0, error: messageOf(thrown) };
  }
}

/** Newest first. */
export function listTraces(folder: string | undefined): { id: string; timestamp: string }[] {
  if (!folder) return [];
  return listFolder(folder).reverse().flatMap(({ name: id }) => {
    const file = fileOf(folder, id);
    return file ? [{ id, timestamp: new Date(modifiedAt(file)).toISOString(), ...describeTrace(folder, id) }] : [];
  });
}
