/** The object that `aat` calls in the page. Its methods are those of Test Kit's bridge, and `restoreRepair`. */
import type { Draft, Finding, PageEvent } from "../../context/findings.ts";
import type { SnapshotRequest } from "../../context/protocol.ts";
import { elementOf } from "./elements.ts";
import type { Repairs } from "./repairs.ts";
import type { Revisions } from "./revisions.ts";
import { PROTOCOL, SDK_VERSION, type Snapshots } from "./snapshots.ts";
import type { AuditReport, QualityReport, Suggestions } from "./suggestions.ts";

const CAPABILITIES = [
  "bounded_snapshot",
  "component_boundaries",
  "geometry",
  "repair_queue",
  "revision_wait",
  "scoped_inspection",
];

/** Without `suggestions` there is no overlay to show them in. */
export function createBridge(revisions: Revisions, snapshots: Snapshots, repairs: Repairs, suggestions?: Suggestions) {
  const about = { sdkVersion: SDK_VERSION, capabilities: CAPABILITIES };
  return {
    probe: () => ({ protocol: PROTOCOL, ...about }),
    handshake: () => ({
      protocol: "a3s.test.testkit-handshake/1",
      packageName: "aat",
      pageContextProtocol: PROTOCOL,
      ...about,
    }),
    snapshot: (request?: SnapshotRequest) => snapshots.take(request),
    resolve: elementOf,
    waitForChange: (revision: number, timeoutMs: number) => revisions.after(revision, timeoutMs),
    async waitForDiff({ timeoutMs, ...request }: SnapshotRequest & { sinceRevision: number; timeoutMs: number }) {
      const revision = await revisions.after(request.sinceRevision, timeoutMs);
      return revision === null ? null : snapshots.take({ ...request, detail: "diff" });
    },
    subscribe(listener: (event: object) => void): () => void {
      const stops = [
        revisions.onChange((revision) => listener({ type: "context.revision", revision })),
        repairs.onChange(listener),
      ];
      return () => stops.forEach((stop) => stop());
    },
    submitRepair: ({ findings, batchId }: { findings: Draft[]; batchId?: string }) => repairs.submit(findings, batchId),
    restoreRepair: (finding: Finding) => repairs.restore(finding),
    listRepairs: () => repairs.list(),
    peekRepairBatch: (most = 50) => repairs.list().filter(({ status }) => status === "queued").slice(0, most),
    submitRepairAction: repairs.act.bind(repairs),
    takeRepairActions: (most = 50) => repairs.takeActions(most),
    applyRepairEvent: (event: PageEvent) => repairs.apply(event),
    reportQuality: (report: QualityReport) => suggestions?.reportQuality(report) ?? false,
    reportDesignAudit: (report: AuditReport) => suggestions?.reportAudit(report) ?? false,
  };
}
