/** JSON Schemas of a project's files, and the comment that points an editor's YAML language server at them. */
import { writeAtomically } from "../../../core/files.ts";
import type { JsonObject } from "../../../core/json.ts";
import { dirname, join, relative } from "../../../core/path.ts";
import { DIALECT } from "../../../core/shape/mod.ts";
import { FILE_KINDS, type FileKindName } from "./kinds.ts";

/** In a project. */
export const SCHEMA_FOLDER = ".aat-schemas";
export const KIND_NAMES = Object.keys(FILE_KINDS) as FileKindName[];

export function fileSchema(kind: FileKindName): JsonObject {
  const { doc, shapes } = FILE_KINDS[kind];
  const forms = shapes.map((shape) => shape.schema());
  return {
    $schema: DIALECT,
    title: `AAT ${kind}`,
    description: doc,
    ...forms.length === 1 ? forms[0] : { anyOf: forms },
  };
}

const GLOB_PARTS: Record<string, string> = { ".yaml": "\\.ya?ml", ".": "\\.", "*": "[^/]*", "**/": "(?:.*/)?" };

/** Where in a project such files usually are, as regular expressions. */
export function patternsOf(kind: FileKindName): string[] {
  return FILE_KINDS[kind].files.map((glob) => `^${glob.replace(/\*\*\/|\.yaml|[*.]/g, (part) => GLOB_PARTS[part])}$`);
}

export function kindAt(path: string): FileKindName | undefined {
  return KIND_NAMES.find((kind) => patternsOf(kind).some((pattern) => new RegExp(pattern).test(path)));
}

/** The files of a new project in `folder`, by path, each YAML file led by the comment. */
export function pointedAtSchemas<T>(
  files: Readonly<Record<string, string | T>>,
  folder: string = ".",
): Record<string, string | T> {
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => {
      const kind = kindAt(relative(folder, path));
      const fromFile = relative(dirname(path), join(folder, SCHEMA_FOLDER, `${kind}.json`));
      const schema = fromFile.startsWith("..") ? fromFile : `./${fromFile}`;
      return [
        path,
        kind && typeof content === "string" ? `# yaml-language-server: $schema=${schema}\n${content}` : content,
      ];
    }),
  );
}

/** They are ours, so they are replaced without asking. Gives their folder. */
export function writeSchemas(project: string): string {
  const folder = join(project, SCHEMA_FOLDER);
  for (const kind of KIND_NAMES) writeAtomically(join(folder, `${kind}.json`), `${JSON.stringify(fileSchema(kind))}\n`);
  return folder;
}
