/** `snapshot`: compares a response's body with a file that is kept beside the plan. */
import { jsonEquals } from "../../../core/decimal.ts";
import { kindOf, readSource, writeAtomically, YAML_NAME } from "../../../core/files.ts";
import { isObject, type Json, tryParseJson } from "../../../core/json.ts";
import { displayPath, isAbsolute, join } from "../../../core/path.ts";
import { differences } from "../../../expr/difference.ts";
import { memberOf } from "../../../expr/evaluate.ts";
import { valueText } from "../../../expr/values.ts";
import type { Check } from "../../../run/record.ts";
import type { Response } from "../../../transport/message.ts";
import type { Plan } from "../compose/plan.ts";
import type { Snapshot } from "../format/step.ts";
import { SNAPSHOTS } from "../project/plans.ts";
import type { Flow } from "./flow.ts";

/** A shorter value is masked only where it is a whole field, and that field is named like an id or like the value. */
const SHORTEST_MASKED = 6;

function snapshotPath(stepId: string, root: Plan): string {
  const name = [stepId, root.row?.name ?? "", ...root.layers].filter(Boolean).join("--");
  const file = name.replace(/[^\p{L}\p{N}_.-]/gu, (character) => `~${character.codePointAt(0)?.toString(16)}`);
  return join(root.file.replace(YAML_NAME, "") + SNAPSHOTS, `${file}.json`);
}

/** Puts `<ignored>` at a path such as `items.*.seenAt`, `body.items[*].seenAt` or `items.#.seenAt`. */
function ignoring(value: Json, [key, ...rest]: readonly string[]): Json {
  if (key === undefined) return "<ignored>";
  const changed = (
    name: string,
    item: Json,
  ): Json => (["*", "#", "", name].includes(key) ? ignoring(item, rest) : item);
  if (Array.isArray(value)) return value.map((item, index) => changed(String(index), item));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, changed(name, item)]));
}

function keysOfPath(path: string, body: Json): string[] {
  const keys = path.replace(/^\$\.?/, "").replace(/\[["']?(.*?)["']?\]/g, ".$1").replace(/^\./, "").split(".");
  return keys[0] === "body" && memberOf(body, "body") === undefined ? keys.slice(1) : keys;
}

/** Masks the values that differ from run to run. `kept` is the snapshot's value here, which may stand as it is. */
function masked(value: Json, name: string, kept: Json | undefined, volatile: ReadonlyMap<string, string>): Json {
  const keptAt = (
    key: string | number,
  ): Json | undefined => (kept === undefined ? undefined : memberOf(kept, key) as Json | undefined);
  if (Array.isArray(value)) return value.map((item, index) => masked(item, name, keptAt(index), volatile));
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, masked(item, key, keptAt(key), volatile)]),
    );
  }
  if (kept !== undefined && jsonEquals(kept, value)) return value;
  let text = valueText(value);
  const mask = volatile.get(text);
  if (mask && (text.length >= SHORTEST_MASKED || /ids?$/i.test(name) || mask === `<${name}>`)) return mask;
  if (typeof value !== "string") return value;
  for (const [part, partMask] of volatile) {
    if (part.length >= SHORTEST_MASKED) text = text.replaceAll(part, partMask);
    else if (/^\w+$/.test(part)) text = text.replace(new RegExp(`(?<=/)${part}(?=$|[/?])`, "g"), partMask);
  }
  return text;
}

export function judgeSnapshot(flow: Flow, { ignore = [] }: Snapshot, stepId: string, { body }: Response): Check {
  let root = flow;
  while (root.use?.parent) root = root.use.parent.flow;
  const failed = (message: string): Check => ({ type: "snapshot", passed: false, message });
  if (!isAbsolute(root.plan.file)) return failed("a plan that is not a file has no place for its snapshots");
  const path = snapshotPath(stepId, root.plan);
  const whole = body?.json === undefined
    ? body?.isText === false ? body.bytes.toBase64() : body?.text ?? ""
    : body.json;
  const shown = ignore.reduce((value, one) => ignoring(value, keysOfPath(one, whole)), flow.run.redactor.data(whole));
  const volatile = flow.shared.volatile ?? new Map();
  if (flow.surroundings.updateSnapshots) {
    writeAtomically(path, `${JSON.stringify(masked(shown, "", undefined, volatile), null, 2)}\n`);
    return { type: "snapshot", passed: true, message: `wrote ${displayPath(path)}` };
  }
  if (!kindOf(path)) return failed(`${displayPath(path)} does not exist; write it with --update-snapshots`);
  const kept = tryParseJson(readSource(path).text);
  if (kept === undefined) return failed(`${displayPath(path)} is not JSON; write it again with --update-snapshots`);
  const lines = differences(kept, masked(shown, "", kept, volatile));
  if (lines.length === 0) return { type: "snapshot", passed: true, message: `the body matches ${displayPath(path)}` };
  return failed([`the body differs from ${displayPath(path)}`, ...lines].join("\n  "));
}
