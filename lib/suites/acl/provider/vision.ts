/** The protocols of the two providers that look at a screenshot: to find something in it, and to judge its design. */
import { anyObject, listOf, oneOf } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { object, taggedBy, text } from "../suite/tagged.ts";
import { BINDING, count, double, IDENTITY, percent, type Protocol, RECT, TERMS, UNIT_USAGE } from "./protocol.ts";

export const FALLBACK_REASONS = [
  "canvas",
  "image_only",
  "remote_desktop",
  "design_reference",
  "no_semantic_match",
] as const;

export const DIMENSIONS = [
  ...["visual_hierarchy", "layout_composition", "spacing_rhythm", "typography", "color_use", "consistency"],
  ...["interaction_clarity", "content_clarity", "responsive_composition"],
] as const;
export type Dimension = typeof DIMENSIONS[number];

const ASKED = { screenshot_path: text, ...BINDING, ...TERMS };
const ANSWERED = { identity: IDENTITY, ...BINDING, usage: UNIT_USAGE, "request_id?": text };

const trigger = taggedBy("kind", "trigger", {
  explicit_request: {},
  semantic_fallback: { reason: oneOf(FALLBACK_REASONS) },
});
export type Trigger = Infer<typeof trigger>;

const grounded = object("the response", {
  ...ANSWERED,
  coordinate_space: oneOf(["screenshot_pixels", "normalized"]),
  candidates: listOf(object("a candidate", {
    geometry: taggedBy("kind", "geometry", { point: { x: double, y: double }, box: RECT }),
    confidence: double,
    "label?": text,
  })),
});
export type Grounded = Infer<typeof grounded>;

export const GROUNDING: Protocol<Grounded> = {
  id: "a3s.test.visual-grounding-provider/2",
  family: "grounding",
  authority: "advisory",
  request: object("the request", { ...ASKED, query: text, trigger }),
  response: grounded,
};

const SUBJECT = { surface_revision: count, page_context_sha256: text, dimensions: listOf(oneOf(DIMENSIONS)) };

const finding = object("a finding", {
  id: text,
  dimension: oneOf(DIMENSIONS),
  priority: oneOf(["high", "medium", "low"]),
  summary: text,
  rationale: text,
  recommendation: text,
  confidence: percent,
  target: taggedBy("kind", "target", {
    page: {},
    node: { node_id: text },
    region: { region: object("a region", RECT) },
  }),
});
export type DesignFinding = Infer<typeof finding>;

const audited = object("the response", { ...ANSWERED, ...SUBJECT, findings: listOf(finding) });

export const DESIGN_AUDIT: Protocol<Infer<typeof audited>> = {
  id: "a3s.test.design-audit-provider/1",
  family: "design_audit",
  authority: "advisory",
  request: object("the request", { ...ASKED, ...SUBJECT, page_context: anyObject }),
  response: audited,
};
