#!/usr/bin/env node
// The `aat` that npm installs: it starts the bundle on the Deno that npm installed beside it.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";

const require = createRequire(import.meta.url);

function findDeno() {
  try {
    return require("deno/install_api.cjs").runInstall();
  } catch {
    return "deno";
  }
}

const { denoArguments } = require("../../bundle/package.json");
const args = [...denoArguments, require.resolve("../../bundle/main.js"), ...process.argv.slice(2)];
// A package.json in the user's folder is not ours to read. The program takes these out of its environment again.
const env = {
  ...process.env,
  AAT_LAUNCHER_ONLY: "DENO_NO_UPDATE_CHECK DENO_NO_PACKAGE_JSON",
  DENO_NO_UPDATE_CHECK: "1",
  DENO_NO_PACKAGE_JSON: "1",
};
const child = spawn(findDeno(), args, { stdio: "inherit", env });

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
