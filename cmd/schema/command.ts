import { isObject, type Json, own } from "../../lib/core/json.ts";
import { displayPath } from "../../lib/core/path.ts";
import { DIALECT } from "../../lib/core/schema.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { DOCUMENT } from "../../lib/suites/arazzo/mod.ts";
import { FILE_KINDS } from "../../lib/suites/graph/format/kinds.ts";
import { fileSchema, KIND_NAMES, SCHEMA_FOLDER, writeSchemas } from "../../lib/suites/graph/format/schemas.ts";
import { requireManifest } from "../../lib/suites/graph/project/manifest.ts";
import { suiteFile } from "../../lib/suites/spectest/format.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { MANIFEST_FLAG } from "../frame/project.ts";
import { OUTPUTS } from "./outputs.ts";

/** The files that users write in the other languages. A key that they do not have is an error, so these stay closed. */
const OTHER_FILES = {
  "arazzo document": { doc: "An Arazzo document.", schema: () => DOCUMENT.schema() },
  "spectest suite": { doc: "A SpecTest suite, `spectest.yaml`.", schema: () => suiteFile.schema() },
};

/** A later version may add keys, so a schema that users keep must allow others. */
function opened(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(opened);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => key !== "additionalProperties" || value !== false);
  return Object.fromEntries(kept.map(([key, value]) => [key === "oneOf" ? "anyOf" : key, opened(value)]));
}

function schemaOf(name: string): object {
  const kind = KIND_NAMES.find((one) => one === name);
  if (kind) return fileSchema(kind);
  const file = own(OTHER_FILES, name);
  const output = own(OUTPUTS, name);
  if (!file && !output) {
    const hint = suggestion(name, [...KIND_NAMES, ...Object.keys({ ...OTHER_FILES, ...OUTPUTS })]);
    throw usageProblem(`there is no schema "${name}"${hint}`, "aat schema lists them");
  }
  return { $schema: DIALECT, title: `aat ${name}`, ...file?.schema() ?? opened(output!) as object };
}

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
      const files = Object.entries({ ...FILE_KINDS, ...OTHER_FILES }).map(([name, { doc }]) => [name, doc]);
      stdout.line(
        "Files:",
        ...columns(files, "  "),
        "",
        "Outputs of --json, and the files that Arazzo runs write:",
        ...Object.keys(OUTPUTS).filter((name) => !own(OTHER_FILES, name)).map((name) => `  ${name}`),
      );
    }
    return 0;
  },
});
