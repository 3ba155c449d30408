/** What `provider schema` prints: all that somebody needs in order to write a provider. */
import { DIALECT, exactly, type Shape } from "../../../core/shape/mod.ts";
import { object, taggedBy } from "../suite/tagged.ts";
import { GENERATION } from "./generation.ts";
import { PLANNER } from "./planner.ts";
import { FAILURE, IMAGE, type Protocol } from "./protocol.ts";
import { DESIGN_AUDIT, GROUNDING } from "./vision.ts";

export const PROTOCOLS: Record<string, Protocol<unknown>> = {
  "contract-generation": GENERATION,
  "design-audit": DESIGN_AUDIT,
  "llm": PLANNER,
  "visual-grounding": GROUNDING,
};

function invariantsOf({ family }: Protocol<unknown>): Record<string, boolean> {
  return {
    input_digest_bound: family !== "llm",
    request_deadline_required: true,
    request_cost_ceiling_required: true,
    response_identity_bound: family !== "llm",
    local_admission_required: true,
    observation_scoped_output: family !== "contract_generation",
    semantic_evidence_preferred: family !== "contract_generation",
    human_review_required_for_expected_surface: family === "contract_generation" || family === "design_audit",
    may_determine_test_verdict: false,
    may_authorize_repair: false,
    may_claim_browser_observation: false,
    may_propose_surface_actions: family === "llm",
  };
}

function schemaOf(shape: Shape<unknown>): object {
  return { $schema: DIALECT, ...shape.schema() };
}

export function providerSchema(described: Protocol<unknown>): object {
  const { id, authority, request, response } = described;
  const protocol = exactly(id);
  const sent = object("the body", { protocol, request, ...authority === "advisory" && { image: IMAGE } });
  const answered = taggedBy("status", "status", {
    success: { protocol, response },
    failure: { protocol, error: FAILURE },
  });
  return {
    protocol: id,
    authority,
    invariants: invariantsOf(described),
    request_schema: schemaOf(request),
    response_schema: schemaOf(response),
    http: {
      method: "POST",
      content_type: "application/json",
      redirects_allowed: false,
      endpoint_policy: "https_or_loopback_http",
      request_envelope_schema: schemaOf(sent),
      response_envelope_schema: schemaOf(answered),
    },
  };
}
