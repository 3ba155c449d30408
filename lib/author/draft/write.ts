/** Writes the files of a new project. `init`, `sandbox init` and `generate` all come here. */
import { problem } from "../../core/diagnostic.ts";
import { isLink } from "../../core/files.ts";
import { writeOutputs } from "../../core/output.ts";
import { dirname, displayPath, isInside, join, resolve } from "../../core/path.ts";
import { pointedAtSchemas, SCHEMA_FOLDER, writeSchemas } from "../../suites/graph/describe/mod.ts";
import { keepOutOfGit } from "./ignore.ts";
import type { Layout } from "./layout.ts";
import type { ProjectDraft } from "./model.ts";
import { filesOf } from "./texts.ts";

export interface WriteOptions {
  /** Replace the files that exist. Without it, nothing is written if one does. */
  force?: boolean;
  /** Also write the JSON Schemas of the files, and point editors at them. */
  withSchemas?: boolean;
}

/** A link that is already in the way would carry a write to somewhere that the user did not name. */
function refuseLinks(folder: string, paths: readonly string[]): void {
  for (const path of paths) {
    for (let at = resolve(path); at !== resolve(folder) && isInside(folder, at); at = dirname(at)) {
      if (!isLink(at)) continue;
      throw problem(
        "file-exists",
        `${displayPath(at)} is a link, which aat does not write through; nothing was written`,
      );
    }
  }
}

function writeFiles(folder: string, files: Record<string, string | Uint8Array>, options: WriteOptions): void {
  const { force, withSchemas } = options;
  refuseLinks(folder, [...Object.keys(files), ...withSchemas ? [join(folder, SCHEMA_FOLDER)] : []]);
  writeOutputs("", withSchemas ? pointedAtSchemas(files, folder) : files, { force });
  if (withSchemas) writeSchemas(folder);
  keepOutOfGit(folder);
}

/** `files` are by their path in the project. */
export function writeProject(folder: string, files: Readonly<Record<string, string>>, options: WriteOptions): void {
  const placed = Object.entries(files).map(([name, text]) => [join(folder, name), text]);
  writeFiles(folder, Object.fromEntries(placed), options);
}

export function writeDraft(draft: ProjectDraft, layout: Layout, force: boolean): void {
  const files = filesOf(draft, layout);
  if (layout.project !== undefined) return writeFiles(layout.project, files, { force, withSchemas: true });
  // The user named each of these places, so only a link inside the folder of templates is unexpected.
  if (layout.templates !== undefined) refuseLinks(layout.templates, Object.keys(files));
  writeOutputs("", files, { force });
  if (layout.graph !== undefined) keepOutOfGit(layout.folder);
}
