/** The flags of a worker, and the settings that they give. */
import { warning } from "../../../lib/core/diagnostic.ts";
import type { Wanted } from "../../../lib/serve/worker/inventory.ts";
import type { RetentionPolicy } from "../../../lib/suites/acl/remote/artifacts.ts";
import { MOST_LANES } from "../../../lib/suites/acl/remote/fields.ts";
import { findBrowser } from "../../../lib/transport/browser/launch.ts";
import { flag, type FlagValues, usageProblem } from "../../frame/command.ts";
import { showWarnings } from "../../frame/dispatch.ts";
import { COMPACT_FLAG } from "./flags.ts";
import { bounded, BROWSER_FLAGS } from "../options.ts";
import { warned } from "../suite.ts";

const DAY_MS = 24 * 3_600_000;

export const INVENTORY_FLAGS = {
  "browser-driver": flag.choice(
    ["a3s", "standalone"],
    "offer the web surface; either way aat drives the browser itself",
  ),
  "browser-executable": BROWSER_FLAGS["browser-executable"],
  "gui-host-profile": flag.text("FILE", "offer the gui surface, for the application that this gui_host block names"),
  "max-parallel-scenarios": bounded("how many scenarios it may run at once", 1, MOST_LANES, 1),
  ...COMPACT_FLAG,
};

export const RETENTION_FLAGS = {
  "retention-max-jobs": flag.integer("how many finished jobs keep their files", 1, 256 as number),
  "retention-max-bytes": flag.integer("how many bytes of reports and evidence are kept", 1, 20 * 2 ** 30),
  "retention-max-age-ms": flag.integer("how long a job keeps its files", 1, 7 * DAY_MS),
  "report-index-max-jobs": flag.integer("how many finished jobs keep their record", 1, 10_000 as number),
  "report-index-max-age-ms": flag.integer("how long a job keeps its record", 1, 90 * DAY_MS),
};

export function retentionFrom(flags: FlagValues<typeof RETENTION_FLAGS>): RetentionPolicy {
  return {
    max_retained_jobs: flags["retention-max-jobs"],
    max_retained_bytes: flags["retention-max-bytes"],
    max_retention_age_ms: flags["retention-max-age-ms"],
    max_indexed_jobs: flags["report-index-max-jobs"],
    max_index_age_ms: flags["report-index-max-age-ms"],
  };
}

async function guiHostAt(path: string, cleanupTimeoutMs: number): Promise<Wanted["gui"]> {
  const { readGuiHost } = await import("../../../lib/suites/acl/gui/host.ts");
  return warned((warnings) => readGuiHost(path, cleanupTimeoutMs, warnings));
}

export async function wantedFrom(
  flags: FlagValues<typeof INVENTORY_FLAGS>,
  terminal: boolean,
  cleanupTimeoutMs: number,
): Promise<Wanted> {
  const { "browser-driver": driver, "browser-executable": named } = flags;
  if (named !== undefined && !driver) throw usageProblem("--browser-executable has no use without --browser-driver");
  // Jobs run in folders of their own, so the browser is found once, from here.
  const web = driver && { driver, browser: { executable: findBrowser(named) ?? named, cleanupTimeoutMs } };
  const profile = flags["gui-host-profile"];
  const gui = profile === undefined ? undefined : await guiHostAt(profile, cleanupTimeoutMs);
  return { web, gui, terminal, lanes: flags["max-parallel-scenarios"] };
}

export function warn(message: string): void {
  showWarnings([warning("worker", message)]);
}
