import { isObject, type Json, own } from "../../lib/core/json.ts";
import { displayPath } from "../../lib/core/path.ts";
import { DIALECT } from "../../lib/core/schema.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { FILE_KINDS } from "../../lib/suites/graph/format/kinds.ts";
import { fileSchema, KIND_NAMES, SCHEMA_FOLDER, writeSchemas } from "../../lib/suites/graph/format/schemas.ts";
import { requireManifest } from "../../lib/suites/graph/project/manifest.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { MANIFEST_FLAG } from "../frame/project.ts";
import { OUTPUTS } from "./outputs.ts";

/** A later version may add keys, so a schema that users keep must allow others. */
function opened(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(opened);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => key !== "additionalProperties" || value !== false);
  return Object.fromEntries(kept.map(([key, value]) => [key === "oneOf" ? "anyOf" : key, opened(value)]));
}

function schemaOf(name: string): object {
  const [kind, output] = [KIND_NAMES.find((one) => one === name), own(OUTPUTS, name)];
  if (kind) return fileSchema(kind);
  if (!output) {
    const hint = suggestion(name, [...KIND_NAMES, ...Object.keys(OUTPUTS)]);
    throw usageProblem(`there is no schema "${name}"${hint}`, "aat schema lists them");
  }
  return { $schema: DIALECT, title: `aat ${name}`, ...name === "arazzo document" ? output : opened(output) as object };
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
      const files = columns(KIND_NAMES.map((kind) => [kind, FILE_KINDS[kind].doc]), "  ");
      stdout.line(
        "Files:",
        ...files,
        "",
        "Outputs of --json, and Arazzo's files:",
        ...Object.keys(OUTPUTS).map((name) => `  ${name}`),
      );
    }
    return 0;
  },
});
