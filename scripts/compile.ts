/** Writes standalone binaries and their checksums: `deno task compile [FOLDER] [TARGET…]`. By default, all to `release/`. */
import { scratchFolder } from "../lib/core/files.ts";
import { join, resolve } from "../lib/core/path.ts";
import { bundle, outputOf } from "./bundle.ts";
import { ENGINE_FLAGS } from "./launcher.ts";
import { ROOT } from "./root.ts";

const TARGETS: Record<string, string> = {
  "linux-x64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "macos-x64": "x86_64-apple-darwin",
  "macos-arm64": "aarch64-apple-darwin",
  "windows-x64": "x86_64-pc-windows-msvc",
};

const [given = join(ROOT, "release"), ...chosen] = Deno.args;
const folder = resolve(given);
const stray = chosen.find((name) => !Object.hasOwn(TARGETS, name));
if (stray) throw new Error(`unknown target ${stray}; choose from ${Object.keys(TARGETS).join(", ")}`);

// A binary holds the very chunks that `dist/` does.
const chunks = scratchFolder();
await bundle(chunks);

await Deno.mkdir(folder, { recursive: true });
for (const name of chosen.length > 0 ? chosen : Object.keys(TARGETS)) {
  const file = `aat-${name}${name.startsWith("windows") ? ".exe" : ""}`;
  // A binary would keep its code cache in the shared temporary folder, where another user could plant one.
  const options = ["-q", "-A", "--no-check", "--no-config", "--no-code-cache", ENGINE_FLAGS, "--target", TARGETS[name]];
  await outputOf(Deno.execPath(), ["compile", ...options, "--output", join(folder, file), "main.js"], chunks);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await Deno.readFile(join(folder, file))));
  await Deno.writeTextFile(join(folder, `${file}.sha256`), `${digest.toHex()}  ${file}\n`);
  console.log(`Compiled ${join(folder, file)}`);
}
