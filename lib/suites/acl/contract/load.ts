/** Loads contracts from disk, with the documents that they rest on. */
import {
  collecting,
  type Diagnostic,
  distinct,
  problem,
  type Span,
  throwErrors,
  warning,
} from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { isLink, readBytes, readSource } from "../../../core/files.ts";
import { dirname, displayPath, isAbsolute, join } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Action, Of } from "../suite/action.ts";
import type { Suite } from "../suite/read.ts";
import type { Contract, Variant } from "./model.ts";
import { readContract } from "./read.ts";

export type Verification = Of<Action, "verify_contract">;

export interface LoadedContract {
  contract: Contract;
  /** The contract's own file, and its documents. */
  files: string[];
}

/** The path of a regular file under `folder`, reached with no `..` and no link. Nothing if it is not one. */
export function fileUnder(folder: string, written: string): string | undefined {
  const parts = written.split(/[\\/]/).filter((part) => part !== "." && part !== "");
  if (isAbsolute(written) || parts.includes("..")) return undefined;
  if (parts.some((_, at) => isLink(join(folder, ...parts.slice(0, at + 1))))) return undefined;
  const path = join(folder, ...parts);
  try {
    return Deno.statSync(path).isFile ? path : undefined;
  } catch {
    return undefined;
  }
}

export function notUnder(folder: string, written: string): string {
  return `${JSON.stringify(written)} must be a file under ${displayPath(folder)}/, reached with no ".." and no link`;
}

export function loadContract(path: string, warnings: Diagnostic[] = []): LoadedContract {
  const source = readSource(path);
  const folder = dirname(source.path);
  const files = [source.path];
  const contract = readContract(source, warnings, ({ uri, digest }, from) => {
    const file = fileUnder(folder, uri) ?? from.refuse("provenance_path_invalid", "uri", notUnder(folder, uri));
    const bytes = readBytes(file, from.value("uri"));
    if (digestOf(bytes) !== digest) {
      const advice = `if the contract still says what the document does, write ${digestOf(bytes)}`;
      from.refuse("provenance_digest_mismatch", "digest", `${displayPath(file)} has changed`, advice);
    }
    files.push(file);
    return bytes;
  });
  return { contract, files };
}

/** The contract that a step of the suite in `suiteFile` names. */
export function contractFor({ contract }: Verification, suiteFile: string, warnings?: Diagnostic[]): LoadedContract {
  const folder = dirname(suiteFile);
  const path = fileUnder(folder, contract);
  if (path) return loadContract(path, warnings);
  throw problem("test.contract.path_invalid", `test.contract.path_invalid: ${notUnder(folder, contract)}`);
}

/** Throws unless the contract has this variant, for this state. */
export function variantFor({ variant: id, state }: Verification, { name, variants }: Contract): Variant {
  const variant = variants.find((one) => one.id === id);
  if (!variant) {
    const hint = suggestion(id, variants.map((one) => one.id), "it has");
    throw problem("test.contract.variant_unknown", `the contract "${name}" has no variant "${id}"${hint}`);
  }
  if (variant.state === state) return variant;
  throw problem(
    "test.contract.state_mismatch",
    `the variant "${id}" is for the state "${variant.state}", not "${state}"`,
  );
}

/** Warns of a step that is sure to fail, or that cannot. */
function foresee(action: Verification, contract: Contract, span: Span): Diagnostic[] {
  if (`${action.variant}${action.state}`.includes("{{")) return [];
  const faults: Diagnostic[] = [];
  const variant = collecting(faults, () => variantFor(action, contract));
  if (!variant) return faults.map(({ code, message }) => warning(code, `this step will fail: ${message}`, span));
  if (variant.elements.some(({ severity }) => severity === "blocking")) return [];
  const message = `no element of "${variant.id}" is blocking, so no finding can fail this step`;
  return [warning("test.contract.advisory", message, span, 'give an element severity = "blocking"')];
}

/** Loads every contract of a suite, and throws all that is wrong. Gives the absolute paths of the files that they need. */
export function contractFilesOf(suite: Suite, warnings: Diagnostic[] = []): string[] {
  const problems: Diagnostic[] = [];
  const loaded = new Map<string, LoadedContract | undefined>();
  for (const { action, span } of suite.scenarios.flatMap(({ steps }) => steps)) {
    if (action.type !== "verify_contract") continue;
    if (!loaded.has(action.contract)) {
      loaded.set(action.contract, collecting(problems, () => contractFor(action, suite.file, warnings), span));
    }
    const contract = loaded.get(action.contract)?.contract;
    if (contract) warnings.push(...foresee(action, contract, span));
  }
  throwErrors(distinct(problems));
  return [...new Set([...loaded.values()].flatMap((one) => one?.files ?? []))];
}
