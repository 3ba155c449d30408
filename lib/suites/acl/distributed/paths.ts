/** The paths of a distributed run, none of which may lead out of the folder that it is named from. */
import { problem, type Span } from "../../../core/diagnostic.ts";
import { isLink } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { isPortablePath } from "../remote/fields.ts";

export interface NamedPath {
  path: string;
  /** Where it is written. */
  span: Span;
}

/** The path without its `.` parts, which is empty for the folder itself. Throws unless it is relative and plain. */
export function plainPathIn(folder: string, { path, span }: NamedPath): string {
  const parts = path.replace(/(?<=.)\/$/, "").split("/").filter((part) => part !== ".");
  const plain = parts.join("/");
  const refusal = (why: string) => problem("test.distributed.path_invalid", `${JSON.stringify(path)} ${why}`, { span });
  if (parts.length > 0 && !isPortablePath(plain)) {
    throw refusal('must be a relative path without "..", whose names are valid on every system');
  }
  if (parts.some((_, at) => isLink(join(folder, ...parts.slice(0, at + 1))))) throw refusal("leads through a link");
  return plain;
}
