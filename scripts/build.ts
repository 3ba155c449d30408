/** Writes `dist/`: the bundle, split so that a command loads only what it needs, and the `aat` launcher. */
import { join } from "../lib/core/path.ts";

const root = join(import.meta.dirname!, "..");
const dist = Deno.args[0] ?? join(root, "dist");

async function output(program: string, args: string[]): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd: root }).output();
  if (!success) throw new Error(`${program} ${args[0]} failed:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

await Deno.remove(dist, { recursive: true }).catch(() => {});
await output(Deno.execPath(), ["bundle", "-q", "--minify", "--code-splitting", "--outdir", dist, "main.ts"]);

// The bundler puts its `require` in a chunk that every command loads, and importing node:module doubles start-up time.
const EAGER_REQUIRE = /import\s*\{createRequire as (\w+)\}\s*from\s*"node:module";/;
const LAZY_REQUIRE = 'var $1=url=>id=>process.getBuiltinModule("node:module").createRequire(url)(id);';
for (const { name } of [...Deno.readDirSync(dist)]) {
  const code = await Deno.readTextFile(join(dist, name));
  if (EAGER_REQUIRE.test(code)) await Deno.writeTextFile(join(dist, name), code.replace(EAGER_REQUIRE, LAZY_REQUIRE));
}

const commit = await output("git", ["rev-parse", "--short", "HEAD"]).catch(() => "none");
const build = JSON.stringify(`commit: ${commit}, built: ${new Date().toISOString().slice(0, 10)}`);
const entry = join(dist, "main.js");
await Deno.writeTextFile(entry, `globalThis.AAT_BUILD=${build};${await Deno.readTextFile(entry)}`);

// The runtime goes beside the bundle, so the folder works on its own and when moved.
const runtime = join(dist, Deno.build.os === "windows" ? "deno.exe" : "deno");
await Deno.link(Deno.execPath(), runtime).catch(() => Deno.copyFile(Deno.execPath(), runtime));

const flags = "run -q -A --no-config --no-lock --no-npm --no-remote";
const launcher = `#!/bin/sh
self=$0
if [ -L "$self" ]; then self=$(realpath "$self"); fi
case $self in */*) here=\${self%/*} ;; *) here=. ;; esac
DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 exec "$here/deno" ${flags} "$here/main.js" "$@"
`;
await Deno.writeTextFile(join(dist, "aat"), launcher, { mode: 0o755 });
await Deno.writeTextFile(join(dist, "aat.cmd"), `@"%~dp0deno.exe" ${flags} "%~dp0main.js" %*\r\n`);
console.log(`Built ${join(dist, "aat")}`);
