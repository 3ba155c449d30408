/** What `aat acl check` does with a `distributed_run` file. */
import { throwErrors } from "../../../lib/core/diagnostic.ts";
import { readConfig } from "../../../lib/suites/acl/distributed/config.ts";
import { readInputs } from "../../../lib/suites/acl/distributed/plan.ts";
import type { Suite } from "../../../lib/suites/acl/suite/read.ts";
import { warned } from "../suite.ts";

/** Checks the file and all that it would send, and asks no worker. Gives its suite. */
export function checkDistributed(path: string, strict: boolean): Suite {
  return warned((warnings) => {
    const { bundle } = readInputs(readConfig(path, warnings), warnings);
    if (strict) throwErrors(warnings.splice(0).map((found) => ({ ...found, severity: "error" })));
    return bundle.suite;
  });
}
