/** A folder of evidence, which no path from a suite or an agent can lead out of. */
import { problem } from "../../../core/diagnostic.ts";
import { isLink, writeAtomically } from "../../../core/files.ts";
import { isPlainName, join } from "../../../core/path.ts";
import type { Redactor } from "../../../run/redaction.ts";
import type { SurfaceName } from "../suite/action.ts";

export interface Artifact {
  /** The path as it was written. */
  name: string;
  path: string;
  media_type: string;
}

export class Artifacts {
  constructor(readonly folder: string, readonly surface: SurfaceName, readonly redactor: Redactor) {}

  /** Where `name` would go. Ask before the work, so that a bad path wastes none. */
  place(name: string): string {
    const parts = name.split(/[\\/]/).filter((part) => part !== ".");
    const isPlain = parts.length > 0 && parts.every(isPlainName);
    if (isPlain && !parts.some((_, at) => isLink(join(this.folder, ...parts.slice(0, at + 1))))) {
      return join(this.folder, ...parts);
    }
    const message = `the evidence path ${JSON.stringify(name)} must be relative, without ".." or links`;
    throw problem(`test.driver.${this.surface}.artifact_path_invalid`, message);
  }

  write(name: string, media_type: string, content: string | Uint8Array): Artifact {
    const path = this.place(name);
    writeAtomically(path, content);
    return { name, path, media_type };
  }

  writeJson(name: string, value: unknown): Artifact {
    return this.write(name, "application/json", `${JSON.stringify(this.redactor.data(value), null, 2)}\n`);
  }
}
