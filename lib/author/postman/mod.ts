/** A project from a Postman collection: a plan for each folder, with its scripts translated. */
import { camelCase, wordsOf } from "../../contract/resources/words.ts";
import { dirname, join, relative, resolve } from "../../core/path.ts";
import { counted, listedUpTo } from "../../core/text.ts";
import type { ProjectDraft } from "../draft/model.ts";
import { Credentials, isCredential } from "../inline/credentials.ts";
import { inlineDraft, unlessEmpty } from "../inline/project.ts";
import { Names } from "../inline/text.ts";
import { type Collection, textIn } from "./collection.ts";
import { environmentAuth, environmentsOf } from "./environment.ts";
import { type PostmanFiles, readPostmanFiles } from "./files.ts";
import { RequestWriter, type Shared } from "./request.ts";
import { type Findings, StepWriter } from "./step.ts";
import { FolderPlan, Variables } from "./variables.ts";

export interface PostmanOptions {
  server?: string;
  /** The project's folder. */
  project: string;
}

/** What a first reading of the whole collection shows, and the second needs from the start. */
interface Survey {
  base?: string;
  /** The first and the last of the folders that must run as one plan. */
  linked?: { first: number; last: number };
  credentials: Credentials;
}

/** A request that may leave a cookie which later folders need. */
const SETS_COOKIE = /log[-_]?in|sign[-_]?in|session|cookie/i;

function scriptsOf({ folders }: Collection): string[] {
  return folders.flatMap(({ items }) => items).flatMap(({ scripts }) => [...scripts.prerequest, ...scripts.test]);
}

/** Translates the whole collection once. */
function translate(files: PostmanFiles, { server, project }: PostmanOptions, source: string, survey: Survey) {
  const { collection } = files;
  const { base, linked, credentials } = survey;
  const variables = new Variables(files, credentials);
  const pathFromPlan = (path: string): string => relative(join(project, "plans"), resolve(dirname(source), path));
  const shared: Shared = { variables, credentials, base, server, pathFromPlan };
  const setByScripts = new Set(
    scriptsOf(collection).flatMap((script) =>
      [...script.matchAll(/\.set\w*\(\s*["'`]([^"'`]+)/g)].map(([, name]) => name)
    ),
  );
  const auth = collection.auth &&
    environmentAuth(collection.auth, new RequestWriter(shared, new FolderPlan("", false)), setByScripts);
  if (auth) shared.environmentAuth = collection.auth;
  const findings: Findings = { schemas: new Map(), gaps: [], tests: { translated: 0, lost: 0 } };
  const ids = new Names();
  const requests: RequestWriter[] = [];
  const plans = collection.folders.map(({ name, items }, index) => {
    const plan = new FolderPlan(
      ids.claim(camelCase(name), "folder"),
      linked !== undefined && index >= linked.first && index <= linked.last,
    );
    for (const item of items) {
      const writer = new StepWriter(shared, plan, findings);
      plan.steps.push(writer.write(item));
      requests.push(writer.request);
    }
    return plan;
  });
  const byBase = Map.groupBy(requests.filter((request) => request.base), (request) => request.base);
  const [usual] = [...byBase.values()].sort((a, b) => b.length - a.length).at(0) ?? [];
  return { shared, auth, findings, plans, usual, otherBases: [...byBase.keys()].filter((one) => one !== usual.base) };
}

/** The folders that pass values or cookies on, and those between them, since their order matters. */
function linkedRange({ folders }: Collection, isLinked: readonly boolean[]): Survey["linked"] {
  const firstLogin = folders.findIndex(({ items }) => items.some(({ url }) => SETS_COOKIE.test(url)));
  const marks = isLinked.map((linked, index) => linked || (firstLogin >= 0 && index >= firstLogin));
  const first = marks.indexOf(true);
  const last = marks.lastIndexOf(true);
  return first < last ? { first, last } : undefined;
}

/** Rows that hold a credential stay where they are. */
function rowsFile({ files: { data }, rows }: Variables, project: string): { each?: string; content?: object } {
  if (!data || !rows) return {};
  const hasCredential = rows.some((row) =>
    Object.entries(row).some(([name, value]) => isCredential({ place: "query", name }, textIn(value)))
  );
  return hasCredential
    ? { each: relative(join(project, "plans"), data.path) }
    : { each: "../data/rows.yaml", content: rows };
}

/** By their path in the project. Plans are numbered, since a batch goes by their names. */
function planFiles(plans: readonly FolderPlan[], title: string, each: string | undefined): Map<string, unknown> {
  const files = new Map<string, unknown>();
  const fileName = (name: string): string => wordsOf(name).join("-").slice(0, 60) || "collection";
  const uses: object[] = [];
  for (const [index, { id, isPart, params, outputs, vars, steps }] of plans.entries()) {
    const number = plans.length > 1
      ? `${String(index + 1).padStart(Math.max(2, String(plans.length).length), "0")}-`
      : "";
    if (!isPart) {
      files.set(`plans/${number}${fileName(id)}.yaml`, { each, vars: unlessEmpty(vars), steps });
      continue;
    }
    const path = `folders/${number}${fileName(id)}.yaml`;
    const required = unlessEmpty(params.keys().map((name) => [name, null] as const));
    files.set(path, { params: required, outputs: unlessEmpty(outputs), vars: unlessEmpty(vars), steps });
    if (uses.length === 0) files.set(`plans/${number}${fileName(title)}.yaml`, { each, steps: uses });
    uses.push({ id, use: `../${path}`, values: unlessEmpty(params) });
  }
  return files;
}

export function draftFromPostman(paths: readonly string[], options: PostmanOptions): ProjectDraft {
  const files = readPostmanFiles(paths);
  const credentials = new Credentials();
  const first = translate(files, options, paths[0], { credentials });
  const linked = linkedRange(files.collection, first.plans.map((plan) => first.shared.variables.linked.has(plan)));
  const { shared, auth, findings, plans, usual, otherBases } = translate(files, options, paths[0], {
    credentials,
    linked,
    base: first.usual?.base,
  });
  const { variables } = shared;
  const rows = rowsFile(variables, options.project);
  const written = new Map([...planFiles(plans, files.collection.name, rows.each), ...findings.schemas]);
  if (rows.content) written.set("data/rows.yaml", rows.content);

  const { translated, lost } = findings.tests;
  const notes = [...files.notes, `Translated ${translated} of ${counted(translated + lost, "test")}`];
  if (linked) notes.push("The folders that share variables or cookies are in folders/, and one plan uses them in turn");
  if (rows.each && !rows.content) notes.push("The data file holds credentials, so the plans read it where it is");
  const warnings: string[] = [];
  if (!usual && !options.server) warnings.push("no file says where the API is; set apiBaseUrl in env.yaml");
  if (options.server && otherBases.length > 0) warnings.push(`--server also replaces ${listedUpTo(otherBases, 3)}`);
  if (variables.unset.size > 0) {
    warnings.push(
      `nothing sets ${
        listedUpTo([...variables.unset], 10)
      }, so the braces are sent as Postman sends them; set the vars in env.yaml`,
    );
  }
  const environments = environmentsOf(shared, usual?.baseVariable, auth);
  return inlineDraft({
    title: files.collection.name,
    plans: written,
    environments,
    credentials,
    warnings,
    gaps: findings.gaps,
    notes,
  });
}
