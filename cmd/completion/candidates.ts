/** What can stand for the last word of a command line, from the command table and from the project at hand. */
import { collecting } from "../../lib/core/diagnostic.ts";
import { listFolder } from "../../lib/core/files.ts";
import { own } from "../../lib/core/json.ts";
import { readEnvironmentFile } from "../../lib/environment/file.ts";
import {
  archiveFolder,
  findManifest,
  listPlans,
  type Manifest,
  readLayers,
} from "../../lib/suites/graph/project/mod.ts";
import type { Entry, Flag } from "../frame/command.ts";
import { locate, parse } from "../frame/parse.ts";

export type Candidate = [word: string, meaning?: string];

const plans = (manifest: Manifest): string[] => listPlans(manifest.plans ?? []).map(({ name }) => name);
const runs = (manifest: Manifest): string[] => [
  "latest",
  ...listFolder(archiveFolder(undefined, () => manifest)).map(({ name }) => name).filter((name) => name[0] !== "."),
];

/** By the name of an argument, or of a flag with its dashes. */
const FROM_PROJECT: Record<string, (manifest: Manifest) => string[]> = {
  plan: plans,
  filter: plans,
  run: runs,
  before: runs,
  after: runs,
  "--env": ({ environment }) => (environment ? readEnvironmentFile(environment, []).names : []),
  "--layer": ({ layers }) => (layers ? [...readLayers(layers, []).keys()] : []),
};

/** `words` follow `aat`, and the last is the one being typed. */
export async function candidatesFor(table: Entry, words: readonly string[]): Promise<Candidate[]> {
  const typed = words.at(-1)?.trim() ?? "";
  const before = words.slice(0, -1);
  const located = locate(table, before[0] === "help" ? before.slice(1) : before);
  const command = (await located.entry.load?.())?.default ?? { flags: {}, run: () => 0 };
  const { args, flags } = parse(command, located);

  const valuesOf = (name: string, { choices }: Pick<Flag<unknown>, "choices">): readonly string[] =>
    choices ?? collecting([], () => {
      const manifest = own(FROM_PROJECT, name) && findManifest(flags.manifest as string | undefined);
      return manifest && FROM_PROJECT[name](manifest);
    }) ?? [];

  function all(): Candidate[] {
    const [, attached] = /^(--[^=]+)=/.exec(typed) ?? [];
    const spelled = attached ?? before.at(-1);
    const [name, taking] = Object.entries(command.flags as Record<string, Flag<unknown>>)
      .find(([name, { short, value }]) => value && (spelled === `--${name}` || spelled === `-${short}`)) ?? [];
    if (taking) return valuesOf(`--${name}`, taking).map((value) => [attached ? `${attached}=${value}` : value]);
    if (typed.startsWith("-")) {
      return [...Object.entries(command.flags).map(([name, { doc }]): Candidate => [`--${name}`, doc]), [
        "--help",
        "show help",
      ]];
    }
    const last = command.args?.at(-1);
    const argument = command.args?.[args.length] ?? (last?.variadic ? last : undefined);
    const below = Object.entries(args.length === 0 ? located.entry.commands ?? {} : {}).filter(([, { hidden }]) =>
      !hidden
    );
    return [
      ...below.map(([word, { summary }]): Candidate => [word, summary]),
      ...argument ? valuesOf(argument.name, argument).map((value): Candidate => [value]) : [],
    ];
  }

  return all().filter(([word]) => word.startsWith(typed));
}
