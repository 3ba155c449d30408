/** Writes `bundle/`, which the npm package runs. npm calls it before it packs, and when it installs from git. */
import { kindOf } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { bundle } from "../bundle.ts";
import { ENGINE_FLAGS, RUN_FLAGS } from "../launcher.ts";
import { ROOT } from "../root.ts";

const folder = join(ROOT, "bundle");
if (kindOf(folder)) await Deno.remove(folder, { recursive: true });
await bundle(folder);
const settings = { type: "module", denoArguments: [...RUN_FLAGS.split(" "), ENGINE_FLAGS] };
await Deno.writeTextFile(join(folder, "package.json"), JSON.stringify(settings));
