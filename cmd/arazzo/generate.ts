/** `aat arazzo generate`. */
import { loadSpec } from "../../lib/contract/openapi/mod.ts";
import { problem, warning } from "../../lib/core/diagnostic.ts";
import { YAML_NAME } from "../../lib/core/files.ts";
import { writeOutput } from "../../lib/core/output.ts";
import { dirname, relative } from "../../lib/core/path.ts";
import { counted } from "../../lib/core/text.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { generateDocument } from "../../lib/suites/arazzo/generate.ts";
import { flag, FORCE_FLAG, usageProblem } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { arazzoCommand } from "./frame.ts";

export default arazzoCommand("generate", {
  flags: {
    spec: flag.text("FILE", "a Swagger 2.0 or OpenAPI 3 description (required)"),
    scenario: flag.choice(["crud"], "what to generate", "crud"),
    output: { ...flag.text("FILE", "write the YAML here instead of to standard output"), short: "o" },
    ...FORCE_FLAG,
  },
  run({ flags: { spec, output, json, force } }) {
    if (json) throw problem("json-unsupported", "generate writes YAML only; leave out --json");
    if (spec === undefined) throw usageProblem("generate needs --spec FILE");
    if (output !== undefined && !YAML_NAME.test(output)) {
      throw problem("output-not-yaml", `${output} must end in .yaml or .yml`);
    }
    const path = relative(dirname(output ?? "stdout"), spec).split("/").map(encodeURIComponent).join("/");
    const { yaml, workflows, gaps } = generateDocument(loadSpec(spec), path.startsWith("..") ? path : `./${path}`);
    if (output === undefined) stdout.write(yaml);
    else writeOutput({ path: output, force }, yaml);
    showWarnings(gaps.map(({ subject, reason }) => warning("not-generated", `${subject}: ${reason}`)));
    if (output !== undefined) stderr.line(stderr.paint(`Generated ${counted(workflows, "workflow")} in ${output}`));
    return 0;
  },
});
