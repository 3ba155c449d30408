import { displayPath } from "../../lib/core/path.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { fileSchemaNames, outputSchemaNames, schemaOf } from "../../lib/serve/schemas/catalog.ts";
import { KIND_NAMES, SCHEMA_FOLDER, writeSchemas } from "../../lib/suites/graph/describe/mod.ts";
import { requireManifest } from "../../lib/suites/graph/project/mod.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { MANIFEST_FLAG } from "../frame/project.ts";

export default defineCommand({
  args: [{
    name: "kind",
    doc: "a kind of file, such as plan, or a command, such as run plan; without one, the names",
    optional: true,
    variadic: true,
    choices: KIND_NAMES,
  }],
  flags: {
    write: flag.boolean(`write the files' schemas to ${SCHEMA_FOLDER} in the project, for editors`),
    ...MANIFEST_FLAG,
  },
  run({ args, flags }) {
    if (flags.write && args.length > 0) throw usageProblem("--write takes no kind: it writes them all");
    if (flags.write) {
      stdout.line(stdout.paint(`Wrote ${displayPath(writeSchemas(requireManifest(flags.manifest).folder))}/`));
    } else if (args.length > 0) stdout.json(schemaOf(args.join(" ")));
    else {
      stdout.line(
        "Files:",
        ...columns(fileSchemaNames(), "  "),
        "",
        "Outputs of --json, and the files that Arazzo runs write:",
        ...outputSchemaNames().map((name) => `  ${name}`),
      );
    }
    return 0;
  },
});
