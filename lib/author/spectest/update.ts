/** Brings a suite up to date with its descriptions and requirements. What a user wrote or edited is never rewritten. */
import { claim } from "../../contract/resources/words.ts";
import { error, problem, throwErrors } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { type Json, type JsonObject, parseJson } from "../../core/json.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { toYaml } from "../../core/yaml/write.ts";
import { scenarioText, suiteHash } from "../../suites/spectest/hash.ts";
import { type Catalog, catalogOf, type Change, latestHash, type Log, readLog } from "../../suites/spectest/log.ts";
import { requirementsHashOf, type Update } from "../../suites/spectest/log.ts";
import { seedOf } from "../../suites/spectest/setups.ts";
import { readSuite, type Scenario, skipReasonOf, type Suite } from "../../suites/spectest/format.ts";
import { catalogFor, type Difference, differenceOf, entriesOf, loadApis } from "./catalog.ts";
import { faultsOf } from "./checks.ts";
import { credentialSeed, type GenerateSettings, pathsIn, readRequirements, requireModelFor, timeNow } from "./files.ts";
import { writeBoth } from "./files.ts";
import { type Impact, Usage } from "./impact.ts";
import { soundScenarios } from "./init.ts";
import { checkedProposal } from "./proposals.ts";
import { draftScenarios, FRESH_NAMES } from "./scenarios.ts";
import { SuiteEditor } from "./text.ts";

export interface Updated {
  diff: Difference & { requirements_changed: boolean };
  impact: Impact;
  /** A sentence for each thing that is done, or in a dry run would be. */
  actions: string[];
  suiteChanged: boolean;
  /** The number of the log's latest update afterwards. */
  updateNumber: number;
  usedModel: boolean;
}

const REMOVED = /^spectest: API .* removed$/;

/** One update while it is worked out. */
class Revision {
  readonly actions: string[] = [];
  readonly changes: Change[] = [];
  readonly created: Scenario[] = [];
  /** The suite as it will be. */
  readonly suite: Suite;
  #rewritten = new Map<string, Scenario>();

  constructor(readonly before: Suite, readonly editor: SuiteEditor) {
    this.suite = { ...before, scenarios: [...before.scenarios] };
  }

  change(old: Scenario, next: Scenario, reason: string): void {
    if (scenarioText(old) === scenarioText(next)) return;
    this.suite.scenarios[this.suite.scenarios.findIndex(({ id }) => id === old.id)] = next;
    this.#rewritten.set(old.id, next);
    this.changes.push({ target: "scenario", id: old.id, reason, before: plainJson(old), after: plainJson(next) });
    this.actions.push(`${old.id}: ${reason}`);
  }

  add(scenario: Scenario): void {
    this.suite.scenarios.push(scenario);
    this.created.push(scenario);
    this.actions.push(`${scenario.id}: added`);
  }

  text(): string {
    for (const scenario of this.#rewritten.values()) {
      if (this.editor.isUntouched(scenario.id)) this.editor.replaceScenario(scenario);
      else this.editor.setSkip(scenario.id, scenario.skip);
    }
    this.editor.addScenarios(this.created);
    return this.editor.text(this.suite);
  }
}

function plainJson(value: object): Json {
  return parseJson(JSON.stringify(value));
}

/** What generated scenarios need and the suite lacks: the credentials' variables, and the setup of fresh names. */
function addFoundations({ suite, editor }: Revision, credentials: readonly string[]): JsonObject {
  const added: JsonObject = {};
  const known = seedOf(suite);
  const [lacking] = Object.values(credentialSeed(credentials.filter((name) => !known.has(name))) ?? {});
  if (lacking) {
    const group = { [claim(new Set(Object.keys(suite.seed ?? {})), "credentials")]: lacking };
    editor.addEntries("seed", group);
    suite.seed = { ...suite.seed, ...group };
    added.seed = plainJson(group);
  }
  if (!suite.setup?.[FRESH_NAMES.name]) {
    const setup = { [FRESH_NAMES.name]: FRESH_NAMES.setup };
    editor.addEntries("setup", setup);
    suite.setup = { ...suite.setup, ...setup };
    added.setup = plainJson(setup);
  }
  return added;
}

function requireUnlocked({ scenarios }: Suite, impact: Impact): void {
  const locked = scenarios.filter(({ id, locked }) => locked && impact.scenarios.includes(id));
  throwErrors(
    locked.map((one) =>
      error(
        "locked",
        `the change affects ${one.id}, which is locked`,
        spanOf(one, "locked"),
        "unlock it for the update",
      )
    ),
  );
}

/** Edits by hand get an entry of their own. The log cannot tell what they were, so any scenario may be affected. */
function entryForEdits(suite: Suite, log: Log): Omit<Update, "n">[] {
  const hash = suiteHash(suite);
  if (hash === latestHash(log)) return [];
  return [{
    at: timeNow(),
    by: "user",
    note: "edited by hand",
    impact: { scenarios: suite.scenarios.map(({ id }) => id) },
    after_hash: hash,
  }];
}

