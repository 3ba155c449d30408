/** Writes `dist/`: the bundle, the runtime and the `aat` launcher. */
import { kindOf, listFolder } from "../lib/core/files.ts";
import { join, resolve } from "../lib/core/path.ts";
import { bundle } from "./bundle.ts";
import { SHELL_LAUNCHER, WINDOWS_LAUNCHER } from "./launcher.ts";
import { ROOT } from "./root.ts";

/** The files of a build: the launchers, the runtime, and chunks with a hash in their names. */
const BUILT = /^(?:aat|aat\.cmd|deno|deno\.exe|main\.js|launched\.js|.+-[A-Z\d]{8}\.js)$/;

const dist = resolve(Deno.args[0] ?? join(ROOT, "dist"));

// The folder may be named on the command line, so only the files of an earlier build are replaced.
const taken = listFolder(dist).map(({ name }) => name).filter((name) => BUILT.test(name));
if (taken.length > 0 && !kindOf(join(dist, "aat.cmd"))) throw new Error(`${join(dist, taken[0])} is not of a build`);
for (const name of taken.filter((name) => name !== "aat.cmd")) await Deno.remove(join(dist, name));
await Deno.mkdir(dist, { recursive: true });
await Deno.writeTextFile(join(dist, "aat.cmd"), WINDOWS_LAUNCHER);
await bundle(dist);

// The runtime goes beside the bundle, so the folder works on its own and when moved.
const runtime = join(dist, Deno.build.os === "windows" ? "deno.exe" : "deno");
await Deno.link(Deno.execPath(), runtime).catch(() => Deno.copyFile(Deno.execPath(), runtime));

await Deno.writeTextFile(join(dist, "aat"), SHELL_LAUNCHER, { mode: 0o755 });
console.log(`Built ${join(dist, "aat")}`);
