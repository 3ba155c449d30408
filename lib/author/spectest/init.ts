/** Starts a suite and its log. */
import { problem } from "../../core/diagnostic.ts";
import { kindOf } from "../../core/files.ts";
import { displayPath } from "../../core/path.ts";
import { compareText } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { toYaml } from "../../core/yaml/write.ts";
import { suiteHash, tidied } from "../../suites/spectest/hash.ts";
import type { Scenario, Suite } from "../../suites/spectest/format.ts";
import { catalogFor, entriesOf, type Entry, loadApis } from "./catalog.ts";
import { faultsOf } from "./checks.ts";
import { credentialSeed, type GenerateSettings, pathsIn, readRequirements, requireModelFor, timeNow } from "./files.ts";
import { writeBoth } from "./files.ts";
import { checkedProposal } from "./proposals.ts";
import { draftScenarios, FRESH_NAMES } from "./scenarios.ts";
import { suiteText } from "./text.ts";

export interface Started {
  suite: Suite;
  credentials: string[];
  gaps: string[];
}

/** Keeps the scenarios that pass the checks, and says why of the others. */
export async function soundScenarios(
  scenarios: readonly Scenario[],
  suite: Suite,
  entries: ReadonlyMap<string, Entry>,
  gaps: string[],
): Promise<Scenario[]> {
  const sound: Scenario[] = [];
  for (const scenario of scenarios) {
    const [fault] = await faultsOf(scenario, suite, entries);
    if (fault) gaps.push(fault);
    else sound.push(scenario);
  }
  return sound;
}

/** With `force` it replaces a suite that is there. */
export async function initSuite(settings: GenerateSettings, force: boolean): Promise<Started> {
  for (const path of settings.dryRun || force ? [] : Object.values(pathsIn(settings.output))) {
    if (!kindOf(path)) continue;
    throw problem("file-exists", `${displayPath(path)} already exists`, {
      advice: "keep its edits with --mode update, or replace it with --force",
    });
  }
  const apis = loadApis(settings.apis);
  const entries = entriesOf(apis);
  const requirements = readRequirements(settings);
  const { scenarios, credentials, gaps } = draftScenarios(apis);
  const catalog = catalogFor(entries);
  const suite: Suite = {
    version: "1",
    input: requirements.text ? "both" : "openapi",
    servers: apis.map(({ alias }) => alias),
    apis: Object.keys(catalog),
    analysis: undefined,
    seed: credentialSeed(credentials),
    setup: { [FRESH_NAMES.name]: FRESH_NAMES.setup },
    scenarios: [],
  };
  suite.scenarios = await soundScenarios(scenarios, suite, entries, gaps);
  if (requirements.text) {
    const brief = { requirements: requirements.text, suite, entries, outdated: [] };
    const proposal = await checkedProposal(brief, requireModelFor(settings));
    suite.analysis = tidied(proposal.analysis ?? "") || undefined;
    suite.scenarios.push(...proposal.scenarios);
  }
  if (suite.scenarios.length === 0) {
    throw problem("no-resources", "found nothing that a scenario could test", {
      advice: gaps.slice(0, 10).join("\n") || undefined,
    });
  }
  suite.scenarios.sort((a, b) => compareText(a.id, b.id));
  const base = {
    at: timeNow(),
    by: "ai",
    spectest: `aat ${VERSION}`,
    requirements_hash: requirements.hash,
    api_catalog: catalog,
    after_hash: suiteHash(suite),
  };
  if (!settings.dryRun) writeBoth(settings.output, suiteText(suite), toYaml({ base }));
  return { suite, credentials, gaps };
}
