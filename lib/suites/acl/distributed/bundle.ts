/** A suite with every file that it needs, as it is sent to each worker. */
import { collecting, type Diagnostic, error, problem, throwErrors } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { decodeSource, readBytes } from "../../../core/files.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { join, relative } from "../../../core/path.ts";
import { compareText } from "../../../core/text.ts";
import { contractFilesOf } from "../contract/load.ts";
import type { Submission } from "../remote/jobs.ts";
import type { InputFile } from "../remote/limits.ts";
import { readSuite, type Suite } from "../suite/read.ts";
import type { Config } from "./config.ts";
import { type NamedPath, plainPathIn } from "./paths.ts";

export interface Bundle {
  suite: Suite;
  /** Changes with any of the files. Durations and flakiness are judged only among runs with one digest. */
  digest: string;
  files: InputFile[];
  input: Submission["input"];
}

/** A path with a placeholder is known only on the worker, so its file must be among the additional inputs. */
function uploadsOf({ scenarios }: Suite): NamedPath[] {
  return scenarios.flatMap(({ steps }) => steps).flatMap(({ action, span }) => {
    const paths = action.type === "upload" ? action.paths : [];
    return paths.filter((path) => !path.includes("{{")).map((path) => ({ path, span }));
  });
}

/** A setup plan would let a job reach hosts and run commands that the worker's flags do not name. */
function refusedSetups({ scenarios }: Suite): Diagnostic[] {
  const advice = "spread this suite over machines with aat acl run --shard";
  return scenarios.flatMap(({ setup }) =>
    setup ? error("test.distributed.setup_unsupported", "a worker runs no setup plan", setup.span, advice) : []
  );
}

/** Each file is read once, so that what is sent is what was checked. */
class Gathering {
  readonly #files = new Map<string, Uint8Array>();
  #size = 0;

  constructor(readonly root: string) {}

  add(named: NamedPath): InputFile {
    const { span } = named;
    const path = plainPathIn(this.root, named);
    const known = this.#files.get(path);
    if (known) return { path, bytes: known };
    const bytes = readBytes(join(this.root, path), span, "BUNDLE_FILE_BYTES");
    if (bytes.length === 0) {
      throw problem("test.distributed.input_empty", `${path} is empty, so it cannot be sent`, { span });
    }
    this.#files.set(path, bytes);
    this.#size += bytes.length;
    return { path, bytes };
  }

  checkLimits(): void {
    if (this.#files.size > limit("BUNDLE_FILES")) throw overLimit("BUNDLE_FILES", "the suite");
    if (this.#size > limit("BUNDLE_BYTES")) throw overLimit("BUNDLE_BYTES", "the suite");
  }

  get files(): InputFile[] {
    return [...this.#files].map(([path, bytes]) => ({ path, bytes })).sort((a, b) => compareText(a.path, b.path));
  }
}

export function gatherBundle(config: Config, warnings: Diagnostic[]): Bundle {
  const gathering = new Gathering(config.inputRoot);
  const { path: manifest, bytes } = gathering.add(config.manifest);
  const suite = readSuite(decodeSource(join(config.inputRoot, manifest), bytes), warnings);
  const problems = refusedSetups(suite);
  const contractFiles = collecting(problems, () => contractFilesOf(suite, warnings)) ?? [];
  const contracts = contractFiles.map((file) => ({ ...config.manifest, path: relative(config.inputRoot, file) }));
  for (const named of [...uploadsOf(suite), ...contracts, ...config.additionalInputs]) {
    collecting(problems, () => gathering.add(named));
    gathering.checkLimits();
  }
  throwErrors(problems);
  const { files } = gathering;
  const encoded = files.map(({ path, bytes }) => ({
    path,
    sha256: digestOf(bytes),
    contents_base64: bytes.toBase64(),
  }));
  const digest = digestOf(JSON.stringify({ manifest, files: encoded.map(({ path, sha256 }) => ({ path, sha256 })) }));
  return { suite, digest, files, input: { manifest, files: encoded } };
}
