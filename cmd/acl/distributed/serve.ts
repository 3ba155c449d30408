import { untilAborted } from "../../../lib/core/clock.ts";
import { resolve } from "../../../lib/core/path.ts";
import { stderr, stdout } from "../../../lib/report/terminal/screen.ts";
import { takeCredential } from "../../../lib/serve/worker/credential.ts";
import { takeInventory } from "../../../lib/serve/worker/inventory.ts";
import { loopbackAddress, serveWorker } from "../../../lib/serve/worker/serve.ts";
import { DIGEST_PATTERN, DIGEST_RULE, ID_PATTERN, ID_RULE } from "../../../lib/suites/acl/remote/fields.ts";
import type { Snapshot } from "../../../lib/suites/acl/remote/jobs.ts";
import { limitsInForce } from "../../../lib/suites/acl/remote/limits.ts";
import { defineCommand, flag, usageProblem } from "../../frame/command.ts";
import { INVENTORY_FLAGS, RETENTION_FLAGS, retentionFrom, wantedFrom, warn } from "./worker_flags.ts";
import { PROFILE_FLAGS, profileFrom } from "./profile.ts";

function required(name: string, value: string | undefined, pattern: RegExp, rule: string): string {
  if (value !== undefined && pattern.test(value)) return value;
  throw usageProblem(`--${name} ${value === undefined ? "is required, and takes" : "takes"} ${rule}`);
}

function showChange({ job_id, state, error }: Snapshot): void {
  stderr.line(stderr.paint(`${new Date().toISOString()} ${job_id} ${state}${error ? `: ${error.message}` : ""}`));
}

export default defineCommand({
  details: "It prints its address and what it offers as JSON, and then runs one job at a time until Ctrl-C.",
  flags: {
    "instance-id": flag.text("ID", "the name that coordinators know it by (required)"),
    "image-digest": flag.text("DIGEST", "the digest of the image that it runs in, which is taken on trust (required)"),
    "authorization-env": flag.text("NAME", "the variable that holds the Authorization header to expect (required)"),
    "listen": flag.text("HOST:PORT", "a loopback address; the port 0 means any free one", "127.0.0.1:0"),
    "state-root": flag.text("DIR", "where it keeps its jobs", ".a3s-test/remote-worker"),
    "max-queued-jobs": flag.integer("how many jobs may wait", 1, 16 as number),
    ...INVENTORY_FLAGS,
    ...PROFILE_FLAGS,
    ...RETENTION_FLAGS,
  },

  async run({ flags, interrupt }) {
    const instance_id = required("instance-id", flags["instance-id"], ID_PATTERN, ID_RULE);
    const image_digest = required("image-digest", flags["image-digest"], DIGEST_PATTERN, DIGEST_RULE);
    const variable = required("authorization-env", flags["authorization-env"], /^\w+$/, "the name of a variable");
    const address = loopbackAddress(flags.listen);
    const credential = takeCredential(variable, warn);
    const wanted = await wantedFrom(flags, flags["tui-executable"] !== undefined, flags["cleanup-timeout-ms"]);
    if (!wanted.web && !wanted.gui && !wanted.terminal) {
      throw usageProblem("a worker needs a surface", "give --browser-driver, --tui-executable or --gui-host-profile");
    }
    const profile = profileFrom(flags, wanted);
    const inventory = await takeInventory(wanted);
    const signal = interrupt();
    const serving = serveWorker({
      ...{ address, credential, inventory, profile, warn },
      identity: { instance_id, image_digest },
      stateRoot: resolve(flags["state-root"]),
      limits: limitsInForce(flags["max-queued-jobs"], flags["cleanup-timeout-ms"]),
      retention: retentionFrom(flags),
      onChange: showChange,
    });
    stdout.json(serving.ready, flags.compact);
    await untilAborted(signal);
    await serving.close();
    return 0;
  },
});
