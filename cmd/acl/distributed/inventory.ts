import { stdout } from "../../../lib/report/terminal/screen.ts";
import { hideCredentials } from "../../../lib/serve/worker/credential.ts";
import { hasTmux, takeInventory } from "../../../lib/serve/worker/inventory.ts";
import { defineCommand } from "../../frame/command.ts";
import { INVENTORY_FLAGS, wantedFrom, warn } from "./worker_flags.ts";

const CLEANUP_MS = 10_000;

export default defineCommand({
  details: "The terminal is listed if tmux is installed. A browser is started, to prove that it works.",
  flags: INVENTORY_FLAGS,

  async run({ flags }) {
    hideCredentials(undefined, warn);
    stdout.json(await takeInventory(await wantedFrom(flags, hasTmux(), CLEANUP_MS)), flags.compact);
    return 0;
  },
});
