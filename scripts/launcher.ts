/** The scripts that start a build: `aat` for a POSIX shell, and `aat.cmd` for Windows. */

/** The variable in which the launcher lists the variables that it set for Deno alone. */
export const LAUNCHER_ONLY = "AAT_LAUNCHER_ONLY";

const TUNING = [
  // A young heap of fixed size saves a short run many small collections, and keeps a long one from growing it.
  "--min-semi-space-size=8",
  "--max-semi-space-size=8",
  // A short run ends before a full collection or the optimising compilers could pay for themselves.
  "--initial-old-space-size=32",
  "--invocation-count-for-maglev=1000",
  "--invocation-count-for-turbofan=20000",
];

/** For a binary, which keeps no compiled code between runs. */
export const ENGINE_FLAGS = `--v8-flags=${TUNING}`;

/** With `--no-lazy` the code cache holds every function of a chunk, so that a run has none left to compile. */
export const CACHING_ENGINE_FLAGS = `${ENGINE_FLAGS},--no-lazy`;

/** Without the last flag, Deno reads the chunks of every command before it starts one. */
export const RUN_FLAGS = "run -q -A --no-config --no-lock --no-npm --no-remote --unstable-lazy-dynamic-imports";

// Deno keeps one compiled copy of its own scripts, valid for one set of engine flags. In a shared cache, aat and any
// other Deno program would each throw away the other's. The launcher for Windows shares the cache, and sets no flags.
export const SHELL_LAUNCHER = `#!/bin/sh
self=$0
if [ -L "$self" ]; then self=$(realpath "$self"); fi
case $self in */*) here=\${self%/*} ;; *) here=. ;; esac
export ${LAUNCHER_ONLY}="DENO_NO_UPDATE_CHECK DENO_NO_PACKAGE_JSON" DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1
if [ -z "$DENO_DIR" ] && [ -n "$HOME" ]; then
  export ${LAUNCHER_ONLY}="$${LAUNCHER_ONLY} DENO_DIR" DENO_DIR="\${XDG_CACHE_HOME:-$HOME/.cache}/aat"
fi
exec "$here/deno" ${RUN_FLAGS} ${CACHING_ENGINE_FLAGS} "$here/main.js" "$@"
`;

export const WINDOWS_LAUNCHER = `@"%~dp0deno.exe" ${RUN_FLAGS} "%~dp0main.js" %*\r\n`;
