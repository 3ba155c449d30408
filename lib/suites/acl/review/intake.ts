/** Takes a finding from a page into the ledger. All of it is the page's word, so it is checked and redacted first. */
import { sha256 } from "../../../core/digest.ts";
import { anyObject, integerFrom, listOf, number, oneOf, openObject, string } from "../../../core/shape/mod.ts";
import { toByteString } from "../../../core/text.ts";
import type { DesignReference, Finding, HumanAction } from "../context/findings.ts";
import { misfit, NODE, RECT, VIEWPORT } from "../context/shapes.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { checkId, LONGEST_TEXT, repairProblem } from "../ledger/states.ts";
import type { Artifacts } from "../surface/artifacts.ts";

const LARGEST_FINDING = 2 * 2 ** 20;
const LARGEST_IMAGE = 384 * 1024;

const FINDING = openObject({
  "id instruction successCriteria? createdAt batchId pageId url submittedAt": string,
  intent: oneOf(["fix", "change", "question", "approve"]),
  severity: oneOf(["blocking", "important", "suggestion"]),
  contextRevision: integerFrom(1),
  "relations?": listOf(openObject({ findingId: string })),
  "designReference?": openObject({ kind: string, "width height": number, image: openObject({ dataUrl: string }) }),
  target: openObject({
    kind: oneOf(["node", "text", "region", "drawing"]),
    nodeIds: listOf(string),
    "selectedText?": string,
    "region?": RECT,
    "regionScroll?": openObject({ "x y": number }),
    "layout?": openObject({ kind: oneOf(["placement", "rearrange"]) }),
  }),
  context: openObject({
    viewport: VIEWPORT,
    "component?": openObject({ "id name": string, "source?": openObject({ file: string }) }),
    "nodes nearbyNodes": listOf(NODE),
    facts: anyObject,
  }),
});

const ACTION = openObject({
  "requestId findingId timestamp message?": string,
  action: oneOf(["reply", "accept", "dismiss", "reopen"]),
});

/** Each with its extension, and the bytes that such a file starts with. */
const IMAGES = [
  { mediaType: "image/png", extension: "png", start: "\x89PNG" },
  { mediaType: "image/jpeg", extension: "jpg", start: "\xff\xd8\xff" },
];

/** A key that is null counts as absent, as it did when the shape was checked. */
function withoutNulls<T>(value: unknown): T {
  return JSON.parse(JSON.stringify(value, (_, item) => item ?? undefined));
}

export function checkedAction(given: unknown): HumanAction {
  const reason = misfit(ACTION, given);
  if (reason !== undefined) throw repairProblem("human_action_invalid", `the page sent a malformed action: ${reason}`);
  return withoutNulls(given);
}

/** `admits` says whether the session's browser may visit an address. */
export function checkedFinding(given: unknown, admits: (url: URL) => boolean): Finding {
  const isLarge = JSON.stringify(given ?? null).length > LARGEST_FINDING;
  const reason = isLarge ? `it is over ${LARGEST_FINDING} characters` : misfit(FINDING, given);
  if (reason !== undefined) throw repairProblem("invalid", `the finding is malformed: ${reason}`);
  const finding = withoutNulls<Finding>(given);
  checkId("a finding's id", finding.id);
  checkId("a batch's id", finding.batchId);
  const { instruction, successCriteria = "" } = finding;
  if (!instruction.trim() || Math.max(instruction.length, successCriteria.length) > LONGEST_TEXT) {
    throw repairProblem("invalid", `an instruction is 1 to ${LONGEST_TEXT} characters, and criteria no longer`);
  }
  const url = URL.parse(finding.url);
  if (!url || !admits(url)) throw repairProblem("invalid", "the finding is about a page outside the session's origins");
  return { ...finding, url: url.href };
}

/** The image goes into a file, and the finding names that. */
function saved(reference: DesignReference, findingId: string, artifacts: Artifacts): DesignReference {
  const { dataUrl = "" } = reference.image;
  const format = IMAGES.find(({ mediaType }) => dataUrl.startsWith(`data:${mediaType};base64,`));
  const bytes = dataUrl.length <= LARGEST_IMAGE ? decoded(dataUrl.slice(dataUrl.indexOf(",") + 1)) : undefined;
  if (!format || !bytes || !toByteString(bytes.subarray(0, 4)).startsWith(format.start)) {
    throw repairProblem("invalid", `a design reference is a PNG or JPEG data URL of ${LARGEST_IMAGE} bytes at most`);
  }
  const evidence = artifacts.write(
    `repairs/${findingId}/design-reference.${format.extension}`,
    format.mediaType,
    bytes,
  );
  return { ...reference, image: { kind: "artifact", evidence, sha256: sha256(bytes) } };
}

function decoded(base64: string): Uint8Array | undefined {
  try {
    return Uint8Array.fromBase64(base64);
  } catch {
    return undefined;
  }
}

/** Only within the ledger's `update`. */
export function store(ledger: Ledger, given: Finding, artifacts: Artifacts): void {
  const { redactor } = artifacts;
  const { id, batchId, designReference, context, ...rest } = given;
  redactor.secrets.addUrl(given.url);
  const component = context.component && { ...context.component, facts: redactor.data(context.component.facts) };
  const finding: Finding = {
    id,
    batchId,
    ...redactor.record(rest),
    designReference: designReference && saved(designReference, id, artifacts),
    context: redactor.record({ ...context, component, facts: redactor.data(context.facts), untrusted: true }),
    status: "queued",
  };
  ledger.append({ kind: "submitted", session: ledger.session, finding, timestamp_ms: Date.now() });
}
