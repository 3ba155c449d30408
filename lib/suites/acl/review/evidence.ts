/** Captures a page for the ledger: the marked nodes, the errors so far, and a screenshot. */
import { sha256 } from "../../../core/digest.ts";
import { shorten } from "../../../core/text.ts";
import { screenshot } from "../../../transport/browser/capture.ts";
import type { LogEntry } from "../../../transport/browser/logs.ts";
import { isPageChange, type PageBridge } from "../context/bridge.ts";
import type { Finding } from "../context/findings.ts";
import type { ContextNode, ContextSnapshot } from "../context/protocol.ts";
import type { Evidence } from "../ledger/entries.ts";
import type { RepairRecord } from "../ledger/record.ts";
import type { WebSurface } from "../web/surface.ts";
import { counterparts } from "./targets.ts";

const MOST_TARGETS = 200;
const MOST_ERRORS = 200;

/** A finding, and the session that it is looked at from. */
export interface Subject {
  record: RepairRecord;
  /** The finding's address, with any secret in it. */
  url: string;
  live: WebSurface;
  /** The person's tab, if it is still on that page. */
  tab?: PageBridge;
}

/** The nodes that a finding is about. A kit leaves them out of a finding on a long page, and then evidence has them. */
export function markedNodes({ finding, attempts, before_evidence }: RepairRecord): ContextNode[] {
  if (finding.context.nodes.length > 0) return finding.context.nodes;
  return (attempts[0]?.beforeEvidence ?? before_evidence)?.context.nodes ?? [];
}

export interface Reading {
  bridge: PageBridge;
  /** Every element of the page. */
  whole: ContextSnapshot;
  /** Those that the finding is about. */
  targets: ContextNode[];
}

export async function readPage(bridge: PageBridge, record: RepairRecord): Promise<Reading> {
  const { finding } = record;
  const request = { detail: "forensic", ui: false } as const;
  // Test Kit cannot give all of a long page that never holds still, but it can give the first part.
  const whole = await bridge.wholeSnapshot(request).catch((thrown) => {
    if (!isPageChange(thrown)) throw thrown;
    return bridge.snapshot(request);
  });
  const ids = new Set(isFromThisLoad(finding, bridge) ? finding.target.nodeIds : []);
  const same = whole.nodes.filter(({ id }) => ids.has(id));
  const isWhole = same.length > 0 && same.length === ids.size;
  const targets = isWhole ? same : counterparts(markedNodes(record), finding, whole);
  return { bridge, whole, targets: targets.slice(0, MOST_TARGETS) };
}

function isFromThisLoad({ submittedAt }: Finding, { loadedAt }: PageBridge): boolean {
  return Date.parse(submittedAt) >= loadedAt;
}

/** A stack's line numbers and a URL's query change with every edit, though the error is the same. */
function gistsOf(entries: readonly LogEntry[], { artifacts: { redactor } }: WebSurface): string[] {
  const gists = entries.map(({ text, url, line }) => {
    const resource = line === undefined && url ? ` (${url.split("?")[0]})` : "";
    return shorten(redactor.text(text.split("\n")[0] + resource), 300);
  });
  return [...new Set(gists)].slice(-MOST_ERRORS);
}

/** The browser asks for an icon by itself, and at a time of its own. */
function consoleErrorsOf({ browser }: WebSurface): LogEntry[] {
  return browser.logs.messages.filter(({ type, url }) => type === "error" && !url?.endsWith("/favicon.ico"));
}

export function errorsOf(surface: WebSurface): Evidence["errors"] {
  return { console: gistsOf(consoleErrorsOf(surface), surface), page: gistsOf(surface.browser.logs.errors, surface) };
}

/** The reading is of a tab of `surface`, and `name` is the screenshot's path among the session's artifacts. */
export async function capture(
  { live }: Subject,
  surface: WebSurface,
  { bridge, whole, targets }: Reading,
  name: string,
): Promise<Evidence> {
  const { artifacts } = live;
  const { redactor } = artifacts;
  const image = await screenshot(bridge.tab);
  const componentIds = new Set(targets.map(({ componentId }) => componentId));
  const components = whole.components.filter(({ id }) => componentIds.has(id))
    .map((component) => ({ ...component, facts: redactor.data(component.facts) }));
  const facts = redactor.data(whole.facts);
  const context = redactor.record({ ...whole, nodes: targets, components, facts, truncated: true });
  return {
    capturedAtMs: Date.now(),
    contextRevision: whole.revision,
    contextSha256: sha256(JSON.stringify(context)),
    context,
    consoleErrors: consoleErrorsOf(surface).length,
    pageErrors: surface.browser.logs.errors.length,
    errors: errorsOf(surface),
    screenshot: artifacts.write(name, "image/png", image),
    screenshotSha256: sha256(image),
  };
}
