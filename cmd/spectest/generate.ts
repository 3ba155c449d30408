import { spectestModel } from "../../lib/assist/model/stored.ts";
import { proposer } from "../../lib/assist/scenarios.ts";
import { type GenerateSettings, pathsIn } from "../../lib/author/spectest/files.ts";
import { initSuite } from "../../lib/author/spectest/init.ts";
import { updateSuite } from "../../lib/author/spectest/update.ts";
import { displayPath } from "../../lib/core/path.ts";
import { counted, shellQuote } from "../../lib/core/text.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { defineCommand, flag, FORCE_FLAG } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";
import { EXIT_CODES } from "./perform.ts";

async function init(settings: GenerateSettings, force: boolean): Promise<string[]> {
  const { suite, credentials, gaps } = await initSuite(settings, force);
  const targets = suite.servers.map((alias) => `-t ${alias}=URL`).join(" ");
  const path = displayPath(pathsIn(settings.output).suite);
  return [
    ...gaps.length > 0 ? ["Not tested:", ...gaps.map((gap) => `  ${gap}`), ""] : [],
    `${settings.dryRun ? "Would write" : "Wrote"} ${counted(suite.scenarios.length, "scenario")} to ${path}`,
    ...credentials.map((name) =>
      `Set SPECTEST_VAR_${name.toUpperCase()}${name.endsWith("basic_auth") ? " to user:password in base64" : ""}`
    ),
    `Next: aat spectest run -f ${shellQuote(path)} ${targets}`,
  ];
}

async function update(settings: GenerateSettings): Promise<string[]> {
  const { diff: { requirements_changed: hasNewRequirements, ...diff }, impact, actions, updateNumber } =
    await updateSuite(settings);
  const changes = Object.entries(diff).flatMap(([kind, keys]) => keys.map((key) => `${kind}: ${key}`));
  if (hasNewRequirements) changes.push("changed: the requirements");
  if (changes.length + actions.length === 0) return ["The suite is up to date"];
  const affected = `${counted(impact.scenarios.length, "scenario")} affected`;
  const ending = settings.dryRun
    ? `${affected}; nothing was written`
    : `Update ${updateNumber}: ${affected}. Next: aat spectest run --only-changed`;
  return [...changes, ...actions.map((action) => `  ${action}`), ending];
}

export default defineCommand({
  details: "It needs a model only for requirements. A failure exits 1, and leaves the suite and its log as they were.",
  flags: {
    mode: flag.choice(["init", "update"], "start a suite (the default), or bring one up to date"),
    api: { ...flag.list("ALIAS=FILE", "a server's OpenAPI description; the first is the default server"), short: "a" },
    req: { ...flag.text("FILE", "requirements in Markdown, for which a model writes scenarios"), short: "r" },
    output: { ...flag.text("DIR", "the folder of the suite and its log", "tests"), short: "o" },
    "dry-run": flag.boolean("say what would be done, and write nothing"),
    verbose: flag.boolean("ignored: every change is shown"),
    ...FORCE_FLAG,
  },
  onProblem(problem) {
    showProblem(problem);
    return EXIT_CODES.error;
  },
  async run({ flags, interrupt }) {
    const signal = interrupt();
    const model = flags.req || flags.mode === "update" ? spectestModel() : undefined;
    const propose = model && proposer(model, signal);
    const settings = {
      apis: flags.api,
      requirements: flags.req,
      output: flags.output,
      dryRun: flags["dry-run"],
      propose,
    };
    try {
      const lines = await (flags.mode === "update" ? update(settings) : init(settings, flags.force));
      stdout.line(...lines.map((line) => stdout.paint(line)));
      return 0;
    } catch (thrown) {
      if (signal.aborted) return EXIT_CODES.aborted;
      throw thrown;
    }
  },
});
