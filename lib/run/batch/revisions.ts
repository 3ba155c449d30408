/** Tells when a test has been edited or pointed elsewhere, after which its earlier outcomes say nothing of it. */
import { shortDigest } from "../../core/digest.ts";
import { kindOf, readBytes } from "../../core/files.ts";

export class Revisions {
  readonly #fileDigests = new Map<string, string>();

  /** Nothing if the test has no file. */
  of(file: string | undefined, environment: string | undefined): string | undefined {
    if (file === undefined || kindOf(file) !== "file") return undefined;
    const digest = this.#fileDigests.get(file) ?? shortDigest(readBytes(file));
    this.#fileDigests.set(file, digest);
    return shortDigest(JSON.stringify([digest, environment]));
  }
}
