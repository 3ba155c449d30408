/** The report folder, which `run` writes and `ui` reads. */
import { resolve } from "../../lib/core/path.ts";
import { flag } from "../frame/command.ts";

export const REPORT_DIR_FLAG = { "report-dir": flag.text("DIR", "the folder of reports and archives", "reports") };

export function archivesIn(reportDir: string): string {
  return resolve(reportDir, "runs");
}
