import { stdout } from "../lib/report/terminal/screen.ts";
import { primer } from "../lib/suites/graph/describe/mod.ts";
import { defineCommand } from "./frame/command.ts";

export default defineCommand({
  flags: {},
  run() {
    stdout.write(primer());
    return 0;
  },
});
