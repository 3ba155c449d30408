/** A temporary folder of inline files, removed by `using`. */
import { listFiles, writeAtomically } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { toYaml } from "../../lib/core/yaml/write.ts";
import { aat, type CommandOptions, type Result } from "./command.ts";

/** Text and bytes are written as they are, anything else as YAML. */
export type Files = Record<string, unknown>;

/** Drops the first line break and the common indent of a template literal. */
export function dedent(text: string): string {
  if (!text.startsWith("\n")) return text;
  const indent = " ".repeat(text.replace(/^\n+/, "").search(/[^ ]|$/));
  return text.slice(1).split("\n").map((line) => line.startsWith(indent) ? line.slice(indent.length) : line.trim())
    .join("\n");
}

export class Folder {
  readonly path: string = join(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "aat-test-" })));

  constructor(files: Files = {}) {
    this.write(files);
  }

  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      if (content === undefined) continue;
      if (typeof content === "string") writeAtomically(this.at(name), dedent(content));
      else writeAtomically(this.at(name), content instanceof Uint8Array ? content : toYaml(content));
    }
    return this;
  }

  /** Copies in a folder, such as an example, leaving out the output of earlier runs. */
  copy(source: string): this {
    const names = listFiles(source, /./, true).filter((name) => !name.includes("_output/"));
    return this.write(Object.fromEntries(names.map((name) => [name, Deno.readFileSync(join(source, name))])));
  }

  at(name: string): string {
    return name.startsWith(this.path) ? name : join(this.path, name);
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.at(name));
  }

  /** The files under a subfolder, relative to this folder. */
  list(under: string = "", name: RegExp = /./): string[] {
    return listFiles(this.at(under), name, true).map((path) => join(under, path));
  }

  /** Runs `aat` in this folder. */
  aat(args: string | string[], options: CommandOptions = {}): Promise<Result> {
    return aat(args, { cwd: this.path, ...options });
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.path, { recursive: true });
  }
}
