/** Keeps credentials out of a journal: each is replaced by a mark, which names its environment variable if it has one. */
import { isObject, type Json, type JsonObject, mapStrings, own } from "../../../../core/json.ts";
import { REDACTED, type Secrets } from "../../../../core/secrets.ts";
import { isSensitiveName, isSensitiveSetting } from "../../../../core/sensitive/names.ts";
import { mapValues } from "../../../../core/shape/mod.ts";
import { inputUses } from "../../../../expr/template.ts";
import { valueText } from "../../../../expr/values.ts";
import type { InlineRequest } from "../../format/inline.ts";
import type { BoundNode } from "../../project/bound.ts";
import { namesOf } from "../../project/graph.ts";

const MARK = /^\[REDACTED(?: env:(.+))?\]$/;

/** The inputs of some nodes that are credentials, by their name or by the header that they go into. */
export function journalCredentials(nodes: readonly BoundNode[]): Set<string> {
  return new Set(nodes.flatMap(({ template: { request: { headers, metadata } }, inputs }) => {
    const sensitive = Object.entries(headers ?? metadata ?? {}).filter(([name]) => isSensitiveSetting(name));
    // A sessionId or a tokenName is what a cleanup removes, not what lets it in.
    const named = inputs.filter(({ name }) => isSensitiveName(name) && !/(?:id|name|url)$/i.test(name));
    return namesOf([...sensitive.flatMap(([, { parts }]) => inputUses(parts)), ...named]);
  }));
}

export function withheldMark(value: Json): string {
  const [variable] = Object.entries(Deno.env.toObject()).find(([, held]) => held && held === value) ?? [];
  return variable ? `[REDACTED env:${variable}]` : REDACTED;
}

/** A cleanup's request, less any credential that is written out in it. */
export function withholdRequest(request: InlineRequest, secrets: Secrets): InlineRequest {
  const hidden = mapValues(request, (part) => mapStrings(part, (text) => secrets.hide(text)));
  if (!isObject(request.headers)) return hidden;
  const isWrittenOut = (name: string, value: Json): boolean =>
    isSensitiveSetting(name) && !valueText(value).includes("{{");
  const headers = mapValues(request.headers, (value, name) => {
    return isWrittenOut(name, value) || secrets.occurIn(valueText(value)) ? withheldMark(value) : value;
  });
  return { ...hidden, headers };
}

export function withhold(name: string, value: Json, secrets: Secrets, credentials: ReadonlySet<string>): Json {
  const text = JSON.stringify(value);
  // An id is what the cleanup removes, even if its name makes it a secret elsewhere, as `sessionId` does.
  const isResourceId = /id$/i.test(name) && isSensitiveName(name);
  if (!credentials.has(name) && (isResourceId || secrets.hide(text) === text)) return value;
  return withheldMark(value);
}

export function isWithheld(value: Json): boolean {
  return typeof value === "string" && MARK.test(value);
}

/** Fills in what was withheld, from `given` or the environment. What neither has keeps its mark. */
export function restore(values: JsonObject, given: Readonly<Record<string, string>>, secrets: Secrets): JsonObject {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => {
      if (!isWithheld(value)) return [name, value];
      const variable = MARK.exec(valueText(value))?.[1];
      const found = own(given, name) ?? (variable && Deno.env.get(variable));
      secrets.add(found);
      return [name, found || value];
    }),
  );
}
