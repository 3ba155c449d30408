/**
 * Bundles the program so that a run starts quickly. Deno pays for each module that it loads, and left alone the bundler
 * cuts what a run needs into some eighty chunks. It puts modules in one chunk when the same entry points reach them, so
 * in a copy of the source every entry point that reaches part of a group is made to import all of it.
 */
import { listFiles, writeAtomically } from "../lib/core/files.ts";
import { dirname, join, relative } from "../lib/core/path.ts";
import { finished, LAZY_LIBRARIES, prelude, withEagerFunctions } from "./startup.ts";

/** What each of the commands that must start quickly loads. What they share is a group of its own. */
const HOT = [
  ["cmd/run/plan.ts", "cmd/run/batch.ts", "lib/run/batch/schedule.ts", "lib/report/terminal/batch.ts"],
  ["cmd/arazzo/run.ts", "lib/suites/arazzo/document/inputs.ts", "lib/suites/arazzo/record/result.ts"],
];
export const ENGINE_FLAGS = `--v8-flags=${[
  // A young heap of fixed size saves a short run many small collections, and keeps a long one from growing it.
  "--min-semi-space-size=8",
  "--max-semi-space-size=8",
  // A short run ends before a full collection or the optimising compilers could pay for themselves.
  "--initial-old-space-size=32",
  "--invocation-count-for-maglev=1000",
  "--invocation-count-for-turbofan=20000",
]}`;
const STATIC_IMPORT = /^(?:import|export)(?! type)[^;]*?"(\.[^"]+\.ts)";/gm;
const DYNAMIC_IMPORT = /\bimport\(\s*"(\.[^"]+\.ts)"/g;

export async function output(program: string, args: string[], cwd: string): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  if (!success) throw new Error(`${program} ${args[0]} failed:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

function groupHotModules(source: string): void {
  const texts = new Map(
    listFiles(source, /\.ts$/, true).map((name) => [name, Deno.readTextFileSync(join(source, name))]),
  );
  const importsOf = (name: string, kind: RegExp): string[] =>
    [...texts.get(name)!.matchAll(kind)].map((match) => join(dirname(name), match[1]));
  const reach = (roots: string[]): Set<string> => {
    const found = new Set(roots);
    for (const name of found) for (const other of importsOf(name, STATIC_IMPORT)) found.add(other);
    return found;
  };
  const reached = HOT.map(reach);
  const shared = reached.reduce((all, one) => all.intersection(one)).union(reach(["cmd/table.ts"]));
  const groups = [shared, ...reached.map((one) => one.difference(shared))];
  const importing = (from: string, names: Iterable<string>): string =>
    [...names].map((name) => `import "./${relative(dirname(from), name)}";\n`).join("");
  const entries = new Set(["main.ts", ...[...texts.keys()].flatMap((name) => importsOf(name, DYNAMIC_IMPORT))]);
  groups.forEach((group, index) => writeAtomically(join(source, `group${index}.ts`), importing("main.ts", group)));
  for (const entry of entries) {
    const own = reach([entry]);
    const touched = groups.flatMap((
      group,
      index,
    ) => (index === 0 || !own.isDisjointFrom(group) ? [`group${index}.ts`] : []));
    // Entry points stay as they are, so that no cycle can change the order in which modules start.
    writeAtomically(
      join(source, entry.replace(/\.ts$/, ".entry.ts")),
      `${importing(entry, [...touched, entry])}${reexport(entry, texts.get(entry)!)}`,
    );
  }
  for (const [name, text] of texts) {
    const linked = text.replace(DYNAMIC_IMPORT, (whole) => whole.replace(/\.ts"$/, '.entry.ts"'));
    const isHot = groups.some((group) => group.has(name));
    writeAtomically(join(source, name), isHot ? withEagerFunctions(linked) : linked);
  }
}

function reexport(entry: string, text: string): string {
  const from = `from "./${entry.split("/").at(-1)}";\n`;
  return `export * ${from}${/^export default /m.test(text) ? `export { default } ${from}` : ""}`;
}

/** Writes `main.js` and its chunks into `folder`. */
export async function bundle(root: string, folder: string): Promise<void> {
  const source = await Deno.makeTempDir({ prefix: "aat-build-" });
  try {
    const parts = ["cmd", "lib", "examples"].flatMap((part) =>
      listFiles(join(root, part), /./, true).map((name) => `${part}/${name}`)
    );
    for (const name of ["main.ts", "deno.json", "deno.lock", ...parts.filter((part) => !part.includes("/_output/"))]) {
      writeAtomically(join(source, name), Deno.readFileSync(join(root, name)));
    }
    for (const [name, text] of Object.entries(LAZY_LIBRARIES)) writeAtomically(join(source, name), text);
    groupHotModules(source);
    await output(
      Deno.execPath(),
      ["bundle", "-q", "--minify", "--code-splitting", "--outdir", folder, "main.entry.ts"],
      source,
    );
  } finally {
    await Deno.remove(source, { recursive: true });
  }
  const commit = await output("git", ["rev-parse", "--short", "HEAD"], root).catch(() => "none");
  const build = `commit: ${commit}, built: ${new Date().toISOString().slice(0, 10)}`;
  const entry = join(folder, "main.entry.js");
  writeAtomically(join(folder, "main.js"), prelude(build) + Deno.readTextFileSync(entry));
  await Deno.remove(entry);
  for (const name of listFiles(folder, /\.js$/, false)) {
    writeAtomically(join(folder, name), finished(Deno.readTextFileSync(join(folder, name))));
  }
}
