/** Where SpecTest keeps its runs. `aat web` looks there too. */
import { resolve } from "../../core/path.ts";

export const DEFAULT_REPORT_DIR = "reports";

export function archivesIn(reportDir: string): string {
  return resolve(reportDir, "runs");
}