export async function updateSuite(settings: GenerateSettings): Promise<Updated> {
  const paths = pathsIn(settings.output);
  const source = readSource(paths.suite);
  const before = readSuite(source);
  const log = readLog(paths.log);
  const apis = loadApis(settings.apis);
  const entries = entriesOf(apis);
  const requirements = readRequirements(settings);
  const oldCatalog = catalogOf(log);
  const catalog = catalogFor(entries);
  const difference = differenceOf(oldCatalog, catalog, apis.map(({ alias }) => alias));
  const { added, changed, removed, restored } = difference;
  const hasNewRequirements = requirements.hash !== undefined && requirements.hash !== requirementsHashOf(log);
  const patch: Catalog = Object.fromEntries([
    ...[...added, ...changed, ...restored].map((key) => [key, catalog[key]]),
    ...removed.map((key) => [key, { ...oldCatalog[key], status: "removed" }]),
  ]);
  const merged = { ...oldCatalog, ...patch };
  const usage = new Usage(before, Object.keys(merged));
  const impact = usage.impactOf([...changed, ...removed, ...restored]);
  requireUnlocked(before, impact);

  const revision = new Revision(before, new SuiteEditor(source));
  const { suite, editor, actions } = revision;
  const drafted = draftScenarios(apis);
  const isNew = ({ id, name, steps }: Scenario): boolean =>
    !before.scenarios.some((one) => one.id === id || one.name === name) &&
    usage.keysOf(steps).some((key) => added.includes(key));
  const wanted = drafted.scenarios.filter((one) => isNew(one) || impact.scenarios.includes(one.id));
  const foundations = wanted.length > 0 ? addFoundations(revision, drafted.credentials) : {};
  const fresh = new Map((await soundScenarios(wanted, suite, entries, [])).map((one) => [one.id, one]));
  const goneKeys = Object.keys(merged).filter((key) => merged[key].status === "removed");
  const outdated: Scenario[] = [];
  for (const old of before.scenarios.filter(({ id }) => impact.scenarios.includes(id))) {
    const redrafted = editor.isUntouched(old.id) ? fresh.get(old.id) : undefined;
    const gone = goneKeys.find((key) => usage.impactOf([key]).scenarios.includes(old.id));
    const isUsersSkip = skipReasonOf(old) !== undefined && !REMOVED.test(old.skip ?? "");
    if (redrafted) revision.change(old, redrafted, "written again from the description");
    else if (gone && !isUsersSkip) {
      revision.change(old, { ...old, skip: `spectest: API ${gone} removed` }, `skipped, since ${gone} was removed`);
    } else if (!isUsersSkip) {
      const [fault] = await faultsOf(old, suite, entries);
      if (fault && editor.isUntouched(old.id) && settings.propose) outdated.push(old);
      else if (fault) actions.push(`left as it is, though it no longer fits: ${fault}`);
      if (!outdated.includes(old) && REMOVED.test(old.skip ?? "")) {
        revision.change(old, { ...old, skip: undefined }, "no longer skipped");
      }
    }
  }
  for (const scenario of fresh.values()) if (isNew(scenario)) revision.add(scenario);

  const needsModel = hasNewRequirements || outdated.length > 0;
  if (needsModel && settings.dryRun) {
    actions.push(
      `a model is asked to ${hasNewRequirements ? "cover the new requirements" : "rewrite what no longer fits"}`,
    );
  } else if (needsModel) {
    const brief = { requirements: hasNewRequirements ? requirements.text : undefined, suite, entries, outdated };
    for (const scenario of (await checkedProposal(brief, requireModelFor(settings))).scenarios) {
      const old = outdated.find(({ id }) => id === scenario.id);
      if (old) revision.change(old, scenario, "rewritten by the model");
      else revision.add(scenario);
    }
  }

  const servers = [...new Set([...before.servers, ...apis.map(({ alias }) => alias)])];
  if (servers.length > before.servers.length) editor.set("servers", servers);
  if (added.length + removed.length + restored.length > 0) {
    editor.set(
      "apis",
      Object.keys(merged).filter((key) => !goneKeys.includes(key)).sort(),
    );
  }
  if (hasNewRequirements && before.input === "openapi") editor.set("input", "both");
  const text = revision.text();
  const updates = entryForEdits(before, log);
  if (updates.length > 0) actions.unshift("your edits are recorded in the log");
  if (Object.keys(patch).length > 0 || hasNewRequirements) {
    const create = { ...foundations, ...revision.created.length > 0 && { scenarios: plainJson(revision.created) } };
    const hashes = { before_hash: requirementsHashOf(log) ?? "", after_hash: requirements.hash ?? "" };
    const trigger = { openapi: difference, requirements: hasNewRequirements ? hashes : undefined };
    updates.push({
      at: timeNow(),
      by: "ai",
      trigger,
      catalog_patch: patch,
      impact,
      create,
      change: revision.changes,
      after_hash: suiteHash(suite),
    });
  }
  const earlier = log.update ?? [];
  const update = [...earlier, ...updates.map((one, index) => ({ n: earlier.length + index + 1, ...one }))];
  if (!settings.dryRun && updates.length > 0) {
    // A model takes a while, in which the user may have saved the file.
    if (readSource(paths.suite).text !== source.text) {
      throw problem("integrity-conflict", "the suite was edited during the update; run it again");
    }
    writeBoth(settings.output, text, toYaml({ ...log, version: log.version && 1, update }));
  }
  const diff = { ...difference, requirements_changed: hasNewRequirements };
  return {
    diff,
    impact,
    actions,
    suiteChanged: text !== source.text,
    updateNumber: update.length,
    usedModel: needsModel && !settings.dryRun,
  };
}
