#!/usr/bin/env node
// The `aat` that npm installs: it starts the program on the Deno that npm installed beside it.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const inPackage = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

function findDeno() {
  try {
    return require("deno/install_api.cjs").runInstall();
  } catch {
    return "deno";
  }
}

/** An install from git has no bundle, so it runs the source. With the lock file, Deno would fetch the tests' packages too. */
function programArguments() {
  if (existsSync(inPackage("bundle"))) {
    return [...require("../../bundle/package.json").denoArguments, inPackage("bundle/main.js")];
  }
  return ["run", "-q", "-A", "--no-lock", "--config", inPackage("deno.json"), inPackage("scripts/launched.ts")];
}

// A package.json in the user's folder is not ours to read. The program takes these out of its environment again.
const env = {
  ...process.env,
  AAT_LAUNCHER_ONLY: "DENO_NO_UPDATE_CHECK DENO_NO_PACKAGE_JSON",
  DENO_NO_UPDATE_CHECK: "1",
  DENO_NO_PACKAGE_JSON: "1",
};
const child = spawn(findDeno(), [...programArguments(), ...process.argv.slice(2)], { stdio: "inherit", env });

// The child must be the one to react, so that it can clean up. On Windows `kill` would end it at once, and it gets
// Ctrl-C from the console anyway.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (code) => process.exit(code ?? 130));
child.on("error", (error) => {
  process.stderr.write(`aat: cannot start Deno (${error.message}); install again without --omit=optional\n`);
  process.exit(2);
});
