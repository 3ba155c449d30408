/** `agent audit`: a provider's advice on the design of the page. It decides nothing. */
import { problem } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { type Json, mapStrings } from "../../../core/json.ts";
import { counted, shorten, utf8 } from "../../../core/text.ts";
import type { Redactor } from "../../../run/redaction.ts";
import { PageBridge } from "../context/bridge.ts";
import type { ContextSnapshot } from "../context/protocol.ts";
import { fitsIn, wrongAnswer } from "../provider/answer.ts";
import { askOnce, type Terms } from "../provider/client.ts";
import { liesWithin, WHOLE } from "../provider/protocol.ts";
import { DESIGN_AUDIT, type DesignFinding, type Dimension } from "../provider/vision.ts";
import { type Output, output } from "../surface/surface.ts";
import type { AuditConfig } from "./config.ts";
import { portray, SCREENSHOT_PATH, type Sitting, unchangedBridge } from "./sitting.ts";

export const REPORT_PROTOCOL = "a3s.test.design-audit-report/1";
const LONGEST_ID = 128;

export interface AuditRequest {
  kind: "audit";
  dimensions: Dimension[];
  config: AuditConfig & Terms;
}

export interface Audited {
  report: { protocol: string; provenance: object; dimensions: Dimension[]; findings: DesignFinding[] };
  /** Whether the page's overlay took the findings. */
  projected_to_review: boolean;
}

/** The page's context leaves the machine, so it is redacted as any output is. */
function withoutSecrets(context: ContextSnapshot, redactor: Redactor): Json {
  const components = context.components.map((one) => ({ ...one, facts: redactor.data(one.facts) }));
  const known = { ...context, components, facts: redactor.data(context.facts) };
  return mapStrings(known as unknown as Json, (text) => redactor.text(text));
}

function faultOf(
  finding: DesignFinding,
  { dimensions, config }: AuditRequest,
  nodeIds: Set<string>,
): string | undefined {
  const { id, dimension, target } = finding;
  if (!fitsIn(id, LONGEST_ID)) return "has no proper id";
  if (!dimensions.includes(dimension)) return `is about ${dimension}, which was not asked for`;
  const texts = ["summary", "rationale", "recommendation"] as const;
  const unfit = texts.find((key) => !fitsIn(finding[key], config[`max_${key}_bytes`]));
  if (unfit) return `has a ${unfit} that is blank, or over max_${unfit}_bytes`;
  if (target.kind === "node" && !nodeIds.has(target.node_id)) return "is about a node that the page does not have";
  if (target.kind === "region" && !liesWithin(target.region, WHOLE)) return "is about a region outside the image";
}

function admitFindings(findings: DesignFinding[], request: AuditRequest, { nodes }: ContextSnapshot): void {
  const invalid = (fault: string) => wrongAnswer(DESIGN_AUDIT, fault);
  const { max_findings } = request.config;
  if (findings.length > max_findings) throw invalid(`it has more than max_findings (${max_findings})`);
  if (new Set(findings.map(({ id }) => id)).size < findings.length) throw invalid("two findings have the same id");
  const nodeIds = new Set(nodes.map(({ id }) => id));
  for (const finding of findings) {
    const fault = faultOf(finding, request, nodeIds);
    if (fault) throw invalid(`the finding ${shorten(JSON.stringify(finding.id), 80)} ${fault}`);
  }
}

export async function audit(asked: AuditRequest, sitting: Sitting): Promise<Output> {
  const { dimensions, config } = asked;
  const { surface, signal } = sitting;
  const bridge = await surface.during(signal, () => PageBridge.require(surface.browser.tab));
  const { binding, image, evidence, context } = await portray(sitting, "forensic");
  const unusable = (message: string) => problem("test.agent.design_audit.request_invalid", message);
  if (!context || context.truncated) throw unusable("the page's kit left some elements out");
  const page_context = withoutSecrets(context, surface.artifacts.redactor);
  const bytes = utf8(JSON.stringify(page_context));
  if (bytes.length > config.max_page_context_bytes) {
    throw unusable(
      `the page's context has ${bytes.length} bytes, and max_page_context_bytes is ${config.max_page_context_bytes}`,
    );
  }
  const bound = { ...binding, surface_revision: context.revision, page_context_sha256: digestOf(bytes) };
  const request = { screenshot_path: SCREENSHOT_PATH, page_context };
  const response = await askOnce(DESIGN_AUDIT, config, { request, image, echoed: { ...bound, dimensions }, signal });
  const { identity, usage, request_id = null, findings } = response;
  admitFindings(findings, asked, context);
  const provenance = { identity, ...bound, usage, request_id, authority: DESIGN_AUDIT.authority };
  const report = { protocol: REPORT_PROTOCOL, provenance, dimensions, findings };
  const projected_to_review = await surface.during(signal, async () => {
    await unchangedBridge(surface);
    return await bridge.reportDesignAudit(report);
  });
  const audited: Audited = { report, projected_to_review };
  return output(`the provider has ${counted(findings.length, "finding")}`, audited, evidence);
}
