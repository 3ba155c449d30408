/** The flags of the commands that work on a project's operations and need no plans: `explore` and `fuzz`. */
import type { Selection } from "../../lib/explore/sequences/map/mod.ts";
import type { Workspace } from "../../lib/suites/graph/mod.ts";
import { noManifest } from "../../lib/suites/graph/project/mod.ts";
import { type Argument, flag, type FlagValues } from "../frame/command.ts";
import { ARCHIVE_FLAGS, VAR_FLAG } from "../frame/project.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "./workspace.ts";

export const OPERATIONS_ARGUMENT: Argument = {
  name: "operation",
  doc: "nodes or globs (default: all)",
  optional: true,
  variadic: true,
};

export const OPERATION_FLAGS = {
  tag: flag.commaList("TAGS", "try only the nodes that have one of these tags"),
  "exclude-tag": flag.commaList("TAGS", "never call the nodes that have one of these tags"),
  allow: flag.commaList("NODES", "call these although they could do harm or leave data behind"),
};

export const TARGET_FLAGS = {
  ...ARCHIVE_FLAGS,
  ...VAR_FLAG,
  env: WORKSPACE_FLAGS.env,
  "base-url": WORKSPACE_FLAGS["base-url"],
  "env-config": WORKSPACE_FLAGS["env-config"],
  override: WORKSPACE_FLAGS.override,
  overlay: WORKSPACE_FLAGS.overlay,
  "no-auto-overrides": WORKSPACE_FLAGS["no-auto-overrides"],
  "oas-validate": WORKSPACE_FLAGS["oas-validate"],
  "verbose-auth": WORKSPACE_FLAGS["verbose-auth"],
  seed: WORKSPACE_FLAGS.seed,
};

export function selectionOf(
  names: string[],
  flags: FlagValues<typeof OPERATION_FLAGS> & { "allow-leftovers": boolean },
): Selection {
  const { tag: tags, allow } = flags;
  return { names, tags, excludedTags: flags["exclude-tag"], allow, allowLeftovers: flags["allow-leftovers"] };
}

/** The flags that a command does not have keep their defaults. */
export function openProject(flags: Partial<FlagValues<typeof WORKSPACE_FLAGS>>): Workspace {
  const defaults = Object.fromEntries(Object.entries(WORKSPACE_FLAGS).map(([name, { initial }]) => [name, initial]));
  const workspace = openWorkspace({ ...defaults, ...flags } as FlagValues<typeof WORKSPACE_FLAGS>);
  if (workspace.project.isNone) throw noManifest();
  return workspace;
}
