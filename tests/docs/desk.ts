// A scratch copy of the examples, into which a page's blocks are pasted as its reader would.
import assert from "node:assert/strict";
import { readSource } from "../../lib/core/files.ts";
import { isObject } from "../../lib/core/json.ts";
import { join } from "../../lib/core/path.ts";
import { decode } from "../../lib/core/shape/mod.ts";
import { parseYaml, toJson } from "../../lib/core/yaml/mod.ts";
import { validateDocument, validateProject } from "../../lib/mod.ts";
import { overlayFile } from "../../lib/environment/format.ts";
import { readQuarantineFile } from "../../lib/run/batch/quarantine.ts";
import { readProfile } from "../../lib/suites/acl/project/profile.ts";
import { readSuite } from "../../lib/suites/spectest/format.ts";
import { Folder, ROOT } from "../support/mod.ts";

/** The example that a page's reader works in, where that is neither the shop nor the page's own folder. */
const PROJECTS = {
  "README.md": "starter",
  "docs/projects.md": "starter",
  "docs/environments.md": "starter",
  "docs/triage.md": "starter",
  "docs/arazzo.md": "arazzo",
  "docs/mcp.md": "arazzo",
};

/** Mappings merge by key and lists by `name`. Anything else is replaced. */
function merged(old, part) {
  if (Array.isArray(old) && Array.isArray(part) && part.every((one) => one?.name)) {
    const isNew = ({ name }) => !old.some((one) => one.name === name);
    return [...old.map((one) => part.find(({ name }) => name === one.name) ?? one), ...part.filter(isNew)];
  }
  if (!isObject(old) || !isObject(part)) return part;
  return { ...old, ...Object.fromEntries(Object.entries(part).map(([key, value]) => [key, merged(old[key], value)])) };
}

export class Desk extends Folder {
  #unchecked = new Set();

  constructor(page) {
    super();
    this.copy(join(ROOT, "examples"));
    this.project = this.at(PROJECTS[page] ?? /^examples\/(\w+)/.exec(page)?.[1] ?? "shop");
  }

  async paste({ file, isPart, text, place }) {
    if (!isPart && this.#unchecked.has(file)) await this.check();
    const path = join(this.project, file);
    const load = (source) => toJson(parseYaml(source));
    this.write({ [path]: isPart ? merged(load(readSource(path)), load({ path: place, text })) : text });
    // The reader brings their own certificates, and files to upload.
    for (const [, name] of text.matchAll(/[Ff]ile: ([\w./-]+\.(?:pem|key|pdf|png|jpg|csv|txt))/g)) {
      this.write({ [join(path, "..", name)]: "" });
    }
    this.#unchecked.add(file);
  }

  /** Holds what was pasted to the product's validators. A warning fails too. */
  async check() {
    const byValidator = Map.groupBy(this.#unchecked, (file) => VALIDATORS.find(([name]) => name.test(file)));
    this.#unchecked.clear();
    for (const [validator, files] of byValidator) {
      assert.ok(validator, `nothing validates ${files.join(", ")}`);
      assert.deepEqual(await validator[1](this, files), [], files.join(", "));
    }
  }
}

const each = (check) => async (desk, files) =>
  (await Promise.all(files.map((file) => check(join(desk.project, file), desk)))).flat();

async function refusals(desk, words) {
  const { code, output } = await desk.aat(words, { cwd: desk.project });
  return code === 0 && !/warning/.test(output) ? [] : [output];
}

function spectestWarnings(path) {
  const warnings = [];
  readSuite(readSource(path), warnings);
  return warnings;
}

function profileWarnings(path) {
  const warnings = [];
  readProfile(path, warnings);
  return warnings;
}

function overlayWarnings(path) {
  const warnings = [];
  decode(overlayFile, readSource(path), warnings);
  return warnings;
}

/** By file name. Each gives what it found. */
const VALIDATORS = [
  [/spectest\.yaml$/, each(spectestWarnings)],
  [/\.arazzo\.yaml$/, each((path) => validateDocument(path))],
  [/^\.a3s-test\/project\.acl$/, each(profileWarnings)],
  [/\.acl$/, each((path, desk) => refusals(desk, ["acl", "check", "--strict", path]))],
  [/^quarantine\.yaml$/, each((path) => readQuarantineFile(path).entries.length > 0 ? [] : ["it is empty"])],
  [/^overlays\//, each(overlayWarnings)],
  [
    /^(?:(?:aat-project|graph|domain|env(?:\.local)?)|(?:plans|templates|workflows|layers)\/.*)\.yaml$/,
    async (desk) => (await validateProject(desk.project)).map(({ message, source }) => `${source?.file}: ${message}`),
  ],
  [/^\w+\.yaml$/, each((path, desk) => refusals(desk, ["validate", "plan", path]))],
  // A contract on the same page holds it to a digest.
  [/\.md$/, () => []],
  // The page's `deno test` checks their types and runs them.
  [/^(?:deno\.json|\w+_test\.ts)$/, () => []],
];
