/** The report folder, which `run` writes and `ui` reads. */
import { resolve } from "../../lib/core/path.ts";
import type { WantedReport } from "../../lib/report/write.ts";
import { DEFAULT_REPORT_DIR } from "../../lib/suites/spectest/archives.ts";
import { flag } from "../frame/command.ts";

export const REPORT_DIR_FLAG = {
  "report-dir": flag.text("DIR", "the folder of reports and archives", DEFAULT_REPORT_DIR),
};

/** The reports that SpecTest writes and that other commands can write too. */
export function reportsIn(reportDir: string, sarif: string | undefined): WantedReport[] {
  const reports: WantedReport[] = [
    { format: "junit", path: resolve(reportDir, "junit.xml") },
    { format: "html", path: resolve(reportDir, "report.html") },
  ];
  return sarif ? [...reports, { format: "sarif", path: sarif }] : reports;
}
