import { own } from "../../lib/core/json.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { PROTOCOLS, providerSchema } from "../../lib/suites/acl/provider/schema.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";

const KINDS = Object.keys(PROTOCOLS);

export default defineCommand({
  args: [{ name: "kind", doc: KINDS.join(", "), choices: KINDS }],
  flags: { compact: flag.boolean("print the JSON on one line") },

  run({ args: [kind], flags }) {
    const protocol = own(PROTOCOLS, kind);
    if (!protocol) throw usageProblem(`unknown kind of provider "${kind}"${suggestion(kind, KINDS, "valid")}`);
    if (flags.compact) stdout.line(JSON.stringify(providerSchema(protocol)));
    else stdout.json(providerSchema(protocol));
    return 0;
  },
});
