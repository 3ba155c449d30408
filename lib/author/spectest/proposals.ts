/** Asks for scenarios that rules cannot write, and lets none through that fails a check. */
import { riskOf } from "../../contract/resources/risk.ts";
import { collecting, type Diagnostic, problem } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import { decode, type Infer, listOf, optional, record, required, text } from "../../core/shape/mod.ts";
import { readSuite, type Scenario, scenarioShape, type Suite } from "../../suites/spectest/format.ts";
import { type Entry, keyOfCall } from "./catalog.ts";
import { faultsOf } from "./checks.ts";

/** What a model is asked. */
export interface Brief {
  requirements?: string;
  /** The suite so far. */
  suite: Suite;
  entries: ReadonlyMap<string, Entry>;
  /** The scenarios that no longer fit their operations, to be rewritten under the same ids. */
  outdated: readonly Scenario[];
}

/**
 * Gives a model's answer. `review` says what is wrong with one, so that the model can try again. It lives on a higher
 * floor, so the command hands it in.
 */
export type Propose = (
  brief: Brief,
  review: (answer: JsonObject | undefined) => Promise<string[]>,
) => Promise<JsonObject | undefined>;

const proposal = record("answer", {
  analysis: optional(text, "Notes on the API."),
  scenarios: required(listOf(scenarioShape), "New and rewritten scenarios."),
});

export type Proposal = Infer<typeof proposal>;

function read(answer: JsonObject | undefined, problems: Diagnostic[]): Proposal | undefined {
  return answer && collecting(problems, () => decode(proposal, { path: "the answer", text: JSON.stringify(answer) }));
}

async function faultsIn(answer: JsonObject | undefined, { suite, entries, outdated }: Brief): Promise<string[]> {
  if (!answer) return ["the answer holds no JSON object"];
  const problems: Diagnostic[] = [];
  const { scenarios } = read(answer, problems) ?? {};
  if (!scenarios) return problems.map(({ message }) => message);
  const kept = suite.scenarios.filter((one) => !outdated.includes(one));
  const faults = outdated.filter(({ id }) => !scenarios.some((one) => one.id === id)).map(({ id }) =>
    `${id} was not rewritten`
  );
  const names = new Set(kept.map(({ name }) => name));
  for (const scenario of scenarios) {
    const { id, name, steps, locked, skip } = scenario;
    if (names.has(name)) faults.push(`${id}: another scenario has the name "${name}"`);
    names.add(name);
    if (locked || skip !== undefined) faults.push(`${id}: only a user may lock or skip a scenario`);
    const risks = steps.flatMap(({ call }) => {
      const entry = entries.get(keyOfCall(call, entries.keys(), suite.servers[0]) ?? "");
      return entry && riskOf(entry.operation) || [];
    });
    faults.push(
      ...risks.map((risk) => `${id}: it calls an operation that is left out, since ${risk}`),
      ...await faultsOf(scenario, suite, entries),
    );
  }
  // The suite's own reader finds repeated and malformed ids, and scenarios with no steps.
  const whole = JSON.stringify({ ...suite, scenarios: [...kept, ...scenarios] });
  if (kept.length + scenarios.length > 0) collecting(problems, () => readSuite({ path: "the suite", text: whole }));
  return [...problems.map(({ message }) => message), ...faults];
}

const MOST_FAULTS_SHOWN = 10;

/** Throws unless the model's last answer passes every check. */
export async function checkedProposal(brief: Brief, propose: Propose): Promise<Proposal> {
  const answer = await propose(brief, (one) => faultsIn(one, brief));
  const faults = await faultsIn(answer, brief);
  const found = faults.length === 0 ? read(answer, []) : undefined;
  if (found) return found;
  const shown = faults.slice(0, MOST_FAULTS_SHOWN).map((fault) => `\n  ${fault}`).join("");
  throw problem("bad-proposal", `the model's scenarios do not pass the checks, so nothing was written:${shown}`, {
    kind: "runtime",
  });
}
