/** The file that a draft is saved to. */
import { writeAtomically, YAML_NAME } from "../../core/files.ts";
import { checkOutput } from "../../core/output.ts";
import { basename, displayPath, resolve } from "../../core/path.ts";
import { planYaml } from "../../suites/graph/check/mod.ts";
import type { Project } from "../../suites/graph/project/mod.ts";
import type { Drafted } from "./mod.ts";

export class DraftFile {
  readonly path: string;
  #isOurs = false;

  /** A bare name goes in the plans folder. Throws at once if a file is in the way, before a model is paid. */
  constructor(name: string, { manifest }: Project, private readonly options: { composed: boolean; force: boolean }) {
    const file = YAML_NAME.test(name) ? name : `${name}.yaml`;
    this.path = /[\\/]/.test(name) ? resolve(file) : resolve(manifest?.plans?.[0] ?? ".", file);
    checkOutput({ path: this.path, force: options.force });
  }

  get planName(): string {
    return basename(this.path).replace(YAML_NAME, "");
  }

  /** Writes the draft, over an earlier version of it if there is one. Gives a line that says so. */
  save({ yaml, plan: { loaded, layers } }: Drafted): string {
    const { path, options: { composed, force } } = this;
    if (!this.#isOurs) checkOutput({ path, force });
    writeAtomically(path, composed ? planYaml(loaded) : yaml);
    this.#isOurs = true;
    const note = composed && layers.length > 0 ? ` (run it with --layer ${layers.join(",")})` : "";
    return `Saved: ${displayPath(path)}${note}`;
  }
}
