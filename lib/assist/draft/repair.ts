/** Turns a model's answers into the parts of a recipe, mending the slips that have only one reading. */
import { type Diagnostic, error, problem, throwErrors } from "../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject, own, tryParseJson } from "../../core/json.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Project } from "../../suites/graph/project/mod.ts";
import { offeredWorkflows, type Openings } from "./questions.ts";

/** Models write null, `""`, `[]` or `{}` for what they mean to leave out. */
function withoutBlanks(object: Json | undefined): JsonObject {
  const isBlank = (value: Json): boolean =>
    value === null || value === "" || ((isObject(value) || Array.isArray(value)) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(isObject(object) ? object : {}).filter(([, value]) => !isBlank(value)));
}

export function selectionFrom(answer: JsonObject, project: Project): JsonObject {
  const { workflow = null, description = null, choices, addons = [], layers = [] } = withoutBlanks(answer);
  if (workflow === null) {
    const why = typeof description === "string" ? `: ${description}` : "";
    throw problem("no-workflow", `the model found no workflow for this request${why}`);
  }
  const respelled = (known: string[]) => (name: Json): Json =>
    known.find((one) => one.toLowerCase() === String(name).trim().toLowerCase()) ?? name;
  const offered = offeredWorkflows(project).map(({ name }) => name);
  const named = (name: Json): Json => {
    const found = respelled(offered)(name);
    if (offered.includes(found as string)) return found;
    throw problem("unknown-workflow", `${JSON.stringify(name)} is not on offer${suggestion(String(name), offered)}`);
  };
  return withoutBlanks({
    workflow: named(workflow),
    description,
    choices: Object.fromEntries(Object.entries(withoutBlanks(choices)).map(([slot, option]) => [slot, named(option)])),
    addons: [...new Set([addons].flat().map(named))],
    layers: [...new Set([layers].flat().map(respelled([...project.layers.keys()])))],
  });
}

/** `"2"` for an integer becomes 2, and an enum's member gets its declared case. */
function typed(value: Json, type: string): Json {
  if (typeof value !== "string") return value;
  if (/^(?:integer|float|boolean)$/.test(type)) return tryParseJson(value) ?? value;
  const members = /^enum\[(.*)\]$/.exec(type)?.[1].split(",").map((member) => member.trim());
  return members?.find((member) => member.toLowerCase() === value.toLowerCase()) ?? value;
}

export function overridesFrom(answer: JsonObject, openings: Openings): JsonObject {
  const problems: Diagnostic[] = [];
  const section = (given: Json | undefined, known: string[], mend: (key: string, value: Json) => Json): JsonObject => {
    const flat = Object.entries(withoutBlanks(given)).flatMap(([key, value]): [string, Json][] =>
      isObject(value) && known.some((one) => one.startsWith(`${key}.`))
        ? Object.entries(withoutBlanks(value)).map(([name, inner]) => [`${key}.${name}`, inner])
        : [[key, value]]
    );
    return Object.fromEntries(flat.flatMap(([written, value]) => {
      const matches = known.includes(written) ? [written] : known.filter((one) => one.endsWith(`.${written}`));
      if (matches.length === 1) return [[matches[0], mend(matches[0], value)]];
      problems.push(error("bad-override", `"${written}" is not one of those listed${suggestion(written, known)}`));
      return [];
    }));
  };
  const overrides = withoutBlanks({
    values: section(
      own(answer, "values"),
      Object.keys(openings.inputs),
      (key, v) => typed(v, openings.inputs[key].type),
    ),
    selections: section(own(answer, "selections"), Object.keys(openings.selections), (_, one) => withoutBlanks(one)),
  });
  // A draft may run unread, so it must not be able to send the machine's variables to the API.
  if (/\{\{[^}]*\benv\b/.test(JSON.stringify(overrides))) {
    problems.push(error("bad-override", "a drafted value may not read environment variables"));
  }
  throwErrors(problems);
  return overrides;
}
