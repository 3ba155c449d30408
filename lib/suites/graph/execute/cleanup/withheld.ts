/** Keeps credentials out of a journal: each is replaced by a mark, which names its environment variable if it has one. */
import { type Json, type JsonObject, own } from "../../../../core/json.ts";
import { REDACTED, type Secrets } from "../../../../core/secrets.ts";
import { isSensitiveName, isSensitiveSetting } from "../../../../core/sensitive/names.ts";
import { usesIn } from "../../language/pattern.ts";
import type { GraphNode } from "../../project/graph.ts";
import type { Project } from "../../project/project.ts";

const MARK = /^\[REDACTED(?: env:(.+))?\]$/;

/** The inputs of some nodes that are credentials, by their name or by the header that they go into. */
export function credentialInputs({ templates }: Project, nodes: readonly GraphNode[]): Set<string> {
  return new Set(nodes.flatMap(({ adapter, inputs }) => {
    const { headers, metadata } = templates.get(adapter)?.request ?? {};
    const sensitive = Object.entries(headers ?? metadata ?? {}).filter(([name]) => isSensitiveSetting(name));
    // A sessionId or a tokenName is what a cleanup removes, not what lets it in.
    const named = inputs.filter(({ name }) => isSensitiveName(name) && !/(?:id|name|url)$/i.test(name));
    return [...sensitive.flatMap(([, { pattern }]) => usesIn(pattern)), ...named].map(({ name }) => name);
  }));
}

export function withhold(name: string, value: Json, secrets: Secrets, credentials: ReadonlySet<string>): Json {
  const text = JSON.stringify(value);
  // An id is what the cleanup removes, even if its name makes it a secret elsewhere, as `sessionId` does.
  const isResourceId = /id$/i.test(name) && isSensitiveName(name);
  if (!credentials.has(name) && (isResourceId || secrets.hide(text) === text)) return value;
  const [variable] = Object.entries(Deno.env.toObject()).find(([, held]) => held && held === value) ?? [];
  return variable ? `[REDACTED env:${variable}]` : REDACTED;
}

export function isWithheld(value: Json): boolean {
  return typeof value === "string" && MARK.test(value);
}

/** Fills in what was withheld, from `given` or the environment. What neither has keeps its mark. */
export function restore(values: JsonObject, given: Readonly<Record<string, string>>, secrets: Secrets): JsonObject {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => {
      if (!isWithheld(value)) return [name, value];
      const variable = MARK.exec(value as string)![1];
      const found = own(given, name) ?? (variable && Deno.env.get(variable));
      secrets.add(found);
      return [name, found || value];
    }),
  );
}
