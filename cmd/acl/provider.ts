import { own } from "../../lib/core/json.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { PROTOCOLS, providerSchema } from "../../lib/suites/acl/provider/schema.ts";
import { defineCommand, usageProblem } from "../frame/command.ts";
import { COMPACT_FLAG } from "./distributed/flags.ts";

const KINDS = Object.keys(PROTOCOLS);

export default defineCommand({
  args: [{ name: "kind", doc: KINDS.join(", "), choices: KINDS }],
  flags: COMPACT_FLAG,

  run({ args: [kind], flags }) {
    const protocol = own(PROTOCOLS, kind);
    if (!protocol) throw usageProblem(`unknown kind of provider "${kind}"${suggestion(kind, KINDS, "valid")}`);
    stdout.json(providerSchema(protocol), flags.compact);
    return 0;
  },
});
