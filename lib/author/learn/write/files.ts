/** The plan files of a project that is being learnt: which are still as they were written, and where new ones go. */
import { jsonEquals } from "../../../core/decimal.ts";
import { collecting, type Source } from "../../../core/diagnostic.ts";
import { kindOf, makeFolder, readSource, rename, writeAtomically } from "../../../core/files.ts";
import { dirname, join, relative } from "../../../core/path.ts";
import { shortHash } from "../../../core/random.ts";
import { parseYaml, toJson, toYaml } from "../../../core/yaml/mod.ts";
import type { ProjectDraft } from "../../draft/model.ts";

const SIGNATURE = /^# Written by aat learn \((\w+)\).*\n/;

function signed(text: string): string {
  return `# Written by aat learn (${shortHash(text)}). Once you edit it, learn leaves it alone.\n${text}`;
}

function comment(text: string): string {
  return `# ${text.replace(/\s+/g, " ")}\n`;
}

export class PlanFiles {
  /** `plans` is the folder that a batch runs. */
  constructor(readonly folder: string, readonly plans: string, readonly generated: ProjectDraft) {}

  /** A path as the result gives it. */
  shown(path: string): string {
    return relative(this.folder, path);
  }

  /** Whether a plan is as `generate` or `learn` wrote it. */
  isUnedited(path: string): boolean {
    const { text } = readSource(path);
    const [signature, hash] = SIGNATURE.exec(text.replaceAll("\r\n", "\n")) ?? [];
    if (signature) return shortHash(text.replaceAll("\r\n", "\n").slice(signature.length)) === hash;
    const drafted = this.generated.plans.get(relative(this.folder, path));
    const valueOf = (yaml: string) => collecting([], () => toJson(parseYaml({ path, text: yaml }))) ?? null;
    return drafted !== undefined && jsonEquals(valueOf(text), valueOf(toYaml(drafted)));
  }

  /** A plan as the file that it would be, under a name that is free. */
  sourceFor(folder: string, name: string, plan: object): Source {
    return { path: this.#freePath(join(folder, name)), text: signed(toYaml(plan)) };
  }

  write({ path, text }: Source): void {
    makeFolder(dirname(path));
    writeAtomically(path, text);
  }

  /** Keeps a plan where no batch runs it, with the reason on its first line. Gives its path. */
  writeAside(folder: "set-aside" | "findings" | "manual", name: string, reason: string, plan: object): string {
    const text = comment(reason) + toYaml(plan);
    const usual = join(this.folder, folder, `${name}.yaml`);
    const withoutReason = (whole: string) => whole.slice(whole.indexOf("\n"));
    if (kindOf(usual) && withoutReason(readSource(usual).text) === withoutReason(text)) return usual;
    const path = this.#freePath(join(this.folder, folder, name));
    this.write({ path, text });
    return path;
  }

  /** Moves a plan out of the batch. Gives its new path. */
  setAside(path: string, reason: string): string {
    const { text } = readSource(path);
    const aside = this.#freePath(join(this.folder, "set-aside", relative(this.plans, path).replace(/\.ya?ml$/, "")));
    makeFolder(dirname(aside));
    rename(path, aside);
    writeAtomically(aside, comment(`Set aside by aat learn: ${reason}`) + text);
    return aside;
  }

  #freePath(stem: string): string {
    let path = `${stem}.yaml`;
    for (let count = 2; kindOf(path); count++) path = `${stem}-${count}.yaml`;
    return path;
  }
}
