/** Writes `dist/`: the bundle, split so that a command loads only what it needs, and the `aat` launcher. */
import { kindOf } from "../lib/core/files.ts";
import { join, resolve } from "../lib/core/path.ts";
import { bundle, ENGINE_FLAGS } from "./bundle.ts";
import { LAUNCHER_ONLY } from "./startup.ts";

const root = join(import.meta.dirname!, "..");
const dist = resolve(Deno.args[0] ?? join(root, "dist"));

// Only an earlier build is replaced: the folder may be named on the command line.
if (kindOf(join(dist, "aat.cmd"))) await Deno.remove(dist, { recursive: true });
await bundle(root, dist);

// The runtime goes beside the bundle, so the folder works on its own and when moved.
const runtime = join(dist, Deno.build.os === "windows" ? "deno.exe" : "deno");
await Deno.link(Deno.execPath(), runtime).catch(() => Deno.copyFile(Deno.execPath(), runtime));

const flags = "run -q -A --no-config --no-lock --no-npm --no-remote";
// Deno keeps one compiled copy of its own scripts, valid for one set of engine flags. In a shared cache, aat and any
// other Deno program would each throw away the other's. The launcher for Windows shares the cache, and sets no flags.
const launcher = `#!/bin/sh
self=$0
if [ -L "$self" ]; then self=$(realpath "$self"); fi
case $self in */*) here=\${self%/*} ;; *) here=. ;; esac
export ${LAUNCHER_ONLY}="DENO_NO_UPDATE_CHECK DENO_NO_PACKAGE_JSON" DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1
if [ -z "$DENO_DIR" ] && [ -n "$HOME" ]; then
  export ${LAUNCHER_ONLY}="$${LAUNCHER_ONLY} DENO_DIR" DENO_DIR="\${XDG_CACHE_HOME:-$HOME/.cache}/aat"
fi
exec "$here/deno" ${flags} ${ENGINE_FLAGS} "$here/main.js" "$@"
`;
await Deno.writeTextFile(join(dist, "aat"), launcher, { mode: 0o755 });
await Deno.writeTextFile(join(dist, "aat.cmd"), `@"%~dp0deno.exe" ${flags} "%~dp0main.js" %*\r\n`);
console.log(`Built ${join(dist, "aat")}`);
