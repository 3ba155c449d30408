/**
 * Writes the npm package, with the bundled program in it: `deno task pack [FOLDER]`. This is no `prepack` script, since
 * npm cannot install a package that has one globally from git.
 */
import { join, resolve } from "../../lib/core/path.ts";
import { bundle, outputOf } from "../bundle.ts";
import { CACHING_ENGINE_FLAGS, RUN_FLAGS } from "../launcher.ts";
import { ROOT } from "../root.ts";

const folder = join(ROOT, "bundle");
await Deno.mkdir(folder);
try {
  await bundle(folder);
  const settings = { type: "module", denoArguments: [...RUN_FLAGS.split(" "), CACHING_ENGINE_FLAGS] };
  await Deno.writeTextFile(join(folder, "package.json"), JSON.stringify(settings));
  const destination = resolve(Deno.args[0] ?? ROOT);
  const name = await outputOf("npm", ["pack", "--silent", "--pack-destination", destination], ROOT);
  console.log(`Packed ${join(destination, name)}`);
} finally {
  await Deno.remove(folder, { recursive: true });
}
