import { readSource } from "../../../lib/core/files.ts";
import { displayPath, resolve } from "../../../lib/core/path.ts";
import { counted } from "../../../lib/core/text.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import { readReview } from "../../../lib/suites/acl/drafting/choices.ts";
import { readDraft } from "../../../lib/suites/acl/drafting/draft.ts";
import { publishReview } from "../../../lib/suites/acl/drafting/review.ts";
import { defineCommand, flag, FORCE_FLAG } from "../../frame/command.ts";
import { needed } from "../agent/frame.ts";
import { JSON_FLAG } from "../options.ts";
import { warned } from "../suite.ts";

export default defineCommand({
  details: "It reads the sources again, and asks no provider.",
  flags: {
    draft: flag.text("FILE", "what contract generate wrote (required)"),
    review: flag.text("FILE", "a contract_review file (required)"),
    output: flag.text("FILE", "where the contract goes (required)"),
    audit: flag.text("FILE", "where the record of the review goes, as JSON (required)"),
    ...FORCE_FLAG,
    ...JSON_FLAG,
  },

  run({ flags }) {
    const output = resolve(needed(flags.output, "output"));
    const audit = resolve(needed(flags.audit, "audit"));
    const files = { output: { path: output, force: flags.force }, audit: { path: audit, force: flags.force } };
    const draft = readDraft(readSource(needed(flags.draft, "draft")));
    const { name, variants } = warned((warnings) => {
      return publishReview(draft, readReview(readSource(needed(flags.review, "review")), warnings), files, warnings);
    });
    const size = counted(variants.flatMap(({ elements }) => elements).length, "element");
    if (flags.json) stdout.json({ stage: "reviewed", output, audit, contract: name });
    else stdout.line(stdout.paint(`Wrote ${displayPath(output)} with ${size}, and ${displayPath(audit)}`));
    return 0;
  },
});
