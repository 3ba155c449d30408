#!/usr/bin/env node
// The `aat` that npm installs: it starts the source on the Deno that npm installed beside it.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";
import { fileURLToPath } from "node:url";

const inPackage = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

function findDeno() {
  try {
    return createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  } catch {
    return "deno";
  }
}

// With the lock file, Deno would also download the packages that only the tests use.
const args = ["run", "-q", "-A", "--no-lock", "--config", inPackage("deno.json"), inPackage("main.ts")];
const child = spawn(findDeno(), [...args, ...process.argv.slice(2)], { stdio: "inherit" });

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
