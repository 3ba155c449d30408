/** The fuzz flags of `run plan` and `run batch`. */
import { resolve } from "../../lib/core/path.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import {
  FINDINGS,
  FUZZ_MODES,
  FUZZ_SCOPES,
  type FuzzSettings,
  SHRINK_BUDGET,
} from "../../lib/suites/graph/project/mod.ts";
import { flag, type FlagValues, usageProblem } from "../frame/command.ts";

export const FUZZ_FLAGS = {
  fuzz: flag.commaList("STEPS", "fuzz these steps, by id or node"),
  "fuzz-mode": flag.commaList("MODES", "send only positive, negative or edge cases"),
  "fuzz-input": flag.commaList("INPUTS", "vary only these inputs, even if they are wired"),
  "fuzz-cases": flag.integer("send at most N cases per step, picked by the seed", 0),
  "fuzz-case": flag.commaList("IDS", "send only these cases"),
  "fuzz-pairs": flag.boolean("also send every pair of valid values of two inputs together"),
  "fuzz-scope": flag.choice(FUZZ_SCOPES, "how cases share the steps before them (default: reuse)"),
  "fuzz-fail": flag.commaList("FINDINGS", "the findings that fail the run"),
  "fuzz-shrink": flag.integer(
    `the most cases spent on simplifying one finding (default: ${SHRINK_BUDGET}; 0 for none)`,
    0,
  ),
  "fuzz-save": flag.text("DIR", "write a regression plan for each failing finding"),
  "fuzz-save-all": flag.boolean("with --fuzz-save, also for findings that only warn"),
  "no-fuzz": flag.boolean("ignore the plans' fuzz blocks"),
};

const SELECTORS = ["fuzz-mode", "fuzz-input", "fuzz-cases", "fuzz-case", "fuzz-pairs"] as const;

function among<T extends string>(given: string[], known: readonly T[], noun: string): T[] | undefined {
  const stray = given.find((name) => !known.includes(name as T));
  if (stray !== undefined) throw usageProblem(`unknown ${noun} "${stray}"${suggestion(stray, known, "valid")}`);
  return given.length > 0 ? given as T[] : undefined;
}

export function fuzzSettings(flags: FlagValues<typeof FUZZ_FLAGS>): FuzzSettings | false | undefined {
  const isGiven = (name: keyof typeof FUZZ_FLAGS): boolean => flags[name] !== FUZZ_FLAGS[name].initial;
  const idle = SELECTORS.find(isGiven);
  if (idle && !isGiven("fuzz")) throw usageProblem(`--${idle} needs --fuzz STEP`);
  if (flags["fuzz-save-all"] && !flags["fuzz-save"]) throw usageProblem("--fuzz-save-all needs --fuzz-save DIR");
  if (flags["no-fuzz"] && !isGiven("fuzz")) return false;
  const settings: FuzzSettings = {
    steps: isGiven("fuzz") ? flags.fuzz : undefined,
    mode: among(flags["fuzz-mode"], [...FUZZ_MODES, "all"], "fuzz mode"),
    inputs: isGiven("fuzz-input") ? flags["fuzz-input"] : undefined,
    cases: flags["fuzz-cases"],
    only: isGiven("fuzz-case") ? flags["fuzz-case"] : undefined,
    pairs: flags["fuzz-pairs"] || undefined,
    scope: flags["fuzz-scope"],
    fail: among(flags["fuzz-fail"], FINDINGS, "finding"),
    shrink: flags["fuzz-shrink"],
    save: flags["fuzz-save"] && resolve(flags["fuzz-save"]),
    saveAll: flags["fuzz-save-all"] || undefined,
    ignoreBlocks: flags["no-fuzz"] || undefined,
  };
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
