/** `agent ground`: a provider points at something in a screenshot, and we say which element lies there. */
import { counted } from "../../../core/text.ts";
import { evaluate } from "../context/bridge.ts";
import { targetOf } from "../context/locators.ts";
import type { ContextNode, Rect } from "../context/protocol.ts";
import { fitsIn, wrongAnswer } from "../provider/answer.ts";
import { askOnce, type Terms } from "../provider/client.ts";
import { liesWithin, WHOLE } from "../provider/protocol.ts";
import { type Grounded, GROUNDING, type Trigger } from "../provider/vision.ts";
import type { Target } from "../suite/action.ts";
import { type Output, output } from "../surface/surface.ts";
import type { GroundingConfig } from "./config.ts";
import { portray, SCREENSHOT_PATH, type Sitting, unchangedBridge } from "./sitting.ts";

export interface GroundRequest {
  kind: "ground";
  query: string;
  trigger: Trigger;
  config: GroundingConfig & Terms;
}

type Point = { x: number; y: number };

interface Located {
  candidate_index: number;
  screenshot_point: Point;
  viewport_point: Point;
  confidence: number;
  label: string | null;
}

export type Match = Located & { node_id: string; reference: string | null; target: Target };
export type Unmatched = Located & { geometry: object; semantic_node_ids: string[] };

export type Grounding =
  & { provenance: object }
  & (
    | { resolution: "semantic"; matches: Match[]; image_bound_candidates: Unmatched[] }
    | { resolution: "image_bound"; candidates: Unmatched[] }
  );

/** Nearly every point lies in one of these, and none is what a provider points at. */
const CONTAINERS = new Set(
  ("main navigation form banner contentinfo complementary region search dialog alertdialog group article list listitem " +
    "table row grid toolbar tablist tabpanel menu menubar header footer section aside nav").split(" "),
);
const VISUAL_VIEWPORT =
  "(({ offsetLeft: x, offsetTop: y, width, height }) => ({ x, y, width, height }))(visualViewport)";

/** The centre of each candidate, in fractions of the image. */
function centresOf({ candidates, coordinate_space, width, height }: Grounded, config: GroundingConfig): Point[] {
  const refuse = (fault: string): never => {
    throw wrongAnswer(GROUNDING, fault);
  };
  if (candidates.length > config.max_candidates) refuse(`it has more than max_candidates (${config.max_candidates})`);
  const size = coordinate_space === "normalized" ? WHOLE : { width, height };
  return candidates.map(({ geometry, confidence, label }) => {
    if (confidence < 0 || confidence > 1) refuse("a confidence is from 0 to 1");
    if (label !== undefined && !fitsIn(label, config.max_label_bytes)) {
      refuse("a label is blank, or over max_label_bytes");
    }
    const box = geometry.kind === "box" ? geometry : { ...geometry, width: 0, height: 0 };
    const centre = { x: (box.x + box.width / 2) / size.width, y: (box.y + box.height / 2) / size.height };
    const isInside = geometry.kind === "box"
      ? liesWithin(box, size)
      : [centre.x, centre.y].every((n) => n >= 0 && n <= 1);
    return isInside ? centre : refuse("a candidate is not inside the image");
  });
}

/** `fraction` is of the rectangle's size. A thousandth of a pixel is exact enough. */
function pointIn({ x, y, width, height }: Rect, fraction: Point): Point {
  return { x: Number((x + fraction.x * width).toFixed(3)), y: Number((y + fraction.y * height).toFixed(3)) };
}

function nodesAt({ x, y }: Point, nodes: readonly ContextNode[]): ContextNode[] {
  return nodes.filter(({ role, tag, state, geometry }) => {
    if (!state.visible || !geometry || geometry.occluded || CONTAINERS.has(role ?? tag)) return false;
    const box = geometry.viewport;
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
  });
}

/** The one node that was hit. A control and the text inside it count as the control. */
function onlyAmong(hits: ContextNode[]): ContextNode | undefined {
  const controls = hits.length > 1 ? hits.filter(({ role }) => role) : hits;
  return controls.length === 1 ? controls[0] : undefined;
}

/** A locator that would also find another node could lead to the wrong one. */
function ownTarget(node: ContextNode, nodes: readonly ContextNode[]): Target | undefined {
  const others = new Set(
    nodes.flatMap((other) => other === node ? [] : other.locators).map((one) => JSON.stringify(one)),
  );
  const locator = node.locators.find((one) => !others.has(JSON.stringify(one)));
  return locator && targetOf(locator);
}

export async function ground({ query, trigger, config }: GroundRequest, sitting: Sitting): Promise<Output> {
  const { surface, signal } = sitting;
  const { binding, image, evidence, context } = await portray(sitting, "summary");
  const viewport = await surface.during(signal, () => evaluate<Rect>(surface.browser.tab, VISUAL_VIEWPORT));
  const request = { screenshot_path: SCREENSHOT_PATH, query, trigger };
  const response = await askOnce(GROUNDING, config, { request, image, echoed: binding, signal });
  const centres = centresOf(response, config);
  await surface.during(signal, () => unchangedBridge(surface));
  const nodes = context?.nodes ?? [];
  const matches: Match[] = [];
  const unmatched: Unmatched[] = [];
  for (const [candidate_index, { geometry, confidence, label = null }] of response.candidates.entries()) {
    const centre = centres[candidate_index];
    const screenshot_point = pointIn({ x: 0, y: 0, width: binding.width, height: binding.height }, centre);
    const viewport_point = pointIn(viewport, centre);
    const located = { candidate_index, screenshot_point, viewport_point, confidence, label };
    const hits = nodesAt(viewport_point, nodes);
    const node = onlyAmong(hits);
    const reference = node && surface.context.refOf(node.id);
    const target = node &&
      (ownTarget(node, nodes) ?? (reference ? { type: "ref" as const, value: reference } : undefined));
    if (node && target) matches.push({ ...located, node_id: node.id, reference: reference ?? null, target });
    else unmatched.push({ ...located, geometry, semantic_node_ids: hits.map(({ id }) => id) });
  }
  const { identity, coordinate_space: provider_coordinate_space, usage, request_id = null } = response;
  const provenance = {
    identity,
    ...binding,
    provider_coordinate_space,
    usage,
    request_id,
    authority: GROUNDING.authority,
  };
  const result: Grounding = matches.length > 0
    ? { resolution: "semantic", provenance, matches, image_bound_candidates: unmatched }
    : { resolution: "image_bound", provenance, candidates: unmatched };
  const summary = `found ${counted(centres.length, "candidate")}, ${matches.length} of them on an element`;
  return output(summary, { query, trigger, result }, evidence);
}
