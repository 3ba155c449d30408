/** The profile's `verification` block: the programs that a repair must satisfy. */
import { resolve } from "../../../core/path.ts";
import { isPlainPath } from "../ledger/states.ts";
import { type Attributes, specProblem } from "../syntax/attributes.ts";
import { readerOf } from "../syntax/blocks.ts";

const MOST_CHECKS = 50;

export interface ProjectCheck {
  id: string;
  /** A focused check covers the files under its prefixes. A regression check covers the whole project. */
  tier: "focused" | "regression";
  executable: string;
  args: string[];
  folder: string;
  filePrefixes: string[];
  timeoutMs: number;
  cleanupMs: number;
}

function readCheck(from: Attributes, root: string): ProjectCheck {
  const tier = from.choice("tier", ["focused", "regression"], "tier");
  const filePrefixes = tier === "focused" || from.has("file_prefixes") ? from.texts("file_prefixes") : [];
  if ((tier === "focused") !== (filePrefixes.length > 0)) {
    from.refuse("type", "file_prefixes", "a focused check has file prefixes, and a regression check has none");
  }
  if (!filePrefixes.every((prefix) => isPlainPath(prefix.replace(/\/$/, "")))) {
    from.refuse("type", "file_prefixes", 'a prefix is a path from the project, without ".."');
  }
  const check = {
    id: from.block.labels[0],
    tier,
    executable: from.text("executable"),
    args: from.texts("args"),
    folder: resolve(root, from.text("working_directory", ".")),
    filePrefixes,
    timeoutMs: from.integer("timeout_ms", 1, Infinity, 120_000),
    cleanupMs: from.integer("cleanup_timeout_ms", 1, Infinity, 10_000),
  };
  from.finish();
  return check;
}

export function readChecks(verification: Attributes, root: string): ProjectCheck[] {
  const { block: { blocks }, path } = verification;
  if (blocks.length > MOST_CHECKS) {
    verification.refuse("number_range", undefined, `it holds over ${MOST_CHECKS} checks`);
  }
  return blocks.map((block) => {
    if (block.name !== "check") throw specProblem("block_unknown", path, "verification holds only checks", block);
    const from = readerOf(block, path, "name");
    if (blocks.find(({ labels }) => labels[0] === block.labels[0]) !== block) {
      from.refuse("check_duplicate", undefined, `another check is already called "${block.labels[0]}"`);
    }
    return readCheck(from, root);
  });
}
