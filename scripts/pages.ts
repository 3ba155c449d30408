/** Bundles the script of the web UI and the HTML report: `deno task pages`. The result is committed. */
import { listFiles } from "../lib/core/files.ts";
import { join } from "../lib/core/path.ts";
import { utf8 } from "../lib/core/text.ts";
import { ROOT } from "./root.ts";

const PAGES = join(ROOT, "lib/report/pages");
export const BUILT = join(PAGES, "app.js.txt");
/** What the script takes in from outside its own folder. */
const SHARED = ["../../core/duration.ts", "../../core/exact.ts"];

/** The bundle's first line. It stands for the sources, so a test can tell a stale bundle without the bundler. */
export async function stamp(): Promise<string> {
  const files = [...listFiles(join(PAGES, "app"), /\.ts$/, true).map((name) => `app/${name}`), ...SHARED];
  const text = files.map((name) => Deno.readTextFileSync(join(PAGES, name))).join("").replaceAll("\r\n", "\n");
  return `// Built by deno task pages from ${
    new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(text))).toHex()
  }`;
}

if (import.meta.main) {
  const args = ["bundle", "-q", "--minify", "--platform", "browser", join(PAGES, "app/main.ts")];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  const code = new TextDecoder().decode(stdout);
  if (!success || /<\/script|<!--/i.test(code)) throw new Error("the script did not build, or cannot be put in a page");
  Deno.writeTextFileSync(BUILT, `${await stamp()}\n${code}`);
}
