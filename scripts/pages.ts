/** Bundles the scripts that run in a browser: `deno task pages`. The results are committed. */
import { listFiles } from "../lib/core/files.ts";
import { join } from "../lib/core/path.ts";
import { utf8 } from "../lib/core/text.ts";
import { ROOT } from "./root.ts";

export interface Bundle {
  /** It holds `main.ts`. */
  folder: string;
  sources: RegExp;
  /** What the script takes in from outside its own folder. */
  shared: string[];
  built: string;
}

export const BUNDLES: Bundle[] = [
  // The web UI and the HTML report.
  {
    folder: "lib/report/pages/app",
    sources: /\.ts$/,
    shared: ["lib/core/duration.ts", "lib/core/exact.ts"],
    built: "lib/report/pages/app.js.txt",
  },
  // The bridge and the review overlay of aat acl.
  {
    folder: "lib/suites/acl/kit/page",
    sources: /\.(?:ts|css)$/,
    shared: ["lib/core/sensitive/names.ts", "lib/transport/browser/page/semantics.ts"],
    built: "lib/suites/acl/kit/kit.js.txt",
  },
];

/** The bundle's first line. It stands for the sources, so a test can tell a stale bundle without the bundler. */
export async function stamp({ folder, sources, shared }: Bundle): Promise<string> {
  const files = [...listFiles(join(ROOT, folder), sources, true).map((name) => `${folder}/${name}`), ...shared];
  const text = files.map((name) => Deno.readTextFileSync(join(ROOT, name))).join("").replaceAll("\r\n", "\n");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(text))).toHex();
  return `// Built by deno task pages from ${digest}`;
}

async function build(bundle: Bundle): Promise<void> {
  const args = ["bundle", "-q", "--minify", "--platform", "browser", join(ROOT, bundle.folder, "main.ts")];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  const code = new TextDecoder().decode(stdout);
  if (!success || /<\/script|<!--/i.test(code)) throw new Error("the script did not build, or cannot be put in a page");
  Deno.writeTextFileSync(join(ROOT, bundle.built), `${await stamp(bundle)}\n${code}`);
}

if (import.meta.main) await Promise.all(BUNDLES.map(build));
