/** `aat arazzo schema`. */
import { problem } from "../../lib/core/diagnostic.ts";
import { own } from "../../lib/core/json.ts";
import { DIALECT } from "../../lib/core/shape/mod.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { SCHEMAS } from "../../lib/suites/arazzo/record/schemas.ts";
import { arazzoCommand } from "./frame.ts";

export default arazzoCommand("schema", {
  args: [{ name: "command", doc: "a command, trace, export-run or document; without one, the names", optional: true }],
  flags: {},
  run({ args: [name] }) {
    const names = Object.keys(SCHEMAS);
    const schema = own(SCHEMAS, name);
    if (name !== undefined && !schema) {
      throw problem("unknown-command", `there is no schema "${name}"${suggestion(name, names, "schemas")}`);
    }
    stdout.json(schema ? { $schema: DIALECT, title: name, ...schema } : names);
    return 0;
  },
});
