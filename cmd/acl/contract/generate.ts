import { readSource } from "../../../lib/core/files.ts";
import { displayPath, resolve } from "../../../lib/core/path.ts";
import { counted } from "../../../lib/core/text.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import { readGenerationConfig } from "../../../lib/suites/acl/drafting/config.ts";
import { type Generated, generateDraft } from "../../../lib/suites/acl/drafting/generate.ts";
import { STATUS_CODES } from "../../../lib/suites/acl/execute/results.ts";
import { defineCommand, flag, FORCE_FLAG } from "../../frame/command.ts";
import { needed } from "../agent/frame.ts";
import { JSON_FLAG } from "../options.ts";
import { warned } from "../suite.ts";

/** All that a review has to name, with the ids that it takes. */
function linesOf({ draft, entries, conflicts }: Generated): string[] {
  const quote = JSON.stringify;
  return [
    ...entries.flatMap(({ id, element: { id: _, ...facts }, source_spans = [] }) => [
      `candidate ${quote(id)}`,
      `  ${Object.entries(facts).map(([key, value]) => `${key} = ${quote(value)}`).join(", ")}`,
      ...source_spans.map((span) => `  quotes ${quote(span.quote)}`),
    ]),
    ...conflicts.flatMap(({ id, field, candidate_ids, values }) => [
      `conflict ${quote(id)}`,
      ...candidate_ids.map((candidate, at) => `  ${candidate} has ${field} = ${quote(values[at])}`),
    ]),
    ...draft.unresolved_decisions.map(({ id, question }) => `open decision ${quote(id)}: ${quote(question)}`),
  ];
}

export default defineCommand({
  details: "A draft holds only candidates. aat acl contract review makes a contract of those that you approve.",
  flags: {
    config: flag.text("FILE", "a contract_generation file (required)"),
    output: flag.text("FILE", "where the draft goes, as JSON (required)"),
    ...FORCE_FLAG,
    ...JSON_FLAG,
  },

  async run({ flags, interrupt }) {
    const config = warned((warnings) => readGenerationConfig(readSource(needed(flags.config, "config")), warnings));
    const output = resolve(needed(flags.output, "output"));
    const signal = interrupt();
    const generated = await generateDraft(config, { path: output, force: flags.force }, signal)
      .catch((thrown) => signal.aborted ? undefined : Promise.reject(thrown));
    if (!generated) return STATUS_CODES.cancelled;
    const { draft: { name, candidates, unresolved_decisions }, entries, conflicts } = generated;
    const counts = {
      candidates: candidates.length,
      conflicts: conflicts.length,
      unresolved_decisions: unresolved_decisions.length,
    };
    const size = `${counted(entries.length, "element")} and ${counted(conflicts.length, "conflict")}`;
    const lines = [...linesOf(generated), `Wrote ${displayPath(output)}: ${size} to review`];
    if (flags.json) stdout.json({ stage: "generated", output, contract: name, ...counts });
    else stdout.line(...lines.map((line) => stdout.paint(line)));
    return 0;
  },
});
