/** A suite and its log on disk. Both are written, or neither. */
import { problem } from "../../core/diagnostic.ts";
import { shortDigest } from "../../core/digest.ts";
import { eitherYaml, kindOf, readBytes, readSource, writeAtomically } from "../../core/files.ts";
import { displayPath, resolve } from "../../core/path.ts";
import { tidied } from "../../suites/spectest/hash.ts";
import { logBeside } from "../../suites/spectest/log.ts";
import type { Suite } from "../../suites/spectest/format.ts";
import type { Propose } from "./proposals.ts";

export interface GenerateSettings {
  /** Each is `alias=path`. */
  apis: readonly string[];
  /** The path of the requirements. */
  requirements?: string;
  /** The folder of the suite and its log. */
  output: string;
  dryRun?: boolean;
  /** Absent when no model is configured. */
  propose?: Propose;
}

export function pathsIn(folder: string): { suite: string; log: string } {
  const suite = eitherYaml(resolve(folder, "spectest.yaml"));
  return { suite, log: logBeside(suite) };
}

export function readRequirements({ requirements }: GenerateSettings): { text?: string; hash?: string } {
  if (requirements === undefined) return {};
  const text = tidied(readSource(requirements).text);
  if (text === "") throw problem("no-requirements", `${displayPath(requirements)} is empty`);
  return { text, hash: shortDigest(text) };
}

export function requireModelFor({ propose }: GenerateSettings): Propose {
  if (propose) return propose;
  throw problem("no-model", "only a model can write scenarios from requirements, and none is configured", {
    advice: "run aat spectest config init, or leave --req out",
  });
}

/** The log goes first, and is put back if the suite then cannot be written. */
export function writeBoth(folder: string, suiteText: string, logText: string): void {
  const { suite, log } = pathsIn(folder);
  const oldLog = kindOf(log) === "file" ? readBytes(log) : undefined;
  writeAtomically(log, logText);
  try {
    writeAtomically(suite, suiteText);
  } catch (thrown) {
    if (oldLog) writeAtomically(log, oldLog);
    else Deno.removeSync(log);
    throw thrown;
  }
}

/** Credentials start as null, which no request is sent with. */
export function credentialSeed(names: readonly string[]): Suite["seed"] {
  return names.length > 0
    ? { credentials: { vars: Object.fromEntries(names.map((name) => [name, null])) } }
    : undefined;
}

export function timeNow(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}
