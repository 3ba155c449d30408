import { Problem } from "../lib/core/diagnostic.ts";
import { Secrets } from "../lib/core/secrets.ts";
import { readEnvironmentFile, requireKnownVars } from "../lib/environment/file.ts";
import { Target } from "../lib/environment/target.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { environmentPath, findManifest, noManifest } from "../lib/suites/graph/project/mod.ts";
import { defineCommand, flag } from "./frame/command.ts";
import { MANIFEST_FLAG, VAR_FLAG } from "./frame/project.ts";

export default defineCommand({
  flags: {
    ...MANIFEST_FLAG,
    "env-config": flag.text("FILE", "the environment file, in place of the manifest's"),
    ...VAR_FLAG,
    json: flag.boolean("print the list as JSON"),
  },
  run({ flags }) {
    const manifest = findManifest(flags.manifest);
    if (!manifest && !flags["env-config"]) throw noManifest();
    const { isMulti, names, knownVars, build } = readEnvironmentFile(environmentPath(manifest, flags["env-config"]));
    requireKnownVars(Object.fromEntries(flags.var), knownVars);
    const rows = names.map((name) => {
      try {
        const target = new Target(build(isMulti ? name : undefined, Object.fromEntries(flags.var)));
        const secrets = new Secrets();
        target.registerSecrets(secrets);
        return { name, base_url: secrets.hide(target.environment.apiBaseUrl ?? "") || undefined };
      } catch (thrown) {
        if (!isMulti || !(thrown instanceof Problem)) throw thrown;
        return { name, error: thrown.message.split("\n")[0] };
      }
    });
    if (flags.json) stdout.json(rows);
    else if (!isMulti) stdout.line(stdout.paint(`Single environment: ${rows[0].name} (${rows[0].base_url})`));
    else {
      for (const { name, base_url, error } of rows) {
        stdout.line(
          stdout.paint(`  ${name.padEnd(12)} ${error ? `(error: ${error})` : base_url ?? "(overrides only)"}`),
        );
      }
    }
    return 0;
  },
});
