/** `aat arazzo validate`. */
import { Problem } from "../../lib/core/diagnostic.ts";
import { counted } from "../../lib/core/text.ts";
import { drawDiagnostics } from "../../lib/report/terminal/draw.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { issuesOf } from "../../lib/suites/arazzo/issues.ts";
import { validateDocument } from "../../lib/suites/arazzo/validate.ts";
import { flag } from "../frame/command.ts";
import { arazzoCommand, errorObject, SPEC_ARGUMENT } from "./frame.ts";
import { SOURCE_FLAGS, sourcesFrom } from "./options.ts";

export default arazzoCommand("validate", {
  args: [SPEC_ARGUMENT],
  flags: { strict: flag.boolean("treat warnings as errors"), ...SOURCE_FLAGS },
  async run({ args: [file], flags }) {
    const validation = await validateDocument(file, sourcesFrom(flags), flags.strict);
    const { problems, valid } = validation;
    const { error: errors = [], warning: warnings = [] } = Object.groupBy(problems, (found) => found.severity);
    const cautions = flags.json && warnings.length > 0 ? issuesOf(warnings) : undefined;
    const tally = warnings.length > 0 ? `, ${counted(warnings.length, "warning")}` : "";
    if (!flags.json) stderr.line(...drawDiagnostics(problems, stderr));
    if (!validation.valid) {
      const failure = errorObject("validate", new Problem(errors));
      if (flags.json) stdout.json({ ...failure, valid, file, errors: issuesOf(errors), warnings: cautions });
      else stderr.line(stderr.paint(`Invalid: ${file} (${counted(errors.length, "error")}${tally})`, "red"));
      return 1;
    }
    const { description } = validation;
    const { arazzo: version, info: { title } } = description.document;
    const workflows = description.workflows.size;
    const sources = description.sources.size;
    const about = `${counted(workflows, "workflow")}, ${counted(sources, "source")}${tally}`;
    if (flags.json) stdout.json({ valid, file, version, title, workflows, sources, warnings: cautions });
    else stdout.line(stdout.paint(`Valid Arazzo ${version} spec: ${title} (${about})`, "green"));
    return 0;
  },
});
